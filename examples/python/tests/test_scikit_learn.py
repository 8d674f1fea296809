"""The estimators keep scikit-learn's conventions."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from spinney import Classifier, Regressor


@pytest.mark.filterwarnings("ignore::spinney.SpinneyWarning")  # many tables are too small to split
@parametrize_with_checks([Classifier(), Regressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_weights_are_copies_once_rows_are_not_counted(arrays):
    X, y = arrays[0][:40].round(1), arrays[1][:40]
    copies = np.arange(40) % 3
    estimator = Regressor(rounds=3, max_leaves=3, min_rows=1, min_rows_per_bin=1)
    weighted = clone(estimator).fit(X, y, copies)
    repeated = clone(estimator).fit(X.repeat(copies, axis=0), y.repeat(copies))
    np.testing.assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-6)


def test_a_search_over_a_pipeline_gives_the_same_in_workers(frame, features):
    pipeline = make_pipeline(FunctionTransformer(), Classifier(rounds=10))
    grid = {"classifier__max_leaves": [2, 8]}
    here, there = (
        GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs, error_score="raise").fit(
            features, frame.answer
        )
        for jobs in (1, 2)
    )
    assert here.best_params_ == {"classifier__max_leaves": 8}
    np.testing.assert_array_equal(
        here.cv_results_["mean_test_score"], there.cv_results_["mean_test_score"]
    )


def test_a_pickle_keeps_the_model_and_the_history(frame, features):
    fitted = Classifier(rounds=5).fit(features, frame.grade, eval_set=(features, frame.grade))
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.model_.to_bytes() == fitted.model_.to_bytes()
    np.testing.assert_equal(copy.history_, fitted.history_)
    np.testing.assert_array_equal(copy.predict(features), fitted.predict(features))


def test_a_failed_fit_leaves_no_model(arrays):
    estimator = Regressor(rounds=2).fit(*arrays)
    with pytest.raises(ValueError, match="max_leaves"):
        estimator.set_params(max_leaves=1).fit(*arrays)
    with pytest.raises(NotFittedError):
        estimator.predict(arrays[0])
