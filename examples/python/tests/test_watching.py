"""The progress bar, callbacks, and `cv`."""

import sys

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

import spinney
from spinney import Classifier, Ranker, Regressor, _watching


def test_a_callback_sees_each_round_and_can_stop(arrays):
    X, y = arrays
    seen = []
    estimator = Regressor(rounds=9, metrics=["mae", "r2"], callbacks=[seen.append])
    estimator.fit(X, y, eval_set=[arrays, (X[:9], y[:9])], callbacks=[lambda now: now.done == 3])
    assert [(now.done, now.wanted) for now in seen] == [(1, 9), (2, 9), (3, 9)]
    assert estimator.model_.rounds == 3
    assert [now.metrics[1]["r2"] for now in seen] == estimator.history_[1]["r2"].tolist()


def test_the_metrics_can_be_logged(arrays, capsys):
    fitted = Regressor(rounds=5).fit(
        *arrays, eval_set=arrays, callbacks=[spinney.log_evaluation(4)]
    )
    assert capsys.readouterr().err == f"round 4: rmse {fitted.history_[0]['rmse'][3]:.6g}\n"


def test_a_bar_shows_if_asked_or_if_a_watched_fit_is_long(arrays, capsys, monkeypatch):
    def shown(**options):
        Regressor(rounds=3, **options).fit(*arrays, eval_set=arrays, keep_going=lambda _: True)
        return capsys.readouterr().err

    assert "3/3" in (bar := shown(verbose=True)) and "rmse" in bar
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(_watching, "_SECONDS_BEFORE_THE_BAR", np.inf)
    assert shown() == ""
    monkeypatch.setattr(_watching, "_SECONDS_BEFORE_THE_BAR", -1)
    assert "Training" in shown() and shown(verbose=-1) == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: False)
    assert shown() == ""


def test_cv_takes_a_splitter(frame, features):
    estimator = Classifier(n_estimators=300, learning_rate=0.5, patience=4)
    estimator.set_params(metrics=[roc_auc_score, "log-loss"])
    splitter = KFold(3, shuffle=True, random_state=1)
    found = spinney.cv(estimator, features, frame.answer, cv=splitter)
    assert not hasattr(estimator, "classes_")
    curve = found.history["roc_auc_score"]
    assert found.best_rounds == curve.argmax() + 1 == len(curve) - 4
    losses = []
    for model, (_, held_out) in zip(found.models, splitter.split(features), strict=True):
        chances = model.predict(features.iloc[held_out])
        np.testing.assert_allclose(found.out_of_fold[held_out], chances)
        losses.append(log_loss(frame.answer[held_out], chances))
    assert found.scores["log-loss"] == pytest.approx(np.mean(losses))
    assert found.deviation["log-loss"][found.best_rounds - 1] == pytest.approx(np.std(losses))


def test_cv_holds_out_what_the_folds_say():
    groups = np.arange(160) // 20
    X, y = groups[:, np.newaxis], groups % 2 * 10.0
    estimator = Regressor(rounds=30, categorical=[0], min_rows=5, categorical_min_group_rows=5)
    assert spinney.cv(estimator, X, y).scores["rmse"] < 2
    for folds in (4, GroupKFold(4)):
        assert spinney.cv(estimator, X, y, cv=folds, groups=groups.astype(str)).scores["rmse"] > 4
    held_out = spinney.cv(estimator, X, y, cv=TimeSeriesSplit(2)).out_of_fold
    assert np.isnan(held_out[0]) and not np.isnan(held_out[-1])
    with pytest.raises(ValueError, match="option auto cannot be set in cv"):
        spinney.cv(Regressor(auto=True), X, y)


@pytest.mark.parametrize("folds", [2, GroupKFold(2)])
def test_cv_of_scattered_queries_keeps_the_order_of_the_rows(folds, arrays):
    X, y, qid = arrays[0], np.digitize(arrays[1], [0.5, 2]), np.arange(400) % 20
    found = spinney.cv(Ranker(rounds=10, metrics="ndcg@5"), X, y, cv=folds, qid=qid)
    assert found.scores["ndcg@5"] > 0.8
    assert np.corrcoef(found.out_of_fold, y)[0, 1] > 0.5
