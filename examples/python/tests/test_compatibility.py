"""Calls written against a release keep working, and so do the estimators that it pickled."""

import gzip
import inspect
import pickle
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import spinney

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def test_release_1_1_keeps_its_documented_names(root):
    """Each line has a name, and then those of its parameters."""
    lines = (root / "tests/compatibility/python_1_1.txt").read_text().splitlines()
    assert len(lines) > 20
    for name, *parameters in map(str.split, lines):
        found = attrgetter(name)(spinney)
        assert not parameters or set(parameters) <= set(inspect.signature(found).parameters), name


def test_the_code_in_release_1_1s_manual_runs(root, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec((root / "tests/compatibility/python_docs_1_1.txt").read_text(), names)
    assert names["accuracy"] > 0.75


@pytest.fixture
def stored(root):
    """Five features, and then a column for each output of each method of each estimator."""
    path = root / "tests/compatibility/pickles_1_1/predictions.csv"
    table = pd.read_csv(path, float_precision="round_trip", parse_dates=["day"])
    return table.astype({"grade": "category"})


@pytest.fixture
def load(root):
    folder = root / "tests/compatibility/pickles_1_1"
    return lambda name: pickle.loads(gzip.decompress((folder / f"{name}.pickle.gz").read_bytes()))


@pytest.mark.parametrize("name", ["classifier", "regressor", "quantiles", "interval", "auto"])
def test_a_pickle_of_release_1_1_predicts_as_it_did(name, load, stored):
    columns = [column for column in stored if column.startswith(f"{name}.")]
    assert columns
    for column in columns:
        _, method, output = column.split(".")
        predictions = getattr(load(name), method)(stored).reshape(len(stored), -1)
        np.testing.assert_array_equal(predictions[:, int(output)], stored[column])


def test_a_pickle_of_release_1_1_is_whole(load, stored):
    classifier, auto = load("classifier"), load("auto")
    assert classifier.classes_.tolist() == ["high", "low", "middle"]
    assert list(classifier.feature_names_in_) == list(stored)[:5]
    assert classifier.best_rounds_ == len(classifier.history_[0]["log-loss"]) == 6
    assert classifier.feature_importances_.sum() == pytest.approx(1)
    assert classifier.score(stored, stored["classifier.predict.0"]) == 1
    assert (classifier.rounds, classifier.l2, classifier.class_weight) == (6, 2, {"low": 2})
    assert sum(member.weight for member in auto.blend_.members) == pytest.approx(1)
    assert auto.blend_.out_of_fold.shape == (48,)
    # Its stored defaults are not taken for options that were given, which `auto` would refuse.
    assert repr(clone(auto)) == "Classifier(auto=True, effort=1, threads=1)"
