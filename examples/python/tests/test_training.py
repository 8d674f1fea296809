"""Options, validation sets, and what else `fit` takes."""

import inspect
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from spinney import (
    Classifier,
    Ranker,
    Regressor,
    Rows,
    SpinneyWarning,
    _core,
    _parameters,
    survival_labels,
)


def test_every_option_of_the_library_has_a_parameter_with_its_default():
    defaults = _core.TrainOptions().values_by_name()
    assert set(_parameters.NAMES) == set(defaults)
    assert _parameters.train_options(Regressor(), []).values_by_name() == defaults


@pytest.mark.parametrize("estimator", [Classifier, Ranker, Regressor])
def test_every_parameter_is_in_the_docstring(estimator):
    headings = re.findall(r"^\w+(?:, \w+)*$", inspect.getdoc(estimator), re.MULTILINE)
    assert set(estimator().get_params()) <= set(", ".join(headings).split(", "))


def test_options_reach_the_library():
    estimator = Regressor(
        max_leaves=np.int64(5),
        min_rows_by_hessian=np.True_,
        learning_rate=1 / 3,
        increasing="b",
        interactions=[("a", 2), ["b"]],
    )
    values = _parameters.train_options(estimator, ["a", "b", "c"]).values_by_name()
    assert values == _core.TrainOptions().values_by_name() | {
        "tree.max_leaves": 5,
        "tree.min_rows_by_hessian": True,
        "learning_rate": 1 / 3,
        "constraints.increasing": [1],
        "constraints.interactions": [[0, 2], [1]],
    }


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Regressor(max_leaves=1), "option max_leaves must be"),
        (Regressor(sampling_rows=2), "option sampling_rows must be"),
        (Regressor(rounds=2.5), "option rounds cannot be"),
        (Regressor(growth="wide"), "option growth cannot be"),
        (Regressor(max_bins="many"), "option max_bins cannot be 'many'"),
        (Regressor(increasing=["age"]), "option increasing holds 'age'"),
        (Regressor(increasing=["town"]), "option increasing names .*town.*categorical"),
        (Regressor(categorical=[8]), "option categorical holds 8"),
        (Regressor(metrics="best"), "option metrics holds 'best'"),
        (Regressor(decay="slow"), "option decay cannot be"),
        (Regressor(schedule=0.5), "option schedule must be a function"),
        (Regressor(quantile=[0.9, 0.1]), r"rising levels: give \[0.1, 0.9\]"),
        (Regressor(auto=True, l2=1), "l2 cannot be set with auto"),
        (Regressor(loss="softmax"), "`loss`.*softmax.* does not suit"),
        (Regressor(loss="l1", huber_delta=2), "`huber_delta` is for `loss` huber, not l1"),
        (Regressor(loss="cox"), "survival_labels"),
        (Regressor(interval=0.9, quantile=0.5), "not both"),
        (Regressor(interval=90), "level"),
        (Classifier(loss="l2"), "classes take binary, softmax"),
        (Classifier(loss="binary"), "3 distinct labels, but the binary loss takes 2"),
        (Classifier(class_weight={"5": 2}), "class_weight holds '5'"),
        (Classifier(class_weight={5: -1}), "option class_weight must be"),
    ],
)
def test_a_bad_option_is_named(estimator, message, frame, features):
    with pytest.raises(ValueError, match=message):
        estimator.fit(features, frame.grade)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [0, 1]}, "y has 2 rows, but X has 400"),
        ({"y": ["a", "b", None, "a"] * 100}, "row 2.*missing"),
        ({"y": np.array(["a", 1] * 200, dtype=object)}, "no order"),
        ({"sample_weight": []}, "sample_weight has 0 rows"),
        ({"sample_weight": [-1] * 400}, "row 0.*weight"),
        ({"eval_set": [np.ones((2, 4)), [0, 1]]}, "eval_set must be"),
        ({"eval_set": (np.ones((2, 4)), [0, 2])}, '"2" is not a class'),
        ({"eval_set": (np.ones((2, 3)), [0, 1])}, "X has 3 features"),
    ],
)
def test_bad_rows_are_named(arguments, message, arrays):
    with pytest.raises(ValueError, match=message):
        Classifier().fit(arrays[0], **{"y": [0, 1] * 200} | arguments)


def test_the_librarys_warnings_are_pythons(arrays):
    with pytest.warns(SpinneyWarning, match="`min_rows`"):
        Regressor(min_rows=300).fit(*arrays)


def test_early_stopping_follows_the_first_set(frame, features):
    early, late = frame[:400], frame[400:]
    fitted = Classifier(rounds=500, learning_rate=0.5, patience=5, metrics=["log-loss", "auc"])
    fitted.fit(
        features[:400],
        early.answer,
        eval_set=[Rows(late, late.answer, sample_weight=late.whole), (early, early.answer)],
    )
    losses, training_auc = fitted.history_[0]["log-loss"], fitted.history_[1]["auc"]
    assert fitted.model_.rounds == fitted.best_rounds_ == losses.argmin() + 1 == len(losses) - 5
    assert training_auc[-1] > 0.99
    chances = fitted.predict_proba(late)[np.arange(200), (late.answer == "yes").astype(int)]
    assert losses.min() == pytest.approx(np.average(-np.log(chances), weights=late.whole))


def test_an_interval_holds_new_labels():
    random = np.random.default_rng(4)
    X = random.random((6000, 1))
    y = X[:, 0] * (5 + random.normal(size=6000))
    fitted = Regressor(interval=0.8, rounds=30, max_leaves=8).fit(X[:3000], y[:3000])
    lower, upper = fitted.predict_interval(X[3000:]).T
    assert 0.77 < np.mean((lower <= y[3000:]) & (y[3000:] <= upper)) < 0.85
    assert fitted.score(X[3000:], y[3000:]) > 0.8
    assert fitted.model_.output_names == ["prediction", "lower", "upper"]
    with pytest.raises(ValueError, match="no interval"):
        Regressor(rounds=1).fit(X, y).predict_interval(X)


def test_offsets(arrays):
    X, _ = arrays
    exposure = np.linspace(1, 50, 400)
    counts = exposure * np.where(X[:, 0] > 0, 3, 1)
    fitted = Regressor(loss="poisson", max_bins=500, min_rows_per_bin=1, learning_rate=0.3)
    fitted.fit(X, counts, offsets=np.log(exposure))
    np.testing.assert_allclose(fitted.predict(X, np.log(exposure)), counts, rtol=0.01)
    with pytest.raises(ValueError, match="offsets"):
        fitted.predict(X)
    np.testing.assert_allclose(fitted.predict(X, 0), counts / exposure, rtol=0.01)
    with pytest.raises(ValueError, match="400 rows but 1 offsets"):
        fitted.predict(X, [1.0])


def test_each_target_has_its_own_trees(arrays):
    X, y = arrays
    both = Regressor(rounds=5).fit(X, np.column_stack([y, X[:, 2]])).predict(X)
    np.testing.assert_allclose(both[:, 1], Regressor(rounds=5).fit(X, X[:, 2]).predict(X))


def test_one_against_all_gives_probabilities(frame, features):
    fitted = Classifier(loss="one-against-all", rounds=20).fit(features, frame.grade)
    np.testing.assert_allclose(fitted.predict_proba(features).sum(axis=1), 1)
    assert fitted.score(features, frame.grade) > 0.8


def test_rounds_are_added_to_a_model(frame, features):
    start = Classifier(rounds=3).fit(features, frame.answer).model_
    continued = Classifier(rounds=4).fit(frame.iloc[:, ::-1], frame.answer, start_from=start)
    whole = Classifier(rounds=7).fit(features, frame.answer)
    assert continued.model_.to_bytes() == whole.model_.to_bytes()


def test_a_schedule_scales_the_rate(arrays):
    scheduled = Regressor(rounds=5, schedule=lambda _: 0.5).fit(*arrays)
    halved = Regressor(rounds=5, learning_rate=0.05).fit(*arrays)
    np.testing.assert_array_equal(scheduled.predict(arrays[0]), halved.predict(arrays[0]))
    with pytest.raises(ZeroDivisionError):
        Regressor(schedule=lambda done: 1 / done).fit(*arrays)


@pytest.mark.parametrize("labels", [["a", "bb", "c", "d"], [-3, 2, 10, 11], [False, True]])
def test_a_continued_model_keeps_its_classes(labels):
    X = np.arange(600)[:, np.newaxis] % len(labels)
    y = np.array(labels)[X[:, 0]]
    start = Classifier(rounds=10).fit(X, y).model_
    for kept in (X[:, 0] != 1, X[:, 0] == 0):
        continued = Classifier(rounds=1, min_rows=1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SpinneyWarning)  # one class leaves nothing to split
            continued.fit(X[kept], y[kept].tolist(), start_from=start)
        np.testing.assert_array_equal(continued.classes_, np.array(labels), strict=True)
        assert continued.predict_proba(X).shape == (600, len(labels))
        assert continued.score(X, y) == 1
    with pytest.raises(ValueError, match="77"):
        Classifier().fit(X, [77] * 600, start_from=start)


def test_a_continued_model_keeps_its_columns():
    X = pd.DataFrame({"a": np.arange(600) % 2, "b": np.arange(600) // 2 % 3})
    start = Regressor(rounds=50).fit(X, 10 * X.a).model_
    continued = Regressor(rounds=5).fit(X.assign(c=1)[[*"cba"]], 10 * X.a, start_from=start)
    assert list(continued.feature_names_in_) == ["a", "b"] and continued.n_features_in_ == 2
    np.testing.assert_allclose(continued.feature_importances_, [1, 0], atol=1e-6)


@pytest.mark.filterwarnings("ignore:`l2` is")
def test_an_option_that_equals_its_default_is_used_as_given():
    X, weights = np.arange(1000)[:, np.newaxis] % 2, np.full(1000, 0.001)
    unset, one, near = (
        Classifier(l2=l2).fit(X, X[:, 0], weights).predict_proba([[1]])[0, 1]
        for l2 in (None, 1, 1.0001)
    )
    assert unset > 0.99 and one == pytest.approx(0.805, abs=1e-3) == near


@pytest.mark.parametrize("estimator", [Classifier(rounds=1), Regressor(rounds=1)])
@pytest.mark.parametrize("name", ["y", "sample_weight", "offsets"])
def test_a_masked_value_is_never_used(estimator, name, arrays):
    X, y = arrays[0], np.arange(400) % 2
    masked = {"y": y} | {name: np.ma.array(y + 1, mask=np.arange(400) == 7)}
    with pytest.raises(ValueError, match="mask"):
        estimator.fit(X, **masked)
    with pytest.raises(ValueError, match="mask"):
        estimator.fit(X, y, eval_set=Rows(X, **masked))
    with pytest.raises(ValueError, match="mask"):
        estimator.fit(X, y).score(X, **masked)


def test_an_event_and_a_time_are_not_taken_for_bounds():
    X = np.arange(400)[:, np.newaxis] % 2
    times, events = 10.0 + 90 * X[:, 0] + np.arange(400) % 7, np.arange(400) % 10 < 8
    expected = Regressor(loss="aft").fit(X, survival_labels(times, events)).predict(X)
    records = np.rec.fromarrays([events, times], names="event,time")
    fitted = Regressor(loss="aft").fit(X, records)
    np.testing.assert_array_equal(fitted.predict(X), expected)
    assert fitted.score(X, records) > 0.7
    for columns in ([events, times], [times, events]):
        with pytest.raises(ValueError, match="survival_labels"):
            Regressor(loss="aft").fit(X, np.column_stack(columns))


def test_held_out_labels_stay_out_of_the_derived_columns():
    random = np.random.default_rng(6)
    X, noise = random.integers(0, 150, (600, 1)), random.normal(size=600)
    options = {"categorical": [0], "derived_columns": True, "learning_rate": 0.3}
    fitted = Regressor(patience=5, held_out=0.3, **options).fit(X, noise)
    assert fitted.history_[0]["rmse"].min() > 0.9 and fitted.best_rounds_ < 10


def test_zero_threads_mean_the_same_everywhere(arrays, monkeypatch):
    fitted, asked = Regressor(rounds=1).fit(*arrays), []
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(
        _core.Model, "predict", lambda *own: asked.append(own[-1]) or np.ones((1, 1))
    )
    for predictor in (fitted, fitted.model_):
        predictor.predict(arrays[0])
    assert asked == [3, 3]
