"""Has onnxruntime score what spinney writes as ONNX. Usage: check_onnx.py PROGRAM

Raw scores must have the program's very bits, unless the model is so long that the export sums its
trees in groups. In some rows each input in turn is moved along the whole line of doubles, and
wherever the scores change, the two neighbouring doubles are compared. That finds the thresholds on
derived columns too. LightGBM's and XGBoost's models are compared on their stored rows, which stand
at and around each threshold. ONNX's reference evaluator scores a few of the rows too.
"""

import gzip
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnx.reference
import onnxruntime

TESTS = Path(__file__).parents[1]
TITANIC = TESTS.parent / "examples/data/titanic.csv"
ZERO = float(np.float32(1e-35))
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, ZERO, -ZERO, 2e-35, -0.5, 2.0**24, 2.0**31, 1e300]
SIGN = np.iinfo(np.int64).min
TRAININGS = {
    "binary": "--label Survived",
    "classes": "--label Pclass --loss softmax",
    "vector leaves": "--label Pclass --loss softmax --vector-leaves",
    "counts": "--label Parch --loss poisson",
    "quantiles": "--label Fare --loss quantile --quantile 0.45,0.5,0.55",
    "interval": "--label Fare --interval 0.8",
    "aft": "--label Pclass --event Survived --loss aft",
    "cox": "--label Pclass --event Survived --loss cox",
    "derived columns": "--label Survived --derived-columns",
}
# Too many edges to look for, so these are compared on random rows. Each says if it is in groups.
LONG_TRAININGS = {
    "--label Survived --auto --effort 1": False,
    "--label Pclass --loss softmax --auto --max-bytes 25000": False,
    "--label Fare --auto --effort 1 --interval 0.8": False,
    "--label Survived --rounds 2100 --leaves 3": True,
    "--label Pclass --loss softmax --vector-leaves --rounds 1400 --leaves 3": True,
}


def run(*arguments):
    done = subprocess.run([sys.argv[1], *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_numbers(file, **options):
    return np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2, **options)


class Export:
    def __init__(self, path, work, *flags):
        self.path, self.work, self.flags = path, work, flags
        run("convert", path, "--to", "onnx", "--out", work / "onnx", *flags)
        onnx.checker.check_model(work / "onnx", full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # with more, it sums the trees in another order
        self.session = onnxruntime.InferenceSession(work / "onnx", options)
        self.reference = onnx.reference.ReferenceEvaluator(str(work / "onnx"))
        entries = self.session.get_modelmeta().custom_metadata_map
        self.metadata = {key: json.loads(text) for key, text in entries.items()}
        assert [output.name for output in self.session.get_outputs()][0] == "predictions"
        assert len(self.session.get_inputs()) == 1

    def score(self, x, output="raw_scores"):
        return self.session.run([output], {"features": x})[0]

    def compare(self, x, in_groups=False):
        """Returns how many rows there were."""
        names = [name or f"Column_{j}" for j, name in enumerate(self.metadata["feature_names"])]
        rows = self.work / "rows.csv"
        rows.write_text("\n".join([",".join(names), *(",".join(map(repr, r)) for r in x.tolist())]))

        def ours(*flags):
            flags = ("--codes", "--threads", 1, *flags, *self.flags)
            return read_numbers(io.StringIO(run("predict", self.path, rows, *flags)))

        rounding = 1e-12 if in_groups else 0
        raw = self.score(x)
        np.testing.assert_allclose(raw, ours("--raw"), 0, rounding, err_msg=str(self.path))
        theirs = self.score(x, "predictions")  # by another exp and log
        np.testing.assert_allclose(theirs, ours(), max(1e-14, rounding), err_msg=str(self.path))
        np.testing.assert_allclose(self.score(x[:1]), raw[:1], 0, rounding)
        few = x[:: len(x) // 8 + 1]  # the reference evaluator is slow
        with np.errstate(all="ignore"):
            plain = self.reference.run(["predictions"], {"features": few})[0]
        expected = self.score(few, "predictions")
        np.testing.assert_allclose(plain, expected, 1e-12, 1e-12, err_msg=str(self.path))
        assert self.score(x[:0], "predictions").shape == (0, theirs.shape[1])
        return len(x)


def in_order(bits):
    """From a double's bits to an integer of the same order, or back."""
    return np.where(bits < 0, ~bits ^ SIGN, bits)


def changed(rows, columns, values):
    rows = rows.copy()
    rows[np.arange(len(rows)), columns] = values
    return rows


def edges(export, bases, stops):
    """Halves each stretch between two stops whose ends score differently, down to neighbours."""
    stops = in_order(np.sort(np.array(stops, float)).view(np.int64))
    shape = (*bases.shape, len(stops) - 1)
    row, column, stretch = (index.ravel() for index in np.indices(shape))
    low, high = stops[stretch], stops[stretch + 1]

    def at(places):
        return changed(bases[row], column, in_order(places).view(float))

    for _ in range(64):
        differ = (export.score(at(low)) != export.score(at(high))).any(axis=1)
        row, column, low, high = (a[differ] for a in (row, column, low, high))
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        row, column = np.tile(row, 2), np.tile(column, 2)
        low, high = np.r_[low, middle], np.r_[middle, high]
    return np.unique(np.vstack([at(low), at(high)]), axis=0)


def check_edges(export, bases, most_code):
    stops = [-np.inf, -1, ZERO / 2, *np.arange(most_code + 1) + 0.5, np.inf]
    special = [changed(bases[:4], j, v) for j in range(bases.shape[1]) for v in SPECIAL]
    found = edges(export, bases, stops)
    assert len(found) > 0 or export.flags or export.path.stem == "no_splits", export.path
    return export.compare(np.vstack([bases, *special, found]))


def random_rows(export, count, draw):
    """With any of its labels where a feature has some, and a tenth of the values missing."""
    random = np.random.RandomState(1)
    columns = [
        random.randint(len(labels), size=count) if labels else draw(random, count)
        for labels in export.metadata["categories"]
    ]
    rows = np.column_stack(columns).astype(float)
    return np.where(random.rand(*rows.shape) < 0.1, np.nan, rows)


def trained(work, flags, rows):
    """The export, and some rows for it."""
    run("train", TITANIC, "--out", work / "model", "--threads", 1, *flags.split())
    export = Export(work / "model", work)
    return export, random_rows(export, rows, lambda r, n: r.exponential(20, n))


def check_trained(work, flags):
    return check_edges(*trained(work, f"{flags} --rounds 4 --leaves 8 --learning-rate 0.5", 12), 8)


def check_long(work, flags, in_groups):
    export, rows = trained(work, flags, 1000)
    return export.compare(rows, in_groups)


def check_made_up(work, path, *flags):
    export = Export(path, work, *flags)
    return check_edges(export, random_rows(export, 24, lambda r, n: r.randint(-4, 12, n) / 2), 8)


def check_catboost(work, path):
    export = Export(path, work)
    return check_edges(export, random_rows(export, 8, lambda r, n: r.normal(size=n)), 16)


def check_stored(work, path):
    with gzip.open(f"{path}.csv.gz", "rt") as file:
        return Export(path, work).compare(read_numbers(file, usecols=range(5)))


def models(pattern):
    paths = [path for path in sorted(TESTS.glob(pattern)) if not path.name.startswith("refused")]
    assert paths, pattern
    return paths


def main():
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        made_up = models("fuzz/seeds/random_*.spinney")
        rows = [check_made_up(work, path) for path in made_up]
        rows += [check_made_up(work, path, "--rounds", 0) for path in made_up]
        rows += [check_trained(work, flags) for flags in TRAININGS.values()]
        rows += [check_long(work, *training) for training in LONG_TRAININGS.items()]
        rows += [check_catboost(work, path) for path in models("peers/catboost/*.json")]
        stored = models("peers/models/*.txt") + models("peers/models/*3.4.2.json")
        rows += [check_stored(work, path) for path in stored]
    print(f"onnxruntime {onnxruntime.__version__} agrees on {len(rows)} models, {sum(rows)} rows.")


if __name__ == "__main__":
    main()
