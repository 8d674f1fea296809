"""A table with every kind of column, and the programs that the package must agree with."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(os.environ.get("SPINNEY_PROGRAMS", ROOT / "build" / "examples"))


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def run():
    """Runs one of the C++ examples, and returns its standard output."""

    def run_program(name, *arguments):
        done = subprocess.run([PROGRAMS / name, *map(str, arguments)], capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run_program


@pytest.fixture
def arrays():
    random = np.random.default_rng(1)
    X = random.normal(size=(400, 4))
    return X, X[:, 0] + X[:, 1] ** 2 + 0.3 * random.normal(size=400)


@pytest.fixture
def frame():
    """Features, each of which moves `amount`; `answer` and `grade` are classes of that."""
    random, rows = np.random.default_rng(2), 600

    def with_gaps(values, dtype):
        return pd.Series(values, dtype=dtype).mask(random.random(rows) < 0.1)

    ticks = random.integers(-(10**14), 10**15, rows)
    table = pd.DataFrame(
        {
            "real": with_gaps(random.normal(size=rows), float),
            "whole": random.integers(0, 50, rows),
            "nullable": with_gaps(random.integers(0, 9, rows), "Int32"),
            "town": with_gaps(random.choice(["Bern", "Genève", "日本", "a b"], rows), "string"),
            "colour": with_gaps(
                random.choice(["red", "green", "blue"], rows),
                pd.CategoricalDtype(["red", "unused", "green", "blue"]),
            ),
            "flag": random.random(rows) < 0.5,
            "maybe": with_gaps(random.random(rows) < 0.5, "boolean"),
            "moment": with_gaps(ticks.astype("datetime64[us]"), "datetime64[us]"),
        }
    )
    effects = [
        table.real > 0,
        table.whole > 25,
        table.nullable > 4,
        table.town == "日本",
        table.colour == "green",
        table.flag,
        table.maybe,
        table.moment > "1985",
    ]
    amount = sum(each.fillna(False).astype(float) for each in effects) + random.random(rows)
    return table.assign(
        amount=amount,
        answer=np.where(amount > amount.median(), "yes", "no"),
        grade=np.digitize(amount, [3, 4.5]) * 5,
    )


@pytest.fixture
def features(frame):
    return frame.drop(columns=["amount", "answer", "grade"])
