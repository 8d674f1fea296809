"""auto_train beside CatBoost's defaults, on two threads: test loss, time, size and latency.

`bench/run auto [TABLE...]` runs this. spinney is timed as the whole command, which also reads the
table and writes the model; CatBoost as `fit` alone, with text columns as its categories. In the two
suites a table's label is y, and its first 70% of the rows train.
"""

import argparse
import io
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

THREADS = 2
SUITES = ("suite", "large")


class Split(NamedTuple):
    """The label is the column y."""

    loss: str
    train: pd.DataFrame
    test: pd.DataFrame


class Result(NamedTuple):
    loss: float
    seconds: float
    size: float
    row_microseconds: float = np.nan


def split_of(path: Path, loss: str, inner: bool) -> Split:
    rows = pd.read_csv(path, float_precision="round_trip")
    if loss != "l2":
        rows["y"] = pd.factorize(rows.y, sort=True)[0]
    cut = len(rows) * 7 // 10
    if inner:
        rows, cut = rows[:cut], cut * 3 // 4
    return Split(loss, rows[:cut], rows[cut:])


def test_loss(split: Split, predicted: np.ndarray) -> float:
    y = split.test.y.to_numpy()
    if split.loss == "l2":
        return float(np.sqrt(np.mean((predicted.ravel() - y) ** 2)))
    if split.loss == "binary":
        predicted = np.column_stack([1 - predicted[:, -1], predicted[:, -1]])
    return float(-np.mean(np.log(predicted[np.arange(len(y)), y])))


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def by_spinney(build: Path, split: Split, flags: str, work: Path) -> Result:
    program, model, test = build / "examples/spinney", work / "model", work / "test.csv"
    split.train.to_csv(work / "train.csv", index=False)
    split.test.drop(columns="y").to_csv(test, index=False)
    words = f"--auto --label y --loss {split.loss} --threads {THREADS} {flags}".split()
    start = time.perf_counter()
    subprocess.run(
        [program, "train", work / "train.csv", "--out", model, *words],
        check=True,
        capture_output=True,
    )
    seconds = time.perf_counter() - start
    predicted = pd.read_csv(io.StringIO(run(program, "predict", model, test))).to_numpy()
    _, single = run(build / "bench/bench_time_model", model, test).split()
    return Result(test_loss(split, predicted), seconds, model.stat().st_size, float(single))


def by_catboost(split: Split, stops_early: bool, work: Path) -> Result:
    """Early stopping is on a random fifth of the training rows."""
    import catboost  # only here, since --recorded runs without it

    def pool_of(rows: pd.DataFrame) -> catboost.Pool:
        features = rows.drop(columns="y")
        texts = list(features.select_dtypes(exclude="number").columns)
        features[texts] = features[texts].fillna("unknown").astype(str)
        return catboost.Pool(features, rows.y, cat_features=texts)

    kind = catboost.CatBoostRegressor if split.loss == "l2" else catboost.CatBoostClassifier
    model = kind(thread_count=THREADS, verbose=0, allow_writing_files=False)
    held = split.train.sample(frac=0.2 if stops_early else 0, random_state=0)
    train, test = pool_of(split.train.drop(held.index)), pool_of(split.test)
    stopping = {"eval_set": pool_of(held), "early_stopping_rounds": 50} if stops_early else {}
    start = time.perf_counter()
    model.fit(train, **stopping)
    seconds = time.perf_counter() - start
    model.save_model(work / "model.cbm")
    predicted = (model.predict if split.loss == "l2" else model.predict_proba)(test)
    return Result(test_loss(split, predicted), seconds, (work / "model.cbm").stat().st_size)


def rows_of(data: Path, suite: str, arguments: argparse.Namespace) -> Iterator[pd.Series]:
    for name, known in pd.read_csv(data / suite / "index.csv", index_col="name").iterrows():
        if arguments.tables and not {name, suite} & set(arguments.tables):
            continue
        split = split_of(data / suite / f"{name}.csv.gz", known.loss, arguments.inner)
        flags = f"--effort {arguments.effort}"
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            ours = by_spinney(arguments.build, split, flags, work)
            theirs = Result(known.catboost_loss, np.nan, known.catboost_bytes)
            if not arguments.recorded:
                theirs = by_catboost(split, arguments.early_stopping, work)
            figures = {
                "Loss": ours.loss,
                "Over CatBoost's": ours.loss / theirs.loss,
                "Seconds": ours.seconds,
                "Time over CatBoost's": ours.seconds / theirs.seconds,
                "kB": ours.size / 1000,
                "Size over CatBoost's": ours.size / theirs.size,
                "µs, one row": ours.row_microseconds,
            }
            if arguments.max_bytes:
                flags += f" --max-bytes {arguments.max_bytes}"
                small = by_spinney(arguments.build, split, flags, work)
                figures["Loss within the budget, over the whole's"] = small.loss / ours.loss
        yield pd.Series(figures, name=name)


def print_row(row: pd.Series) -> None:
    cells = ("" if np.isnan(value) else f"{value:.4g}" for value in row)
    print(f"| {row.name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="or a suite; all by default")
    parser.add_argument("--effort", type=int, default=2)
    parser.add_argument("--max-bytes", type=int, help="also train within this budget")
    parser.add_argument("--early-stopping", action="store_true", help="for CatBoost")
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument(
        "--recorded", action="store_true", help="take CatBoost's loss and size from index.csv"
    )
    rows.add_argument(
        "--inner", action="store_true", help="test on a quarter of the training rows, to choose by"
    )
    arguments = parser.parse_args()
    if "SPINNEY_DATA" not in os.environ:
        parser.error("the suites need the data in SPINNEY_DATA")

    for suite in SUITES:
        found: list[pd.Series] = []
        for row in rows_of(Path(os.environ["SPINNEY_DATA"]), suite, arguments):
            if not found:
                print(f"\n| Table | {' | '.join(row.index)} |\n" + "|---" * (len(row) + 1) + "|")
            found.append(row)
            print_row(row)
        if not found:
            continue
        table = pd.DataFrame(found).assign(Loss=np.nan)
        means = table.apply(
            lambda each: statistics.geometric_mean(each.dropna()) if each.count() else np.nan
        )
        print_row(means.rename("Geometric mean"))
        print_row(table.max().rename("Greatest"))


if __name__ == "__main__":
    main()
