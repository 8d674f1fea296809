"""The estimators keep scikit-learn's conventions."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from spinney import Classifier, Ranker, Regressor, SpinneyWarning, survival_labels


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


def test_a_pipeline_stops_early_on_a_share_of_its_rows():
    x = 1000 + np.arange(600) % 50
    X, y = pd.DataFrame({"x": x, "row": np.arange(600)}), x >= 1025
    pipeline = make_pipeline(StandardScaler(), Classifier(patience=10))
    chances = pipeline.fit(X, y).predict_proba(X)[:, 1]
    assert chances[~y].max() < 0.05 and chances[y].min() > 0.95
    assert list(pipeline[-1].evals_result_) == ["held_out"]
    with pytest.warns(SpinneyWarning, match="pipeline does not transform"):
        pipeline.fit(X, y, classifier__eval_set=(X, y))


@pytest.mark.parametrize("names", [("X_val", "y_val"), ("eval_X", "eval_y")])
def test_a_pipeline_transforms_the_validation_features(names):
    X, y = 100.0 + np.arange(200)[:, np.newaxis] % 2, np.arange(200) % 2 * 10.0
    with config_context(enable_metadata_routing=True):
        estimator = Regressor(patience=5).set_fit_request(**dict.fromkeys(names, True))
        pipeline = make_pipeline(StandardScaler(), estimator, transform_input=[names[0]])
        pipeline.fit(X, y, **dict(zip(names, (X, y), strict=True)))
    np.testing.assert_allclose(pipeline.predict(X[:2]), [0, 10], atol=0.01)


def test_groups_for_a_splitter_need_no_request(arrays):
    with config_context(enable_metadata_routing=True):
        groups = {"groups": np.arange(400) // 10}
        found = cross_validate(Regressor(rounds=30), *arrays, cv=GroupKFold(2), params=groups)
    assert (found["test_score"] > 0.6).all()


def test_a_search_cuts_and_scores_queries():
    X, y, queries = np.arange(600)[:, np.newaxis] % 5, np.arange(600) % 5, np.arange(600) // 5
    with config_context(enable_metadata_routing=True):
        regressor = Regressor(loss="lambdamart").set_fit_request(groups=True)
        for estimator in (Ranker(), regressor.set_score_request(groups=True)):
            search = GridSearchCV(estimator, {"rounds": [5]}, cv=GroupKFold(3), error_score="raise")
            assert search.fit(X, y, groups=queries).best_score_ == 1
    with pytest.raises(ValueError, match="needs each row's query"):
        search.best_estimator_.score(X, y)


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.coo_array, pd.DataFrame, pl.DataFrame, pa.table]
)
def test_the_rows_of_a_query_need_not_be_adjacent(form, arrays):
    X, y, qid = arrays[0], np.digitize(arrays[1], [0.5, 2]), np.arange(400) % 20
    weights, order = 1.0 + qid % 3, np.argsort(qid, kind="stable")
    expected = Ranker(rounds=3).fit(X[order], y[order], weights[order], group_sizes=[20] * 20)
    table = form(
        X if form in (np.asarray, sparse.coo_array) else dict(zip("abcd", X.T, strict=True))
    )
    fitted = Ranker(rounds=3).fit(table, y, weights, qid=[f"query {each}" for each in qid])
    np.testing.assert_array_equal(fitted.predict(table), expected.predict(X))
    assert fitted.score(table, y, qid=qid) == expected.score(X[order], y[order], qid=qid[order])


@pytest.mark.parametrize(
    "options", [{"loss": "aft"}, {"loss": "cox"}, {"quantile": 0.9}, {"quantile": [0.1, 0.5, 0.9]}]
)
def test_score_is_greater_for_a_better_model_of_the_task(options, arrays):
    X, y = arrays[0], np.exp(arrays[1] / 2)
    if "loss" in options:
        y = survival_labels(y, np.arange(400) % 5 > 0)
    worse, better = (
        Regressor(rounds=rounds, max_leaves=4, **options).fit(X, y).score(X, y)
        for rounds in (1, 60)
    )
    assert (0.5 if "loss" in options else 0) < worse < better < 1


def test_score_takes_offsets(arrays):
    X, offsets = arrays[0], 100 * arrays[0][:, 3]
    y = 10.0 * (X[:, 0] > 0) + offsets
    assert Regressor().fit(X, y, offsets=offsets).score(X, y, offsets=offsets) > 0.999
    fitted = Classifier(rounds=1).fit(X, offsets > 0, offsets=offsets)
    assert fitted.score(X, offsets > 0, offsets=offsets) > 0.99


@pytest.mark.parametrize("labels", [["2", "10"], ["2", "7", "10"]])
def test_classes_that_are_numbers_as_text_keep_scikit_learns_order(labels, arrays):
    X, y = arrays[0], np.array(labels)[np.digitize(arrays[1], [0.5, 2][: len(labels) - 1])]
    fitted = Classifier(rounds=20).fit(X, y, eval_set=(X, y))
    assert fitted.classes_.tolist() == sorted(labels) and fitted.model_.class_labels == labels
    assert fitted.history_[0]["log-loss"][-1] == pytest.approx(log_loss(y, fitted.predict_proba(X)))
    scores = fitted.decision_function(X)
    places = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    np.testing.assert_array_equal(fitted.classes_[places], fitted.predict(X))
    assert fitted.score(X, y) > 0.9
    weighted = Classifier(rounds=1, learning_rate=1e-3, class_weight={"10": 100}).fit(X, y)
    assert set(weighted.predict(X)) == {"10"}
