"""Has LightGBM's Python package load what spinney writes. Usage: check_exports.py PROGRAM"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from make_models import FOLDER, as_frame, make_table

# LightGBM has no objective, or no node, for these.
NOT_EXPRESSIBLE = ("refused", "binary_hinge", "expectiles", "quantiles", "categories", "pandas-x")


def run(*arguments):
    return subprocess.run([sys.argv[1], *map(str, arguments)], check=True, capture_output=True)


def read_csv(source):
    return pd.read_csv(source, float_precision="round_trip")


def exported(model, work):
    run("convert", model, "--to", "lightgbm", "--out", work / "exported.txt")
    return lightgbm.Booster(model_file=work / "exported.txt")


def check_trained(work, label, *flags):
    x, labels = make_table()
    frame = as_frame(x).drop(columns="size").rename(columns={"gaps": 'gaps: "[ä]"'})
    frame.assign(y=labels[label]).to_csv(work / "rows.csv", index=False)
    run("train", work / "rows.csv", "--label", "y", "--out", work / "model", *flags)
    booster = exported(work / "model", work)

    def ours(*flags):
        out = run("predict", work / "model", work / "rows.csv", *flags).stdout
        return read_csv(io.BytesIO(out)).to_numpy().squeeze()

    raw = booster.predict(frame, raw_score=True)
    np.testing.assert_array_equal(raw, ours("--raw"))
    np.testing.assert_allclose(booster.predict(frame), ours(), rtol=1e-14)
    parts = booster.predict(frame, pred_contrib=True).reshape(*raw.shape, -1)
    np.testing.assert_allclose(parts.sum(axis=-1), raw, atol=1e-9)
    assert len(booster.dump_model()["tree_info"]) == booster.num_trees()
    lines = (work / "exported.txt").read_text().split("feature_importances:\n")[1].split("\n\n")[0]
    stated = dict(line.split("=") for line in lines.splitlines() if "=" in line)
    counts = [int(stated.get(name, 0)) for name in booster.feature_name()]
    assert counts == list(booster.feature_importance("split"))


def check_stored(work, path):
    booster = exported(path, work)
    theirs = read_csv(f"{path}.csv.gz")
    x = theirs.filter(regex="^x").to_numpy()
    if path.suffix == ".json":
        kept = ~((x != 0) & (np.abs(x) <= np.float32(1e-35))).any(axis=1)  # zero, to LightGBM
        raw = theirs.filter(regex="^raw").to_numpy().squeeze()
        np.testing.assert_allclose(booster.predict(x, raw_score=True)[kept], raw[kept], atol=2e-6)
        return
    original = lightgbm.Booster(model_file=path)
    for options in ({}, {"pred_contrib": True}):
        np.testing.assert_array_equal(booster.predict(x, **options), original.predict(x, **options))
    for kind in ("split", "gain"):
        ours = booster.feature_importance(kind)
        np.testing.assert_array_equal(ours, original.feature_importance(kind))
    assert booster.pandas_categorical == original.pandas_categorical


def main():
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        check_trained(work, "real")
        check_trained(work, "real", "--min-rows", 400)
        check_trained(work, "binary")
        check_trained(work, "class", "--loss", "softmax")
        paths = [*FOLDER.glob("*.txt"), *FOLDER.glob("*.json")]
        paths = [path for path in paths if not any(part in path.name for part in NOT_EXPRESSIBLE)]
        for path in paths:
            check_stored(work, path)
    print(f"LightGBM {lightgbm.__version__} agrees on {4 + len(paths)} exported models.")


if __name__ == "__main__":
    main()
