"""Losses and metrics that are written in Python."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import mean_absolute_error, roc_auc_score

import spinney
from spinney import Classifier, Model, Ranker, Regressor


def squared(y, raw):
    return raw - y, np.ones_like(y)


def logistic(y, raw):
    chances = expit(raw)
    return chances - y, chances * (1 - chances)


def assert_same_trees(own, built_in, X, y, **arguments):
    """A function starts from scores of 0, so both continue one model."""
    start = type(own)(rounds=1).fit(X, y).model_
    for estimator in (own, built_in):
        estimator.set_params(rounds=5, max_leaves=6).fit(X, y, start_from=start, **arguments)
    np.testing.assert_allclose(own.model_.predict(X), built_in.model_.predict(X), atol=1e-6)


def test_one_output(arrays):
    X, y = arrays
    assert_same_trees(Regressor(loss=squared), Regressor(), X, y)
    fitted = Regressor(objective=lambda y, raw: (raw - y, 1.0)).fit(X, y)
    assert fitted.score(X, y) > 0.9
    np.testing.assert_array_equal(
        Model.from_bytes(fitted.model_.to_bytes()).predict(X), fitted.predict(X)
    )


def test_several_targets(arrays):
    X, y = arrays
    assert_same_trees(Regressor(loss=squared), Regressor(), X, np.column_stack([y, X[:, 2]]))


def test_two_classes_have_probabilities(arrays):
    X, y = arrays[0], np.where(arrays[1] > 1, "yes", "no")
    weights = {"class_weight": {"yes": 2}}
    assert_same_trees(Classifier(loss=logistic, **weights), Classifier(**weights), X, y)


def test_several_classes(arrays):
    X, y = arrays[0], np.digitize(arrays[1], [0.5, 2]) * 5

    def cross_entropy(places, raw):
        chances = softmax(raw, axis=1)
        return chances - np.eye(3)[places], chances * (1 - chances)

    fitted = Classifier(loss=cross_entropy, rounds=30).fit(X, y, eval_set=(X, y))
    np.testing.assert_allclose(
        fitted.predict_proba(X), softmax(fitted.decision_function(X), axis=1)
    )
    assert fitted.score(X, y) > 0.9 and fitted.history_[0]["log-loss"][-1] < 0.3


@pytest.mark.parametrize(
    "loss",
    [
        squared,
        lambda y, raw, weight: ((raw - y) * weight, weight),
        lambda y, raw, *, sample_weight=None: ((raw - y) * sample_weight, sample_weight),
    ],
)
def test_weights_count_once_whoever_applies_them(loss, arrays):
    weights = np.arange(400) % 3
    assert_same_trees(Regressor(loss=loss), Regressor(), *arrays, sample_weight=weights)


def test_a_rankers_loss_gets_the_sizes_of_the_queries(arrays):
    X, y = arrays[0], np.digitize(arrays[1], [0.5, 2])

    def centred(y, raw, weight, group):
        assert weight is None and group.tolist() == [20] * 20
        errors = (raw - y).reshape(20, 20)
        return (errors - errors.mean(axis=1, keepdims=True)).ravel(), 1

    fitted = Ranker(loss=centred, rounds=10).fit(X, y, group_sizes=[20] * 20)
    assert fitted.score(X, y, group_sizes=[20] * 20) > 0.9


def test_metrics_tell_their_names_and_directions(arrays):
    X, y = arrays[0], arrays[1] > 1

    def agreement(y, chances):
        return "agreement", np.mean(np.where(y, chances, 1 - chances)), True

    for metrics, name, best in [
        ([roc_auc_score, agreement], "roc_auc_score", np.argmax),
        ([agreement, "auc"], "agreement", np.argmax),
        ([mean_absolute_error], "mean_absolute_error", np.argmin),
    ]:
        fitted = Classifier(rounds=30, learning_rate=0.5, patience=3, metrics=metrics)
        curve = fitted.fit(X[:300], y[:300], eval_set=(X[300:], y[300:])).history_[0][name]
        assert fitted.best_rounds_ == best(curve) + 1 > 1
    chances = fitted.predict_proba(X[300:])[:, 1]
    assert curve.min() == pytest.approx(mean_absolute_error(y[300:], chances))


def test_a_metric_sees_all_outputs_and_the_weights(arrays):
    X, Y, weights = arrays[0], arrays[0][:, :2], np.arange(400) % 3 + 1
    metrics = [mean_absolute_error, lambda y, p: np.abs(y - p).max(), lambda y, p: p.shape[1]]
    fitted = Regressor(rounds=3, metrics=metrics).fit(X, Y, eval_set=(X, Y, weights))
    predictions = fitted.predict(X)
    expected = [
        mean_absolute_error(Y, predictions, sample_weight=weights),
        np.abs(Y - predictions).max(),
        2,
    ]
    assert [curve[-1] for curve in fitted.history_[0].values()] == pytest.approx(expected)


@pytest.mark.parametrize("option", ["loss", "metrics"])
@pytest.mark.parametrize("kind", [KeyError, ValueError, KeyboardInterrupt])
def test_an_exception_arrives_whole(option, kind, arrays):
    error = kind("option tree.l2", 7)

    def fail(y, raw):
        raise error

    estimator = Regressor(rounds=3, threads=2, **{option: fail})
    for train in (
        lambda: estimator.fit(*arrays, eval_set=arrays),
        lambda: spinney.cv(estimator, *arrays),
    ):
        with pytest.raises(kind) as caught:
            train()
        assert caught.value is error and error.args == ("option tree.l2", 7)
        assert caught.traceback[-1].name == "fail"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": lambda y, raw: raw - y}, "must return a pair"),
        ({"loss": lambda y, raw: (raw[1:], 1)}, r"shape \(400,\), not \(399,\)"),
        ({"loss": lambda y, raw: (raw - y, -1)}, "row 0.*hessian must not be negative"),
        ({"loss": lambda y, raw: (y * np.nan, 1)}, "row 0.*must be finite"),
        ({"loss": squared, "interval": 0.9}, "interval cannot be set if the loss is a function"),
        ({"loss": squared, "auto": True}, "loss"),
        ({"loss": squared, "derived_columns": True}, "loss"),
        ({"metrics": lambda y, p: p, "patience": 2}, "must return a number"),
        ({"metrics": lambda y, p: np.nan, "patience": 2}, "is NaN"),
    ],
)
def test_a_bad_function_is_named(options, message, arrays):
    with pytest.raises(ValueError, match=message):
        Regressor(**options).fit(*arrays)
