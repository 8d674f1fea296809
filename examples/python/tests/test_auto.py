"""`auto=True`, and derived columns."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import log_loss

from spinney import Classifier, Regressor

finds_nothing = pytest.mark.filterwarnings("ignore:no member beats a constant")


@pytest.fixture
def small(arrays):
    return arrays[0][:150], arrays[1][:150]


def test_the_blend_tells_its_out_of_fold_loss(frame, features):
    X, y, new = features[:200], frame.answer[:200], frame[200:]
    fitted = pickle.loads(pickle.dumps(Classifier(auto=True, effort=1).fit(X, y)))
    blend = fitted.blend_
    assert sum(member.weight for member in blend.members) == pytest.approx(1)
    assert blend.loss == pytest.approx(log_loss(y, blend.out_of_fold))
    assert fitted.score(new, new.answer) > 0.75
    assert fitted.feature_importances_.shape == (8,)
    shap = fitted.model_.shap_values(new[:5])
    np.testing.assert_allclose(shap.sum(axis=1), fitted.decision_function(new[:5]))


def test_the_saved_model_fits_in_max_bytes(frame, features, tmp_path):
    answer = frame.answer[:200].rename("a long name for the label " * 20)
    fitted = Classifier(auto=True, effort=1, max_bytes=3000).fit(features[:200], answer)
    fitted.model_.save(tmp_path / "model")
    assert 1500 < (tmp_path / "model").stat().st_size <= 3000
    assert fitted.blend_.loss == pytest.approx(log_loss(answer, fitted.blend_.out_of_fold))


def test_constraints_and_an_interval(small):
    X, y = small
    fitted = Regressor(auto=True, effort=1, interval=0.8, decreasing=[0]).fit(X, y)
    sweep = np.zeros((50, 4))
    sweep[:, 0] = np.linspace(-3, 3, 50)
    assert (np.diff(fitted.predict(sweep)) <= 0).all()  # though y rises with it
    assert (np.diff(fitted.predict_interval(X)) > 0).all()


@finds_nothing
def test_the_earliest_times_are_never_held_out(small):
    days = np.datetime64("2020-01-01") + np.arange(150)[::-1]
    X, noise = small[0][:, :1], small[0][:, 3]  # so that it stops soon
    held_out = Regressor(auto=True, effort=1).fit(X, noise, times=days).blend_.out_of_fold
    assert np.isnan(held_out[-1]) and not np.isnan(held_out[0])


@finds_nothing
def test_times_as_text_are_in_the_order_of_time_or_refused(small):
    X, noise = small[0][:, :1], small[0][:, 3]
    estimator = Regressor(auto=True, effort=1)
    held_out = estimator.fit(X, noise, times=[str(day) for day in range(150)]).blend_.out_of_fold
    assert np.isnan(held_out[:10]).all() and not np.isnan(held_out[100:]).any()
    with pytest.raises(ValueError, match="times.*ISO 8601"):
        estimator.fit(
            X, noise, times=[f"{day % 28 + 1}/{day // 28 + 1}/2020" for day in range(150)]
        )


@finds_nothing
def test_a_groups_labels_stay_out_of_its_own_predictions():
    groups = np.arange(160) // 20
    X, y = groups[:, np.newaxis], groups % 2 * 10.0
    estimator = Regressor(auto=True, effort=1, categorical=[0])
    assert estimator.fit(X, y).blend_.loss < 2
    assert estimator.fit(X, y, groups=groups.astype(str)).blend_.loss > 4


def test_an_exception_stops_it(small):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Regressor(auto=True).fit(*small, keep_going=interrupt)


def test_derived_columns_follow_a_line_beyond_one_feature():
    X = np.random.default_rng(5).normal(size=(600, 8))
    y = X.sum(axis=1)
    plain, derived = (
        Regressor(rounds=40, derived_columns=wanted).fit(
            X[:300], y[:300], eval_set=(X[300:], y[300:])
        )
        for wanted in (False, True)
    )
    error = np.sqrt(np.mean((derived.predict(X[300:]) - y[300:]) ** 2))
    assert error == pytest.approx(derived.history_[0]["rmse"][-1])
    assert error < plain.history_[0]["rmse"][-1] / 2


@pytest.mark.parametrize(
    ("estimator", "arguments", "message"),
    [
        (Regressor(auto=True, max_leaves=8), {}, "max_leaves cannot be set with auto"),
        (Regressor(auto=True, effort=4), {}, "option effort must be"),
        (Regressor(auto=True, max_bytes=50), {}, "no model fits in option max_bytes"),
        (Regressor(auto=True, max_bytes=-1), {}, "max_bytes cannot be -1"),
        (Regressor(effort=1), {}, "effort is for auto"),
        (Regressor(max_bytes=5000), {}, "max_bytes is for auto"),
        (Regressor(auto=True), {"eval_set": ([[1]], [1])}, "takes no eval_set"),
        (Regressor(auto=True), {"groups": ["a", None] * 75}, "groups.*missing"),
        (Regressor(auto=True), {"times": [1, np.nan] * 75}, "times.*missing"),
        (Regressor(), {"groups": [1] * 150}, "are for the folds of auto"),
    ],
)
def test_what_does_not_go_with_it_is_named(estimator, arguments, message, small):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*small, **arguments)
