"""Has CatBoost write small JSON models, with its own scores for them.

Usage: make_catboost.py [NAME...]

Each NAME.json in catboost/ gets a .csv.gz of rows, raw scores, outputs and leaves. For each tree
and each border that can change its leaf, some rows stand at and around that border. Categories come
in combinations that training saw and did not see, and with a new label. A few models also get a
.shap.csv.gz.
"""

import json
import sys
from pathlib import Path

import catboost
import numpy as np
import pandas as pd
from make_models import ROWS, SPECIAL, around, as_frame, make_table

FOLDER = Path(__file__).parent / "catboost"
CATEGORICAL = ["size", "colour", "side"]
LARGEST = float(np.finfo(np.float32).max)
# How to ask CatBoost for what spinney's `predict` gives, where that is not the raw score.
PREDICTION_TYPES = {
    "Probability": "Logloss CrossEntropy MultiLogloss MultiClass MultiClassOneVsAll",
    "Exponent": "Poisson Tweedie",
    "RMSEWithUncertainty": "RMSEWithUncertainty",
}

ONE_HOT = {"cat_features": CATEGORICAL, "one_hot_max_size": 20}
COMBINED = {"cat_features": CATEGORICAL, "max_ctr_complexity": 4, "model_size_reg": 0}
COMBINED |= {"iterations": 8, "depth": 5}
KINDS = ["Borders:TargetBorderCount=3:Prior=0.3", "Buckets:TargetBorderCount=2:Prior=-0.7:Prior=3"]
KINDS += ["BinarizedTargetMeanValue:TargetBorderCount=5:Prior=0.1", "Counter:Prior=0.2"]
EVERY_KIND = {**COMBINED, "simple_ctr": KINDS, "combinations_ctr": KINDS, "max_ctr_complexity": 2}
CASES = {
    "rmse": ("real", "RMSE", {}),
    "unnamed": ("real", "MAE", {}),
    "nan_above": ("real", "RMSE", {"nan_mode": "Max"}),
    "no_splits": ("real", "RMSE", {"depth": 0}),
    "weighted": ("real", "Huber:delta=1.5", {}),
    "quantile": ("real", "Quantile:alpha=0.3", {}),
    "quantiles": ("real", "MultiQuantile:alpha=0.45,0.5,0.55", {}),
    "two_targets": ("two reals", "MultiRMSE", {}),
    "uncertainty": ("real", "RMSEWithUncertainty", {}),
    "poisson": ("positive", "Poisson", {}),
    "tweedie": ("positive", "Tweedie:variance_power=1.3", {}),
    "logloss": ("truth", "Logloss", {}),
    "cross_entropy": ("share", "CrossEntropy", {}),
    "two_labels": ("two flags", "MultiLogloss", {}),
    "multiclass": ("word", "MultiClass", {}),
    "one_vs_all": ("class", "MultiClassOneVsAll", {}),
    "absent_classes": ("even", "MultiClass", {"classes_count": 6}),
    "ranker": ("binary", "YetiRank", {}),
    "scaled": ("two reals", "MultiRMSE", {}),
    "summed": ("binary", "Logloss", {}),
    "summed_unlike": ("real", "RMSE", {}),
    "depthwise": ("word", "MultiClass", {"grow_policy": "Depthwise", **ONE_HOT}),
    "lossguide": ("real", "RMSE", {"grow_policy": "Lossguide", "depth": 6, "max_leaves": 9}),
    "one_hot": ("real", "RMSE", {**ONE_HOT, "depth": 5}),
    "statistics": ("binary", "Logloss", {**COMBINED, "max_ctr_complexity": 1}),
    "statistics_combined": ("crossed", "RMSE", COMBINED),
    "statistics_nan_above": ("crossed", "RMSE", {**COMBINED, "nan_mode": "Max"}),
    "statistics_classes": ("word", "MultiClass", {**COMBINED, "iterations": 4}),
    "statistics_kinds": ("crossed", "RMSE", EVERY_KIND),
    "statistics_frequency": ("crossed", "RMSE", {**COMBINED, "max_ctr_complexity": 2}),
    "refused_no_labels": ("real", "RMSE", ONE_HOT),
    "refused_few_labels": ("crossed", "RMSE", {**COMBINED, "iterations": 3}),
}


def table():
    x, labels = make_table()
    frame = as_frame(x).astype({"size": str, "colour": str})
    frame["side"] = np.where(np.arange(ROWS) % 3 == 0, "left", "right")
    flips = [frame["gaps"].isna(), frame["side"] == "left", frame["first one"] > 0]
    signs = np.where(np.isin(x[:, 4], [1, 4]), 1, -1)
    labels["crossed"] = labels["real"] + sum(3 * signs * np.where(flip, 1, -1) for flip in flips)
    labels["crossed"] += 4 * signs * np.isin(x[:, 3], [1, 5, 63])
    labels["truth"] = labels["binary"] > 0
    labels["word"] = np.array(["low", "mid", "high"])[labels["class"].astype(int)]
    labels["even"] = 2 * labels["class"]
    return frame, labels


def save(name, frame, label, parameters):
    """Returns the model, as CatBoost would serve it."""
    categorical = parameters.pop("cat_features", None)

    def pool_of(rows):
        return catboost.Pool(frame[rows], label[rows], cat_features=categorical)

    pool = pool_of(slice(None))
    if name == "unnamed":
        pool = catboost.Pool(frame.to_numpy(), label)
    if name == "weighted":
        pool.set_weight(np.linspace(0.5, 2, ROWS))
    if name == "ranker":
        pool.set_group_id(np.arange(ROWS) // 20)
    common = {"iterations": 3, "depth": 3, "learning_rate": 0.4, "thread_count": 1}
    common |= {"logging_level": "Silent", "allow_writing_files": False}
    model = catboost.CatBoost(common | parameters).fit(pool)
    if name == "scaled":
        model.set_scale_and_bias(-0.7, [0.1, 30])
    if name.startswith("summed"):
        loss = "MAE" if name == "summed_unlike" else parameters["loss_function"]
        other = catboost.CatBoost(common | {"loss_function": loss, "depth": 2}).fit(pool)
        model = catboost.sum_models([model, other], [0.3, 0.7])
    path = FOLDER / f"{name}.json"
    saved = {"refused_no_labels": None, "refused_few_labels": pool_of(slice(2))}.get(name, pool)
    model.save_model(path, format="json", pool=saved)
    if name == "statistics_frequency":  # only a GPU trains it, but any CatBoost serves it
        path.write_text(path.read_text().replace('"Counter', '"FeatureFreq'))
        return catboost.CatBoost().load_model(path, format="json")
    return model


def probe_rows(frame, model, features):
    def leaves(column, value):
        return model.calc_leaf_indexes(frame.assign(**{column: value}))

    parts = [frame[:10]]
    for feature in features:
        column = frame.columns[feature["flat_feature_index"]]
        changes = {0: [*SPECIAL, np.inf, -np.inf, LARGEST, -LARGEST]}
        for border in feature["borders"] or []:
            above = np.inf if border == LARGEST else np.nextafter(np.float32(border), np.inf)
            moved = leaves(column, border) != leaves(column, above)
            for row in {moves.argmax() for moves in moved.T if moves.any()}:
                changes.setdefault(row, []).extend([*around(border), np.nan])
        for row, values in changes.items():
            values = np.unique(values)
            parts.append(frame.iloc[[row] * len(values)].assign(**{column: values}))
    if "colour" in frame:
        random = np.random.RandomState(2)
        dealt = {c: random.choice([*frame[c].unique(), "new"], 200) for c in CATEGORICAL}
        parts += [frame, frame[:200].assign(**dealt)]
    return pd.concat(parts, ignore_index=True)


def leaves_from_left(model, rows, trees):
    """CatBoost numbers a nested tree's leaves in an order that its JSON does not keep."""

    def leaves_of(node):
        return leaves_of(node["left"]) + leaves_of(node["right"]) if "split" in node else [node]

    leaves = model.calc_leaf_indexes(rows)
    counts = model.get_tree_leaf_counts().astype(int)
    values = np.split(model.get_leaf_values().reshape(counts.sum(), -1), counts.cumsum())
    for t, tree in enumerate(trees):
        in_order = [np.ravel(leaf["value"]).tolist() for leaf in leaves_of(tree)]
        leaves[:, t] = [in_order.index(values[t][leaf].tolist()) for leaf in leaves[:, t]]
    return leaves


def write(path, rows, **blocks):
    for name, block in blocks.items():
        rows = rows.join(pd.DataFrame(np.reshape(block, (len(rows), -1))).add_prefix(name))
    rows.to_csv(path, index=False, compression={"method": "gzip", "mtime": 0})


def make(name, label, loss, parameters):
    frame, labels = table()
    if "cat_features" not in parameters:
        frame = frame.drop(columns=CATEGORICAL)
    model = save(name, frame, labels[label], {"loss_function": loss, **parameters})
    if name.startswith("refused"):
        return
    path = FOLDER / f"{name}.json"
    document = json.loads(path.read_text())
    rows = probe_rows(frame, model, document["features_info"]["float_features"])
    kinds = [
        kind for kind, names in PREDICTION_TYPES.items() if loss.split(":")[0] in names.split()
    ]
    raw, output = model.predict(rows), model.predict(rows, *kinds)
    if raw.ndim < output.ndim:
        output = output[:, 1]
    if name == "absent_classes":
        raw, output = raw[:, ::2], output[:, ::2]
    leaves = leaves_from_left(model, rows, document.get("trees", []))
    write(f"{path}.csv.gz", rows, raw=raw, output=output, leaf=leaves)
    if name in ("rmse", "weighted", "multiclass", "one_hot", "depthwise"):
        pool = catboost.Pool(frame[:12], cat_features=model.get_cat_feature_indices())
        shap = model.get_feature_importance(pool, type="ShapValues", thread_count=1)
        write(f"{path}.shap.csv.gz", frame[:12], shap=shap)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or CASES:
        with np.errstate(all="ignore"):
            make(name, *CASES[name])
