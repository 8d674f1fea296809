"""auto_train on both suites, against the losses and sizes that CatBoost's defaults reached.

    SPINNEY_DATA=DIR python bench/auto_suites.py build/examples/spinney [TABLE...]

It needs no CatBoost, since each suite's index.csv has its figures. A table's label is y, and its
first 70% of the rows train. The time is that of the whole command.
"""

import argparse
import io
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

THREADS = 2
SUITES = ("suite", "large")


@dataclass
class Split:
    """The label is the column y."""

    loss: str
    train: pd.DataFrame
    test: pd.DataFrame


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, float_precision="round_trip")


def index_of(data: Path, suite: str) -> pd.DataFrame:
    return pd.read_csv(data / suite / "index.csv", index_col="name")


def split_of(rows: pd.DataFrame, loss: str, cut: int | None = None) -> Split:
    if loss != "l2":
        rows["y"] = pd.factorize(rows.y, sort=True)[0]
    cut = cut or len(rows) * 7 // 10
    return Split(loss, rows[:cut], rows[cut:])


def test_loss(split: Split, predicted: np.ndarray) -> float:
    y = split.test.y.to_numpy()
    if split.loss == "l2":
        return float(np.sqrt(np.mean((predicted.ravel() - y) ** 2)))
    if split.loss == "binary":
        predicted = np.column_stack([1 - predicted[:, -1], predicted[:, -1]])
    return float(-np.mean(np.log(predicted[np.arange(len(y)), y])))


def train_and_test(program: Path, split: Split, effort: int, work: Path) -> tuple[float, float]:
    """Returns the test loss and the seconds. It leaves `model` and `test.csv` in `work`."""

    def run(*words: str | Path) -> str:
        return subprocess.run([program, *words], check=True, capture_output=True, text=True).stdout

    split.train.to_csv(work / "train.csv", index=False)
    split.test.drop(columns="y").to_csv(work / "test.csv", index=False)
    flags = f"--auto --effort {effort} --label y --loss {split.loss} --threads {THREADS}".split()
    start = time.perf_counter()
    run("train", work / "train.csv", "--out", work / "model", *flags)
    seconds = time.perf_counter() - start
    predicted = pd.read_csv(io.StringIO(run("predict", work / "model", work / "test.csv")))
    return test_loss(split, predicted.to_numpy()), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="or a suite; all by default")
    parser.add_argument("--effort", type=int, default=2)
    arguments = parser.parse_args()
    if "SPINNEY_DATA" not in os.environ:
        parser.error("the suites need the data in SPINNEY_DATA")
    data = Path(os.environ["SPINNEY_DATA"])

    print(
        "| Table | Loss | Over CatBoost's | Seconds | Size over CatBoost's |\n" + "|---" * 5 + "|"
    )
    for suite in SUITES:
        results = []
        for name, known in index_of(data, suite).iterrows():
            if arguments.tables and not {name, suite} & set(arguments.tables):
                continue
            split = split_of(read(data / suite / f"{name}.csv.gz"), known.loss)
            with tempfile.TemporaryDirectory() as folder:
                work = Path(folder)
                loss, seconds = train_and_test(arguments.program, split, arguments.effort, work)
                size = (work / "model").stat().st_size
            results.append([loss / known.catboost_loss, seconds, size / known.catboost_bytes])
            cells = " | ".join(f"{value:.3f}" for value in results[-1]).replace("nan", "")
            print(f"| {name} | {loss:.5g} | {cells} |", flush=True)
        if results and not np.isnan(results).all(axis=0).any():
            columns = np.transpose(results)
            means = (statistics.geometric_mean(each[~np.isnan(each)]) for each in columns)
            print(f"| {suite}, geometric mean | | {' | '.join(f'{x:.4f}' for x in means)} |")


if __name__ == "__main__":
    main()
