"""Prediction on one thread: CatBoost trains each model, and spinney serves it beside CatBoost.

`bench/run catboost [TABLE...]` runs this. CatBoost predicts from a Pool and spinney from a matrix
of codes, so neither reads or hashes text while it is timed. The build folder keeps the models.
"""

import argparse
import io
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import catboost
import numpy as np
import pandas as pd

# The label, the loss and the rounds.
TABLES = {
    "letter": ("letter", "MultiClass", 200),
    "adult": ("income", "Logloss", 1000),
    "diamonds": ("price", "RMSE", 1000),
    "flights": ("late", "Logloss", 300),
}
# CatBoost's options, beyond its defaults.
VARIANTS: dict[str, dict[str, int | str]] = {
    "default": {},
    "one-hot": {"one_hot_max_size": 255, "max_ctr_complexity": 1},
    "one-hot, depthwise": {
        "one_hot_max_size": 255,
        "max_ctr_complexity": 1,
        "grow_policy": "Depthwise",
    },
}
MOST_ROWS = 50_000
TURNS = 3


def categorical(rows: pd.DataFrame) -> list[str]:
    return list(rows.select_dtypes(exclude="number").columns)


def read_table(path: Path, label: str) -> tuple[pd.DataFrame, pd.Series]:
    rows = pd.read_csv(path, float_precision="round_trip")
    rows = rows.sample(min(len(rows), MOST_ROWS), random_state=0)
    labels = rows.pop(label)
    return rows.fillna(dict.fromkeys(categorical(rows), "unknown")), labels


def trained(stem: Path, table: str, variant: str, saved: Path) -> catboost.CatBoost:
    """Also saves its JSON at `saved`."""
    binary = saved.with_suffix(".cbm")
    if not binary.exists():
        label, loss, rounds = TABLES[table]
        rows, labels = read_table(Path(f"{stem}_train.csv.gz"), label)
        pool = catboost.Pool(rows, labels, cat_features=categorical(rows))
        options = {"loss_function": loss, "iterations": rounds, **VARIANTS[variant]}
        model = catboost.CatBoost({"verbose": 0, "allow_writing_files": False, **options}).fit(pool)
        model.save_model(saved, format="json", pool=pool)
        model.save_model(binary)
    return catboost.CatBoost().load_model(binary)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


def time_catboost(model: catboost.CatBoost, pool: catboost.Pool) -> float:
    """As time_model.cpp does."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        model.predict(pool, thread_count=1)
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times) / float(pool.num_row())


def measure(build: Path, model: catboost.CatBoost, saved: Path, rows: pd.DataFrame) -> str:
    program, own, file = build / "examples/spinney", saved.with_suffix(".spinney"), f"{saved}.csv"
    rows.to_csv(file, index=False)
    start = time.perf_counter()
    run(program, "convert", saved, "--to", "spinney", "--out", own)
    conversion = time.perf_counter() - start

    pool = catboost.Pool(rows, cat_features=categorical(rows))
    printed = io.StringIO(run(program, "predict", own, file, "--raw"))
    ours = pd.read_csv(printed, float_precision="round_trip").to_numpy().squeeze()
    theirs = model.predict(pool)
    error = np.max(np.abs(ours - theirs) / np.maximum(1, np.abs(theirs)))
    if not error < 1e-12:
        sys.exit(f"The scores of {saved} differ by {error}.")

    timer = build / "bench/bench_time_model"
    turns = [
        (time_catboost(model, pool), float(run(timer, own, file).split()[0])) for _ in range(TURNS)
    ]
    peer, spinney = np.median(turns, axis=0)
    return f"{peer:.2f} | {spinney:.2f} | {peer / spinney:.2f}× | {error:.0e} | {conversion:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", choices=[[], *TABLES])
    arguments = parser.parse_args()
    work = arguments.build / "catboost_models"
    work.mkdir(exist_ok=True)
    print("| Table | Model | Trees | CatBoost, µs a row | spinney | Ratio | Error | Convert, s |")
    print("|---" * 8 + "|")
    for table in arguments.tables or TABLES:
        shipped = Path(__file__).parents[1] / "examples/data"
        stem = Path(os.environ.get("SPINNEY_DATA", "") if table != "letter" else shipped) / table
        if not Path(f"{stem}_test.csv.gz").exists():
            print(f"Skipped {table}: SPINNEY_DATA does not hold it.", file=sys.stderr)
            continue
        rows, _ = read_table(Path(f"{stem}_test.csv.gz"), TABLES[table][0])
        for number, variant in enumerate(VARIANTS if categorical(rows) else ["default"]):
            saved = work / f"{table}{number}.json"
            model = trained(stem, table, variant, saved)
            cells = measure(arguments.build, model, saved, rows)
            print(f"| {table} | {variant} | {model.tree_count_} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
