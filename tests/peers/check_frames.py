"""Takes models between spinney and its peers, which run on a pandas data frame and not on codes.

Usage: check_frames.py PROGRAM
"""

import io
import subprocess
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from check_exports import exported, read_csv, run

ROWS = 900
SEEDS = (1, 2, 3)
LABELS = {
    "town": ["Bern", "Genève", "Zürich", "日本", 'a, "b"'],
    "zip": [5, 10, 20, 100, -3],
    "serial": np.array([7, 40000, 65535], dtype="uint16"),
    "long": [1, 2**53, 2**53 + 1],
    "dose": [0.5, 1.0, 2.25, 1e-7],
    "member": [False, True],
    "size": ["S", "M", "L", "XL"],
    "grade": [3, 1, 2],
}
ORDERED = ("size", "grade")
LIGHTGBM = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "min_data_in_leaf": 5}


def make_frame(random, names):
    """The columns are in random order, all have a part in the label, and most have gaps."""
    columns = {"x": np.where(random.rand(ROWS) < 0.1, np.nan, random.normal(size=ROWS))}
    y = np.nan_to_num(columns["x"])
    for name in names:
        count = len(LABELS[name])
        codes = random.randint(0 if name == "long" else -1, count, ROWS)
        columns[name] = pd.Categorical.from_codes(codes, LABELS[name], ordered=name in ORDERED)
        y += random.permutation(count + 1)[codes]
    return pd.DataFrame(columns)[random.permutation(list(columns))], y


def ours(work, model, frame, *flags):
    frame.to_csv(work / "rows.csv", index=False)
    out = run("predict", model, work / "rows.csv", *flags).stdout
    return read_csv(io.BytesIO(out)).to_numpy().squeeze()


def trained(work, frame, y, *flags):
    frame.assign(y=y).to_csv(work / "train.csv", index=False)
    run("train", work / "train.csv", "--label", "y", "--out", work / "model", *flags)
    return exported(work / "model", work)


def check_to_lightgbm(work, random):
    frame, y = make_frame(random, LABELS)
    flags = [word for name in LABELS for word in ("--categorical", name)]
    booster = trained(work, frame, y, "--rounds", 30, *flags)
    assert booster.feature_importance().all()
    expected = ours(work, work / "model", frame)
    read_back = read_csv(work / "rows.csv").astype(dict.fromkeys(LABELS, "category"))
    for theirs in (frame, read_back):
        np.testing.assert_array_equal(booster.predict(theirs), expected)


def check_spaced_file(work, random):
    """A file with a space after each comma, which pandas keeps as a part of each text."""
    frame, y = make_frame(random, ["zip", "member", "size"])
    rows = frame.assign(y=y).dropna().to_csv(index=False)
    (work / "spaced.csv").write_text(rows.replace(",", ", "))
    flags = ("--categorical", "zip", "--categorical", "member", "--rounds", 10)
    run("train", work / "spaced.csv", "--label", "y", "--out", work / "model", *flags)
    theirs = read_csv(work / "spaced.csv").rename(columns=str.strip).drop(columns="y")
    theirs = theirs.astype(dict.fromkeys(["zip", "member", "size"], "category"))
    expected = ours(work, work / "model", frame.dropna())
    np.testing.assert_array_equal(exported(work / "model", work).predict(theirs), expected)


def check_from_lightgbm(work, random):
    model = work / "lightgbm.txt"
    frame, y = make_frame(random, LABELS)
    named = ("--category-columns", ",".join(LABELS))
    # A column of 0 and 1 could be the codes of the ordered categories beside it.
    unclear = frame.assign(flag=random.randint(2, size=ROWS))[["flag", *ORDERED]]
    for table, flags in ((frame, ()), (frame, named), (unclear, (named[0], "grade,size"))):
        booster = lightgbm.train(LIGHTGBM, lightgbm.Dataset(table, y), 30)
        booster.save_model(model)
        new = table.assign(grade=table["grade"].cat.rename_categories({2: 4}))
        np.testing.assert_array_equal(ours(work, model, new, *flags), booster.predict(new))
        np.testing.assert_array_equal(exported(model, work).predict(new), booster.predict(new))
    try:
        ours(work, model, unclear)
    except subprocess.CalledProcessError as refusal:
        assert b"--category-columns" in refusal.stderr
    else:
        raise AssertionError("lists that fit several columns were given out")
    codes = unclear.assign(**{name: unclear[name].cat.codes.replace(-1, None) for name in ORDERED})
    np.testing.assert_array_equal(ours(work, model, codes, "--codes"), booster.predict(unclear))


def check_from_xgboost(work, random):
    frame, y = make_frame(random, [name for name in LABELS if name not in ("dose", "member")])
    rows = xgboost.DMatrix(frame, y, enable_categorical=True)
    booster = xgboost.train({"nthread": 1}, rows, 10)
    for model in (work / "xgboost.json", work / "xgboost.ubj"):
        booster.save_model(model)
        np.testing.assert_allclose(ours(work, model, frame), booster.predict(rows), atol=1e-5)


def check_refit(work, random):
    """LightGBM refits an export to the rows that it was trained on under the same loss."""
    x = pd.DataFrame({"x": np.arange(ROWS) % 2})
    chance = 1.0 * (random.rand(ROWS) < 0.2 + 0.6 * x["x"])
    counts = random.poisson(2 + 6 * x["x"])
    for y, flags, parameters in (
        (chance, ["binary"], {"objective": "binary"}),
        (counts % 3, ["softmax"], {"objective": "multiclass", "num_class": 3}),
        (counts, ["tweedie", "--tweedie-power", 1.25], {"tweedie_variance_power": 1.25}),
        (counts + 1, ["gamma"], {"objective": "gamma"}),
    ):
        booster = trained(work, x, y, "--loss", *flags)
        assert parameters.items() <= booster.params.items()
        refitted = booster.refit(
            x, y, decay_rate=0, dataset_params={"verbose": -1, "num_threads": 1}
        )
        np.testing.assert_allclose(refitted.predict(x), booster.predict(x), rtol=0.01)


def main():
    with tempfile.TemporaryDirectory() as name:
        for seed in SEEDS:
            for check in (check_to_lightgbm, check_from_lightgbm, check_from_xgboost):
                check(Path(name), np.random.RandomState(seed))
        check_spaced_file(Path(name), np.random.RandomState(0))
        check_refit(Path(name), np.random.RandomState(0))
    print(f"LightGBM {lightgbm.__version__} and XGBoost {xgboost.__version__} agree on frames.")


if __name__ == "__main__":
    main()
