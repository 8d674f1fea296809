"""auto_train beside CatBoost's defaults, on two threads: test loss, time, size and latency.

`bench/run auto [TABLE...]` runs this. spinney is timed as the whole command, which also reads the
table and writes the model; CatBoost as `fit` alone, with text columns as its categories.
"""

import argparse
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import catboost
import numpy as np
import pandas as pd
from auto_suites import THREADS, Split, index_of, read, split_of, test_loss, train_and_test
from catboost_models import TABLES, categorical, run, time_catboost

LOSSES = {"l2": "RMSE", "binary": "Logloss", "softmax": "MultiClass"}


@dataclass
class Result:
    loss: float
    seconds: float
    megabytes: float
    # Microseconds a row, on one thread.
    batch: float
    single: float


def load(data: Path, name: str, small: dict[str, str]) -> Split:
    if name in small:
        return split_of(read(data / f"suite/{name}.csv.gz"), small[name])
    label, theirs, _ = TABLES[name]
    folder = Path(__file__).parents[1] / "examples/data" if name == "letter" else data
    parts = [read(folder / f"{name}_{part}.csv.gz") for part in ("train", "test")]
    rows = pd.concat(parts, ignore_index=True).rename(columns={"y": "y_feature", label: "y"})
    return split_of(rows, next(own for own in LOSSES if LOSSES[own] == theirs), len(parts[0]))


def by_spinney(build: Path, split: Split, effort: int, work: Path) -> Result:
    loss, seconds = train_and_test(build / "examples/spinney", split, effort, work)
    model = work / "model"
    batch, single = run(build / "bench/bench_time_model", model, work / "test.csv").split()
    return Result(loss, seconds, model.stat().st_size / 1e6, float(batch), float(single))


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
    small = index_of(data, "suite").loss.to_dict()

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
