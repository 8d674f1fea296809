"""Classifier().fit on the flights table as a data frame, beside C++ on a ready matrix of codes.

The contenders take turns, so that a change in the machine's load falls on all of them.
"""

import argparse
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import spinney


def time_python(frame, threads):
    X, y = frame[[name for name in frame.columns if name != "late"]], frame["late"]
    start, cpu_start = time.perf_counter(), time.process_time()
    spinney.Classifier(threads=threads).fit(X, y)
    return time.perf_counter() - start, time.process_time() - cpu_start


def time_cpp(process, threads):
    print(threads, file=process.stdin, flush=True)
    return [float(word) for word in process.stdout.readline().split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("one_fit", help="the path of bench_one_fit")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=15)
    arguments = parser.parse_args()
    if "SPINNEY_DATA" not in os.environ:
        print("Skipped flights: SPINNEY_DATA is not set.", file=sys.stderr)
        return
    path = Path(os.environ["SPINNEY_DATA"]) / "flights_train.csv.gz"

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([arguments.one_fit], **pipes) as process:
        contenders = {
            "C++": partial(time_cpp, process),
            "pandas": partial(time_python, pd.read_csv(path)),
            "Polars": partial(time_python, pl.read_csv(path, infer_schema_length=None)),
        }
        print("| Threads | From | Seconds | Over C++ | CPU seconds | Over C++ |")
        print("|--:|---|--:|--:|--:|--:|")
        for threads in arguments.threads:
            turns = [
                [fit(threads) for fit in contenders.values()] for _ in range(1 + arguments.repeats)
            ]
            medians = np.median(turns[1:], axis=0)  # the first turn warms up
            for name, (wall, cpu) in zip(contenders, medians, strict=True):
                ratios = (wall, cpu) / medians[0]
                print(
                    f"| {threads} | {name} | {wall:.3f} | {ratios[0]:.2f} "
                    f"| {cpu:.3f} | {ratios[1]:.2f} |"
                )


if __name__ == "__main__":
    main()
