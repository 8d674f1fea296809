"""The time to score one row of an array from Python, beside LightGBM on the same trees.

The contenders take turns, so that a change in the machine's load falls on all of them.
"""

import argparse
import tempfile
import time
from pathlib import Path

import lightgbm
import numpy as np

import spinney


def seconds_a_row(predict, rows):
    start, cpu_start = time.perf_counter(), time.thread_time()
    for row in rows:
        predict(row)
    return np.array([time.perf_counter() - start, time.thread_time() - cpu_start]) / len(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    repeats = parser.parse_args().repeats

    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 28))
    y = X[:, :8].sum(axis=1) + X[:, 8] * X[:, 9] + random.normal(size=len(X)) > 0
    theirs = lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit(X, y)
    ours = spinney.Classifier()
    with tempfile.TemporaryDirectory() as folder:
        theirs.booster_.save_model(Path(folder) / "model")
        ours.load_model(Path(folder) / "model")
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)

    contenders = {
        "LightGBM's `Booster.predict`": lambda row: theirs.booster_.predict(row, num_threads=1),
        "`LGBMClassifier.predict_proba`": theirs.predict_proba,
        "`Model.predict`": ours.model_.predict,
        "`Classifier.predict_proba`": ours.predict_proba,
        "`Classifier.predict`": ours.predict,
    }
    rows = [X[place : place + 1] for place in range(500)]
    turns = [
        [seconds_a_row(each, rows) for each in contenders.values()] for _ in range(1 + repeats)
    ]
    medians = np.median(turns[1:], axis=0) * 1e6  # the first turn warms up
    print("| One row, 100 trees | µs | Over `Booster` | CPU µs | Over `Booster` |")
    print("|---|--:|--:|--:|--:|")
    for name, (wall, cpu) in zip(contenders, medians, strict=True):
        ratios = (wall, cpu) / medians[0]
        print(f"| {name} | {wall:.1f} | {ratios[0]:.2f} | {cpu:.1f} | {ratios[1]:.2f} |")


if __name__ == "__main__":
    main()
