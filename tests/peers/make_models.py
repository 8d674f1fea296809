"""Has the installed LightGBM or XGBoost write small models, with its own predictions for them.

Usage: make_models.py lightgbm|xgboost [NAME...]

Each model NAME-LIBRARY-VERSION in models/ gets a .csv.gz of rows, raw scores, outputs and leaves.
For every split, some rows reach it with the values at and around its threshold or its categories.
A few of the rows also go into a .shap.csv.gz, and all the training rows into training.csv.gz.
Of XGBoost's older releases, only the models that the format changed for are stored.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "models"
ROWS = 400
COLOURS = ["red", "grün", 'a "b"', "x=y", "日本", "😀"]
ZERO = float(np.float32(1e-35))
SPECIAL = [np.nan, 0.0, -0.0, 1e-36, -1e-36, ZERO, -ZERO, np.nextafter(-ZERO, -1), 1e30, -1e30]


def make_table():
    random = np.random.RandomState(1)
    x = random.normal(size=(ROWS, 5))
    x[random.rand(ROWS) < 0.2, 1] = np.nan
    x[random.rand(ROWS) < 0.4, 2] = 0
    x[:, 3] = random.choice([0, 1, 2, 5, 31, 32, 63, 64, 70], ROWS)
    x[:, 4] = random.randint(len(COLOURS), size=ROWS)
    score = x[:, 0] + np.where(np.isnan(x[:, 1]), 2, x[:, 1]) + 2 * (x[:, 2] == 0) - x[:, 2]
    score += 2 * np.isin(x[:, 3], [0, 31, 64]) + 2 * np.isin(x[:, 4], [1, 4]) - 2
    x[random.rand(ROWS) < 0.1, 3] = np.nan
    labels = {
        "real": score,
        "positive": np.exp(score / 3),
        "binary": 1.0 * (score > 1),
        "share": 1 / (1 + np.exp(-score)),
        "class": 1.0 * np.digitize(score, [-1, 2]),
        "two reals": np.c_[score, x[:, 0]],
        "two flags": 1.0 * (np.c_[score, x[:, 0]] > 0),
    }
    return x, labels


def as_frame(x):
    frame = pd.DataFrame(x, columns=["first one", "gaps", "zeros", "size", "colour"])
    frame["size"] = pd.Categorical(np.nan_to_num(x[:, 3]).astype(int))
    frame["colour"] = pd.Categorical.from_codes(x[:, 4].astype(int), COLOURS)
    return frame


def as_codes(frame):
    return frame.apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(float)


def around(value):
    """The value, its float32 neighbours and the midpoints between; each with its float64 ones."""
    single = np.float32(value)
    singles = [float(np.nextafter(single, np.float32(to))) for to in (-np.inf, np.inf)]
    values = [value, float(single), *singles, *((float(single) + s) / 2 for s in singles)]
    return [np.nextafter(v, to) for v in values for to in (-np.inf, v, np.inf)]


def around_codes(codes):
    near = [v for code in codes[:2] for v in around(float(code))]
    return [*near, *codes, *(code + 0.5 for code in codes), -0.5, -1, 1000, 2.0**24, np.nan]


def probe_rows(x, leaves, trees, infinities):
    """`trees` holds, for each split: its feature, its values to try and the leaves below it."""
    rows = list(x[:10])
    special = SPECIAL + ([np.inf, -np.inf] if infinities else [])
    changes = [(x[0], j, special) for j in range(x.shape[1])]
    for t, splits in enumerate(trees):
        for feature, values, below in splits:
            reaching = x[np.isin(leaves[:, t], below)]
            changes.append((reaching[0], feature, [*values, np.nan, 0.0]))
    for row, feature, values in changes:
        for value in dict.fromkeys(repr(float(v)) for v in values):
            rows.append(np.where(np.arange(len(row)) == feature, float(value), row))
    return np.array(rows)


def few_of(rows):
    return np.vstack([rows[:6], rows[10 :: len(rows) // 10]])


def write_predictions(path, **blocks):
    blocks = {name: np.reshape(a, (len(blocks["x"]), -1)) for name, a in blocks.items()}
    lines = [",".join(f"{name}{j}" for name, a in blocks.items() for j in range(a.shape[1]))]
    for row in np.hstack([a.astype(float) for a in blocks.values()]):
        lines.append(",".join(repr(float(value)) for value in row))
    with gzip.GzipFile(f"{path}.csv.gz", "wb", mtime=0) as file:
        file.write("\n".join([*lines, ""]).encode())


def leaves_below(at, children, leaf_of):
    if leaf_of(at) is not None:
        return [leaf_of(at)]
    return [leaf for side in children for leaf in leaves_below(side[at], children, leaf_of)]


def lightgbm_splits(block):
    fields = dict(line.split("=", 1) for line in block.split("\n\n")[0].split("\n")[1:])

    def numbers(key, kind=int):
        return [kind(word) for word in fields.get(key, "").split()]

    children = numbers("left_child"), numbers("right_child")
    for n, threshold in enumerate(numbers("threshold", float)):
        if numbers("decision_type")[n] & 1:
            first, end = numbers("cat_boundaries")[int(threshold) :][:2]
            words = numbers("cat_threshold")[first:end]
            values = around_codes(
                [c for c in range(32 * len(words)) if words[c // 32] >> c % 32 & 1]
            )
        else:
            values = around(threshold)
        below = leaves_below(n, children, lambda at: ~at if at < 0 else None)
        yield numbers("split_feature")[n], values, below


def lightgbm_cases():
    cases = {
        name: (label, {"objective": name})
        for label, names in {
            "real": "regression regression_l1 huber fair quantile mape",
            "positive": "poisson gamma tweedie",
            "binary": "binary",
            "share": "cross_entropy cross_entropy_lambda",
            "class": "lambdarank rank_xendcg",
        }.items()
        for name in names.split()
    }
    three = {"objective": "multiclass", "num_class": 3}
    forest = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.7}
    return {
        **cases,
        "sqrt": ("real", {"reg_sqrt": True}),
        "sigmoid_scale": ("binary", {"objective": "binary", "sigmoid": 0.7}),
        "multiclass": ("class", three),
        "empty_class": ("class", {**three, "num_class": 4}),
        "multiclassova": ("class", {**three, "objective": "multiclassova", "sigmoid": 1.5}),
        "custom": ("real", {"objective": lambda p, d: (p - d.get_label(), np.ones(ROWS))}),
        "forest": ("binary", {"objective": "binary", **forest}),
        "forest_multiclass": ("class", {**three, **forest}),
        "dart": ("real", {"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0}),
        "zero_is_missing": ("real", {"zero_as_missing": True, "num_leaves": 14}),
        "no_missing": ("real", {"use_missing": False, "num_leaves": 14}),
        "one_leaf": ("real", {"min_data_in_leaf": ROWS}),
        "pandas": ("real", {"num_leaves": 14}),
        "refused_linear": ("real", {"linear_tree": True}),
    }


def make_lightgbm(name, label, parameters):
    import lightgbm

    x, labels = make_table()
    common = {"verbose": -1, "num_leaves": 6, "learning_rate": 0.4, "num_threads": 1}
    common.update(min_data_in_leaf=5, min_data_per_group=5, cat_smooth=1, cat_l2=1)
    ranks = "rank" in name
    data = lightgbm.Dataset(
        as_frame(x) if name == "pandas" else x,
        labels[label],
        group=[20] * (ROWS // 20) if ranks else None,
        categorical_feature="auto" if name == "pandas" else [3, 4],
    )
    path = FOLDER / f"{name}-lightgbm-{lightgbm.__version__}.txt"
    lightgbm.train({**common, **parameters}, data, 3).save_model(path)
    if name.startswith("refused"):
        return
    model = lightgbm.Booster(model_file=path)
    x = as_codes(as_frame(x)) if name == "pandas" else x
    trees = [lightgbm_splits(block) for block in path.read_text().split("\nTree=")[1:]]
    x = probe_rows(x, model.predict(x, pred_leaf=True).reshape(ROWS, -1), trees, True)
    write_predictions(
        path,
        x=x,
        raw=model.predict(x, raw_score=True),
        output=model.predict(x),
        early=model.predict(x, num_iteration=2),
        leaf=model.predict(x, pred_leaf=True),
    )
    x = few_of(x)
    write_predictions(f"{path}.shap", x=x, shap=model.predict(x, pred_contrib=True))


def xgboost_splits(tree):
    children = tree["left_children"], tree["right_children"]
    reached = [0]
    for n in reached:
        if children[0][n] == -1:
            continue
        reached += [children[0][n], children[1][n]]
        if n in tree.get("categories_nodes", []):
            k = tree["categories_nodes"].index(n)
            codes = tree["categories"][tree["categories_segments"][k] :]
            values = around_codes(codes[: tree["categories_sizes"][k]])
        else:
            values = around(tree["split_conditions"][n])
        below = leaves_below(n, children, lambda at: at if children[0][at] == -1 else None)
        yield tree["split_indices"][n], values, below


def xgboost_cases():
    cases = {
        name.replace(":", "_"): (label, {"objective": name})
        for label, names in {
            "real": "reg:squarederror reg:pseudohubererror reg:absoluteerror",
            "positive": "reg:squaredlogerror count:poisson reg:gamma reg:tweedie survival:cox "
            "survival:aft",
            "binary": "binary:logistic binary:hinge rank:pairwise rank:ndcg rank:map",
            "share": "reg:logistic",
        }.items()
        for name in names.split()
    }
    three = {"objective": "multi:softprob", "num_class": 3}
    levels = [0.48, 0.5, 0.52]
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": levels}
    vector = {"multi_strategy": "multi_output_tree"}
    return {
        **cases,
        "logitraw": ("binary", {"objective": "binary:logitraw", "base_score": 0.3}),
        "multiclass": ("class", three),
        "multi_softmax": ("class", {**three, "objective": "multi:softmax"}),
        "quantiles": ("real", quantiles),
        "expectiles": ("real", {"objective": "reg:expectileerror", "expectile_alpha": levels}),
        "two_targets": ("two reals", {}),
        "two_labels": ("two flags", {"objective": "binary:logistic"}),
        "forest": ("class", {**three, "num_parallel_tree": 2, "subsample": 0.7, "max_depth": 2}),
        "dart": ("real", {"booster": "dart", "rate_drop": 0.5, "one_drop": 1}),
        "pruned": ("real", {"tree_method": "exact", "gamma": 40, "max_depth": 5}),
        "categories": ("real", {"max_depth": 4}),
        "pandas": ("real", {"max_depth": 4}),
        "vector_targets": ("two reals", vector),
        "vector_classes": ("class", {**three, **vector}),
        "vector_forest": ("class", {**three, **vector, "num_parallel_tree": 2, "subsample": 0.7}),
        "vector_mixed": ("class", three),
        "vector_categories": ("two reals", {**vector, "max_depth": 4}),
        "vector_quantiles": ("real", {**quantiles, **vector}),
        "refused_linear": ("real", {"booster": "gblinear"}),
    }


def make_xgboost(name, label, parameters):
    import xgboost

    x, labels = make_table()
    types = {"feature_types": list("qqqcc"), "enable_categorical": True}
    matrix_options = types if name in ("categories", "vector_categories", "pandas") else {}
    if name == "pandas":
        data = xgboost.DMatrix(as_frame(x), labels[label], enable_categorical=True)
        x = as_codes(as_frame(x))
        matrix_options["feature_names"] = data.feature_names
    else:
        data = xgboost.DMatrix(x, labels[label], **matrix_options)
    if name.startswith("rank"):
        data.set_group([20] * (ROWS // 20))
    if name == "survival_aft":
        for bound in ("label_lower_bound", "label_upper_bound"):
            data.set_float_info(bound, labels[label])
    common = {"verbosity": 0, "max_depth": 3, "eta": 0.4, "nthread": 1, "tree_method": "hist"}
    model = xgboost.train({**common, **parameters}, data, 3)
    if name == "vector_mixed":
        more = {**common, **parameters, "multi_strategy": "multi_output_tree"}
        model = xgboost.train(more, data, 2, xgb_model=model)
    path = FOLDER / f"{name}-xgboost-{xgboost.__version__}.json"
    model.save_model(str(path))
    version = tuple(map(int, xgboost.__version__.split(".")[:2]))
    if version >= (1, 6) and name in ("pandas", "categories", "dart", "multiclass", "vector_mixed"):
        model.save_model(str(path.with_suffix(".ubj")))
    if name.startswith("refused"):
        return

    def predict(rows, **options):
        return model.predict(xgboost.DMatrix(rows, **matrix_options), **options)

    booster = json.loads(path.read_bytes())["learner"]["gradient_booster"]
    trees = map(xgboost_splits, booster.get("gbtree", booster)["model"]["trees"])
    x = probe_rows(x, predict(x, pred_leaf=True).reshape(ROWS, -1), trees, False)
    early = {"early": predict(x, iteration_range=(0, 2))} if version >= (1, 4) else {}
    write_predictions(
        path,
        x=x,
        raw=predict(x, output_margin=True),
        output=predict(x),
        **early,
        leaf=predict(x, pred_leaf=True),
    )
    if version >= (3, 4):
        x = few_of(x)
        shap, pair = predict(x, pred_contribs=True), predict(x, pred_interactions=True)
        write_predictions(f"{path}.shap", x=x, shap=shap, pair=pair)


def main(library, *names):
    cases, make = {
        "lightgbm": (lightgbm_cases(), make_lightgbm),
        "xgboost": (xgboost_cases(), make_xgboost),
    }[library]
    x, labels = make_table()
    write_predictions(FOLDER / "training", x=x, **labels)
    for name in names or cases:
        with np.errstate(all="ignore"):
            make(name, *cases[name])


if __name__ == "__main__":
    main(*sys.argv[1:])
