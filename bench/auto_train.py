"""auto_train beside CatBoost's defaults, on two threads: test loss, time, size and latency.

`bench/run auto [TABLE...]` runs this. spinney is timed as the whole command, which also reads the
table and writes the model; CatBoost as `fit` alone, with text columns as its categories.
"""

import argparse
import io
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import catboost
import numpy as np
import pandas as pd
from catboost_models import TABLES, categorical, run, time_catboost

THREADS = 2
LOSSES = {"l2": "RMSE", "binary": "Logloss", "softmax": "MultiClass"}


@dataclass
class Split:
    """The label is the column y."""

    loss: str
    train: pd.DataFrame
    test: pd.DataFrame


@dataclass
class Result:
    loss: float
    seconds: float
    megabytes: float
    # Microseconds a row, on one thread.
    batch: float
    single: float


def load(data: Path, name: str, small: dict[str, str]) -> Split:
    def read(path: Path) -> pd.DataFrame:
        return pd.read_csv(path, float_precision="round_trip")

    if name in small:
        rows = read(data / f"suite/{name}.csv.gz")
        loss, cut = small[name], len(rows) * 7 // 10
    else:
        label, theirs, _ = TABLES[name]
        folder = Path(__file__).parents[1] / "examples/data" if name == "letter" else data
        parts = [read(folder / f"{name}_{part}.csv.gz") for part in ("train", "test")]
        rows = pd.concat(parts, ignore_index=True)
        rows = rows.rename(columns={"y": "y_feature", label: "y"})
        loss, cut = next(own for own in LOSSES if LOSSES[own] == theirs), len(parts[0])
    if loss != "l2":
        rows["y"] = pd.factorize(rows.y, sort=True)[0]
    return Split(loss, rows[:cut], rows[cut:])


def test_loss(split: Split, predicted: np.ndarray) -> float:
    y = split.test.y.to_numpy()
    if split.loss == "l2":
        return float(np.sqrt(np.mean((predicted.ravel() - y) ** 2)))
    if split.loss == "binary":
        predicted = np.column_stack([1 - predicted[:, -1], predicted[:, -1]])
    return float(-np.mean(np.log(predicted[np.arange(len(y)), y])))


def by_spinney(build: Path, split: Split, effort: int, work: Path) -> Result:
    program, model = build / "examples/spinney", work / "model"
    split.train.to_csv(work / "train.csv", index=False)
    split.test.drop(columns="y").to_csv(work / "test.csv", index=False)
    flags = f"--auto --effort {effort} --label y --loss {split.loss} --threads {THREADS}".split()
    start = time.perf_counter()
    run(program, "train", work / "train.csv", "--out", model, *flags)
    seconds = time.perf_counter() - start
    raw = pd.read_csv(io.StringIO(run(program, "predict", model, work / "test.csv", "--raw")))
    predicted = raw.to_numpy()
    if split.loss != "l2":
        odds = np.exp(predicted)
        predicted = odds / (odds.sum(axis=1, keepdims=True) + (split.loss == "binary"))
    batch, single = run(build / "bench/bench_time_model", model, work / "test.csv").split()
    size = model.stat().st_size / 1e6
    return Result(test_loss(split, predicted), seconds, size, float(batch), float(single))


def pool_of(rows: pd.DataFrame) -> catboost.Pool:
    features = rows.drop(columns="y")
    texts = categorical(features)
    features[texts] = features[texts].fillna("unknown").astype(str)
    return catboost.Pool(features, rows.y, cat_features=texts)


def by_catboost(split: Split, stops_early: bool, work: Path) -> Result:
    """Early stopping is on a random fifth of the training rows."""
    kind = catboost.CatBoostRegressor if split.loss == "l2" else catboost.CatBoostClassifier
    model = kind(thread_count=THREADS, verbose=0, allow_writing_files=False)
    held = split.train.sample(frac=0.2 if stops_early else 0, random_state=0)
    train, test = pool_of(split.train.drop(held.index)), pool_of(split.test)
    stopping = {"eval_set": pool_of(held), "early_stopping_rounds": 50} if stops_early else {}
    start = time.perf_counter()
    model.fit(train, **stopping)
    seconds = time.perf_counter() - start
    loss = test_loss(split, (model.predict if split.loss == "l2" else model.predict_proba)(test))
    if stops_early:
        return Result(loss, seconds, 0, 0, 0)
    model.save_model(work / "model.cbm")
    size = (work / "model.cbm").stat().st_size / 1e6
    single = time_catboost(model, test.slice([0]))
    return Result(loss, seconds, size, time_catboost(model, test), single)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="the 15 small sets by default")
    parser.add_argument("--effort", type=int, default=2)
    arguments = parser.parse_args()
    if "SPINNEY_DATA" not in os.environ:
        parser.error("this suite needs the data in SPINNEY_DATA")
    data = Path(os.environ["SPINNEY_DATA"])
    small = pd.read_csv(data / "suite/index.csv", index_col="name").loss.to_dict()

    print("| Table | Loss | Over CatBoost's | Over its early-stopped | Seconds | MB |", end="")
    print(" µs a row, batch | µs, one row |\n" + "|---" * 8 + "|")
    ratios = []
    for name in arguments.tables or small:
        split = load(data, name, small)
        with tempfile.TemporaryDirectory() as folder:
            ours = by_spinney(arguments.build, split, arguments.effort, Path(folder))
            theirs = by_catboost(split, False, Path(folder))
            stopped = by_catboost(split, True, Path(folder)).loss if name in small else np.nan
        costs = [(vars(ours)[cost], vars(theirs)[cost]) for cost in list(vars(ours))[1:]]
        ratios.append([ours.loss / theirs.loss, ours.loss / stopped, *(a / b for a, b in costs)])
        cells = [f"{ours.loss:.5g}", *(f"{ratio:.3f}" for ratio in ratios[-1][:2])]
        cells += [f"{a:.3g} / {b:.3g}" for a, b in costs]
        print(f"| {name} | {' | '.join(cells)} |".replace(" nan ", " "), flush=True)
    means = (f"{statistics.geometric_mean(column):.3f}" for column in zip(*ratios, strict=True))
    print(f"| geometric mean | | {' | '.join(means)} |".replace(" nan ", " "))


if __name__ == "__main__":
    main()
