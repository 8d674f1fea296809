"""Scripts that were written for LightGBM's and XGBoost's estimators."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.metrics import log_loss, mean_absolute_error, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_score

import spinney
from spinney import Classifier, Ranker, Regressor


def bytes_of(estimator, X, y, **arguments):
    return estimator.fit(X, y, **arguments).model_.to_bytes()


@pytest.mark.parametrize(
    ("usual", "own"),
    [
        ({"num_leaves": 5, "max_depth": -1, "n_jobs": -1}, {"max_leaves": 5}),
        ({"min_child_samples": 60, "max_bin": 9}, {"min_rows": 60, "max_bins": 9}),
        ({"min_child_weight": 50.0, "gamma": 3}, {"min_hessian": 50.0, "min_gain": 3}),
        ({"reg_lambda": 7, "reg_alpha": 2, "max_delta_step": 1}, {"l2": 7, "l1": 2, "max_step": 1}),
        (
            {"subsample": 0.5, "subsample_freq": 1, "seed": 4},
            {"sampling_rows": 0.5, "sampling_method": "uniform", "random_state": 4},
        ),
        ({"subsample": 0.5, "subsample_freq": 0}, {}),
        ({"subsample": 0.5, "sampling_method": "gradient_based"}, {"sampling_rows": 0.5}),
        (
            {"colsample_bytree": 0.8, "colsample_bynode": 0.5},
            {"features_per_tree": 0.8, "features_per_node": 0.5},
        ),
        ({"grow_policy": "depthwise", "num_leaves": 4}, {"growth": "depth_wise", "max_leaves": 4}),
        ({"monotone_constraints": [-1, 1, 0, 0]}, {"decreasing": [0], "increasing": [1]}),
        ({"monotone_constraints": "(-1,)"}, {"decreasing": [0]}),
        ({"interaction_constraints": "[[0], [1, 2]]"}, {"interactions": [[0], [1, 2]]}),
        ({"objective": "regression_l1"}, {"loss": "l1"}),
        ({"objective": "quantile"}, {"quantile": 0.9}),
        ({"objective": "huber", "alpha": 2.0}, {"huber_delta": 2.0}),
        (
            {"objective": "reg:quantileerror", "quantile_alpha": [0.2, 0.7]},
            {"quantile": [0.2, 0.7]},
        ),
        (
            {
                "boosting_type": "gbdt",
                "tree_method": "hist",
                "device": "cpu",
                "missing": np.nan,
                "verbose": -1,
            },
            {},
        ),
    ],
)
def test_a_usual_name_gives_the_same_model(usual, own, arrays):
    estimator = Regressor(n_estimators=4, **usual)
    assert bytes_of(clone(estimator), *arrays) == bytes_of(Regressor(rounds=4, **own), *arrays)
    assert usual.items() <= estimator.fit(*arrays).get_params().items()


@pytest.mark.parametrize(
    "shared",
    [
        {"num_leaves": 6, "reg_lambda": 30, "reg_alpha": 5, "min_child_samples": 35},
        {"max_depth": 3, "reg_lambda": 0, "min_split_gain": 8, "min_child_weight": 40},
    ],
)
def test_the_names_mean_what_they_do_in_lightgbm(shared, arrays):
    X, y = (arrays[0].clip(-2, 2) * 2).round(), arrays[1]  # few values, so that the bins agree
    theirs = lightgbm.LGBMRegressor(n_estimators=10, n_jobs=1, verbose=-1, **shared).fit(X, y)
    ours = Regressor(n_estimators=10, **shared).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)


def test_the_names_mean_what_they_do_in_xgboost(arrays):
    X, y = (arrays[0].clip(-2, 2) * 2).round(), arrays[1]
    shared = {"max_depth": 3, "learning_rate": 0.3, "gamma": 4, "min_child_weight": 25}
    theirs = xgboost.XGBRegressor(n_estimators=5, n_jobs=1, **shared).fit(X, y)
    ours = Regressor(n_estimators=5, **shared).fit(X, y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Regressor(rounds=100, n_estimators=100), "give n_estimators or rounds, not both"),
        (Regressor(reg_lambda=1, lambda_l2=1), "give lambda_l2 or reg_lambda, not both"),
        (Regressor(objective="l1", loss="l1"), "give objective or loss"),
        (Regressor(num_leaves=1), "option num_leaves must be"),
        (Regressor(auto=True, n_estimators=100), "option n_estimators cannot be set with auto"),
        (Regressor(boosting_type="dart"), "no equal of boosting_type='dart'; the nearest"),
        (Regressor(subsample=0.5, subsample_freq=5), "subsample_freq=5.*give 1"),
        (Regressor(callbacks=[lightgbm.log_evaluation()]), "spinney.log_evaluation"),
        (Classifier(num_class=3), "num_class is 3, but y has 2"),
        (Classifier(scale_pos_weight=2, class_weight="balanced"), "not both"),
        (Ranker(objective="rank:pairwise"), 'the nearest is "lambdamart"'),
        (Ranker(objective="regression"), "a Ranker takes lambdamart"),
        (Regressor(missing=-999), "missing_marks"),
    ],
)
def test_what_has_no_meaning_is_refused(estimator, message, arrays):
    queries = {"group": [400]} if isinstance(estimator, Ranker) else {}
    with pytest.raises(ValueError, match=message):
        estimator.fit(arrays[0], [0, 1] * 200, **queries)


def test_an_unknown_name_is_refused_with_the_nearest(arrays):
    with pytest.raises(TypeError, match="colsample_bylevel; the nearest thing is colsample_bynode"):
        Classifier(colsample_bylevel=0.5)
    with pytest.raises(ValueError, match="n_estimator; the nearest thing is n_estimators"):
        Regressor().set_params(n_estimator=5)
    with pytest.raises(TypeError, match="eval_sets; the nearest thing is eval_set"):
        Regressor().fit(*arrays, eval_sets=[arrays])
    with pytest.raises(TypeError, match="start_iteration"):
        Regressor(rounds=2).fit(*arrays).predict(arrays[0], start_iteration=1)


def test_alpha_is_no_penalty(arrays):
    with pytest.warns(spinney.SpinneyWarning, match="reg_alpha"):
        assert bytes_of(Regressor(rounds=2, alpha=9), *arrays) == bytes_of(
            Regressor(rounds=2), *arrays
        )


def test_a_regression_script_for_lightgbm(arrays):
    table = pd.DataFrame(np.column_stack([arrays[1], arrays[0]]))  # as from a file with no header
    X, y = table.drop(0, axis=1), table[0]
    fitted = Regressor(num_leaves=8, learning_rate=0.5, n_estimators=200, importance_type="split")
    fitted.fit(
        X[:300],
        y[:300],
        eval_set=[(X[300:], y[300:])],
        eval_metric="l1",
        callbacks=[spinney.early_stopping(5)],
    )
    errors = fitted.evals_result_["valid_0"]["l1"]
    assert fitted.best_iteration_ == np.argmin(errors) + 1 == len(errors) - 5
    predictions = fitted.predict(X[300:], num_iteration=fitted.best_iteration_)
    assert mean_absolute_error(y[300:], predictions) == pytest.approx(min(errors))
    assert fitted.best_score_ == {"valid_0": {"l1": min(errors)}}
    early = fitted.predict(X[300:], num_iteration=2)
    assert mean_absolute_error(y[300:], early) == pytest.approx(errors[1])
    assert fitted.feature_importances_.sum() == 7 * fitted.best_iteration_
    assert fitted.predict(X, pred_leaf=True).shape == (400, fitted.n_estimators_)
    np.testing.assert_allclose(fitted.predict(X, pred_contrib=True).sum(axis=1), fitted.predict(X))

    search = GridSearchCV(Regressor(num_leaves=8), {"n_estimators": [1, 20]}, cv=2).fit(X, y)
    assert pickle.loads(pickle.dumps(search)).best_estimator_.model_.rounds == 20


def test_lightgbms_default_curves_keep_their_names(arrays):
    X, y = arrays
    fitted = Regressor(n_estimators=3).fit(X, y, eval_set=[(X, y), (X[:50], y[:50])])
    assert list(fitted.evals_result_) == ["training", "valid_1"]
    assert fitted.best_score_["training"]["l2"] == pytest.approx(
        np.mean((fitted.predict(X) - y) ** 2)
    )
    fitted = Classifier(n_estimators=3).fit(X, y > 1, eval_X=X, eval_y=y > 1, eval_names=["all"])
    assert list(fitted.evals_result_["all"]) == ["binary_logloss"]
    assert list(fitted.evals_result()["validation_0"]) == ["logloss"]


def test_a_classification_script_for_xgboost(arrays, tmp_path):
    X, y = arrays[0], (arrays[1] > 1).astype(int)
    X_train, y_train, X_test, y_test = X[:300], y[:300], X[300:], y[300:]
    fitted = Classifier(
        objective="binary:logistic",
        learning_rate=0.5,
        tree_method="hist",
        early_stopping_rounds=4,
        eval_metric=["auc", "error", "logloss"],
    )
    fitted.fit(X_train, y_train, eval_set=[(X_train, y_train), (X_test, y_test)], verbose=False)
    curves = fitted.evals_result()["validation_1"]  # stopping follows the last of the last
    assert fitted.best_iteration == np.argmin(curves["logloss"]) == len(curves["logloss"]) - 5
    chances = fitted.predict_proba(X_test)[:, 1]
    assert fitted.best_score == pytest.approx(log_loss(y_test, chances))
    assert curves["auc"][-5] == pytest.approx(roc_auc_score(y_test, chances))
    assert curves["error"][-5] == pytest.approx(1 - fitted.score(X_test, y_test))
    first = fitted.predict_proba(X_test, iteration_range=(0, 1))
    assert curves["logloss"][0] == pytest.approx(log_loss(y_test, first))
    margins = fitted.predict(X_test, output_margin=True)
    np.testing.assert_array_equal(margins, fitted.decision_function(X_test))
    assert fitted.apply(X_test).shape == (100, fitted.get_booster().rounds)

    fitted.save_model(tmp_path / "model.json")
    loaded = Classifier()
    loaded.load_model(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict(X_test), fitted.predict(X_test), strict=True)
    assert Classifier(n_estimators=1, eval_metric="logloss").fit(X, y).n_classes_ == 2


def test_the_usual_arguments_of_fit(arrays):
    X, y = np.abs(arrays[0] * 2).round(), arrays[1] > 1
    start, shifts = Classifier(rounds=2, categorical=[1]).fit(X, y), X[:, 3] / 9
    usual = {"init_model": start, "init_score": shifts, "categorical_feature": [1]}
    own = {"start_from": start.model_, "offsets": shifts}
    assert bytes_of(Classifier(rounds=2, scale_pos_weight=3), X, y, **usual) == bytes_of(
        Classifier(rounds=2, class_weight={True: 3}, categorical=[1]), X, y, **own
    )
    fitted = Classifier(rounds=2).fit(
        X, y, feature_name=[*"abcd"], eval_set=[(X, y)], eval_sample_weight=[X[:, 0]]
    )
    assert fitted.feature_name_ == fitted.model_.feature_names == [*"abcd"]
    loss = log_loss(y, fitted.predict_proba(X), sample_weight=X[:, 0])
    assert fitted.history_[0]["log-loss"][-1] == pytest.approx(loss)


def test_ranking_scripts(arrays):
    X, y, qid = arrays[0], np.digitize(arrays[1], [0.5, 2]), np.arange(400) // 20
    lightgbms = Ranker(n_estimators=10, lambdarank_truncation_level=8).fit(
        X[:300],
        y[:300],
        group=[20] * 15,
        eval_set=[(X[300:], y[300:])],
        eval_group=[[20] * 5],
        eval_at=[1, 3],
    )
    xgboosts = Ranker(
        n_estimators=10,
        objective="rank:ndcg",
        lambdarank_pair_method="topk",
        lambdarank_num_pair_per_sample=8,
        eval_metric=["ndcg@1", "ndcg@3"],
    )
    xgboosts.fit(
        X[:300], y[:300], qid=qid[:300], eval_set=[(X[300:], y[300:])], eval_qid=[qid[300:]]
    )
    assert xgboosts.evals_result()["validation_0"] == lightgbms.evals_result_["valid_0"]
    assert lightgbms.best_score_["valid_0"]["ndcg@3"] > 0.8

    table = pd.DataFrame(X, columns=[*"abcd"]).assign(qid=qid)
    scores = cross_val_score(xgboosts, table, y, cv=StratifiedGroupKFold(2), groups=qid)
    assert (scores > 0.8).all()
    assert xgboosts.fit(table, y).model_.feature_names == [*"abcd"]
