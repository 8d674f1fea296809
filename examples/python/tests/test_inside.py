"""The trees, importances, audit and plots of any model."""

import lightgbm
import matplotlib
import numpy as np
import pytest
import shap
import xgboost
from matplotlib import pyplot
from sklearn.metrics import log_loss, mean_squared_error

import spinney
from spinney import Classifier, Model, Regressor

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


@pytest.fixture(params=["own", "vector", "blend", "lightgbm", "xgboost"])
def model(request, arrays, tmp_path):
    X, y = arrays[0], np.digitize(arrays[1], [0.5, 2])
    if request.param == "lightgbm":
        peer = lightgbm.LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1).fit(X, y).booster_
    elif request.param == "xgboost":
        peer = xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(X, y)
    elif request.param == "blend":
        return Regressor(auto=True, effort=1).fit(X[:60], arrays[1][:60]).model_.first_rounds(5)
    else:
        return Classifier(rounds=2, vector_leaves=request.param == "vector").fit(X, y).model_
    peer.save_model(tmp_path / "model.json")
    return Model.load(tmp_path / "model.json")


def test_the_frame_of_trees_explains_the_scores_and_the_importances(model, arrays):
    X, nodes = arrays[0][:5], model.trees_frame()
    values = {(row.tree, row.leaf): row for row in nodes.dropna(subset="leaf").itertuples()}
    scores = np.zeros((5, model.outputs))
    for (row, tree), leaf in np.ndenumerate(model.predict_leaves(X)):
        node = values[tree, leaf]
        scores[row, node.output : node.output + np.size(node.value)] += node.value
    np.testing.assert_allclose(scores.squeeze(), model.predict(X, raw=True), atol=1e-9)
    gains = model.importances()
    assert list(gains) == ["f0", "f1", "f2", "f3"]
    assert sum(gains.values()) == pytest.approx(nodes.gain.sum())
    assert sum(model.importances("splits").values()) == pytest.approx(nodes.feature.count())
    assert spinney.plot_tree(model).texts


def test_a_row_can_be_walked_through_the_frame(frame, features):
    X = features[["real", "town"]]
    model = Regressor(rounds=1, categorical_min_group_rows=5).fit(X, frame.amount).model_
    nodes = model.trees_frame()
    assert nodes.categories.count() and nodes.threshold.count()
    for (_, row), leaf in zip(X[:60].iterrows(), model.predict_leaves(X[:60])[:, 0], strict=True):
        node = nodes.iloc[0]
        while node.notna().left:
            if row.isna()[node.feature]:
                is_left = node.missing_left
            else:
                is_left = (
                    row.town in node.categories
                    if node.feature == "town"
                    else row.real <= node.threshold
                )
            child = nodes.iloc[node.left if is_left else node.right]
            assert (child.parent, child.depth) == (node.node, node.depth + 1)
            node = child
        assert node.leaf == leaf


def test_leaves_and_importances_are_lightgbms(arrays, tmp_path):
    peer = lightgbm.LGBMRegressor(n_estimators=3, n_jobs=1, verbose=-1).fit(*arrays).booster_
    peer.save_model(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    np.testing.assert_array_equal(
        model.predict_leaves(arrays[0]), peer.predict(arrays[0], pred_leaf=True)
    )
    for ours, theirs in [("gain", "gain"), ("splits", "split")]:
        assert [*model.importances(ours).values()] == pytest.approx(
            peer.feature_importance(theirs), 1e-5
        )
    with pytest.raises(ValueError, match="kind must be gain"):
        model.importances("best")


def test_the_audit_sums_to_the_fall_in_loss(frame, features):
    model = Classifier(rounds=3).fit(features[:400], frame.answer[:400]).model_
    new = frame[400:]
    audit = model.audit(new, new.answer)

    def loss(rounds):
        chances = model.first_rounds(rounds).predict(new)
        return -np.log(np.where(new.answer == "yes", chances, 1 - chances)).sum()

    assert audit.fall_together.sum() == pytest.approx(loss(0) - loss(3))
    causes = audit.iloc[:, -7:].sum(axis=1)
    np.testing.assert_allclose(audit.gain - causes, audit.fall_together, atol=1e-9)
    by_feature = audit.groupby("feature").gain.sum().to_dict()
    assert by_feature == pytest.approx({k: v for k, v in model.importances().items() if v})


def test_refit_keeps_the_splits_and_learns_new_leaves(frame, features):
    model = Classifier(rounds=20).fit(features, frame.answer).model_
    swapped = frame.answer.map({"yes": "no", "no": "yes"})
    refitted = model.refit(features, swapped)
    np.testing.assert_array_equal(refitted.predict_leaves(features), model.predict_leaves(features))
    np.testing.assert_allclose(refitted.predict(features), 1 - model.predict(features), atol=1e-5)


def test_any_model_can_be_refitted(model, arrays):
    X, y = arrays[0], arrays[1] if model.outputs == 1 else np.digitize(-arrays[1], [-2, -0.5])
    refitted = model.refit(X, y)
    np.testing.assert_array_equal(refitted.predict_leaves(X), model.predict_leaves(X))
    error = mean_squared_error if model.outputs == 1 else log_loss
    assert error(y, refitted.predict(X)) < error(y, model.predict(X))


def test_the_shap_package_plots_an_explanation(frame, features):
    model = Classifier(rounds=3).fit(features, frame.grade).model_
    explanation = model.explain(features[:30])
    assert explanation.shape == (30, 8, 3) and list(explanation.output_names) == ["0", "5", "10"]
    np.testing.assert_allclose(
        explanation.values.sum(axis=1) + explanation.base_values,
        model.predict(features[:30], raw=True),
    )
    shap.plots.beeswarm(explanation[:, :, 1], show=False)
    shap.plots.waterfall(explanation[0, :, 1], show=False)

    explanation = Regressor(rounds=3).fit(features, frame.amount).model_.explain(features[:30])
    towns = features.town[:30]
    assert list(explanation.display_data[towns.notna(), 3]) == list(towns.dropna())
    shap.plots.bar(explanation, show=False)
    shap.plots.scatter(explanation[:, "real"], show=False)


def test_the_plots_show_the_models_numbers_and_keep_names_as_text(frame, features):
    X = features[["real", "whole"]].rename(columns={"real": r"$\nonsense$"})
    fitted = Regressor(rounds=4, max_leaves=3).fit(X, frame.amount, eval_set=[(X, frame.amount)])
    axes = spinney.plot_importance(fitted)
    bars = {
        t.get_text(): bar.get_width()
        for t, bar in zip(axes.get_yticklabels(), axes.patches, strict=True)
    }
    assert bars == fitted.model_.importances()
    axes.figure.canvas.draw()

    axes = spinney.plot_tree(fitted, tree_index=1)
    questions = fitted.model_.trees_frame().query("tree == 1").question.dropna()
    assert set(questions) <= {" ".join(text.get_text().split("\n")[:-1]) for text in axes.texts}
    axes.figure.canvas.draw()

    np.testing.assert_array_equal(
        spinney.plot_metric(fitted).lines[0].get_ydata(), fitted.history_[0]["rmse"]
    )
    found = spinney.cv(fitted, X, frame.amount, cv=2)
    np.testing.assert_array_equal(
        spinney.plot_metric(found).lines[0].get_ydata(), found.history["rmse"]
    )
    with pytest.raises(ValueError, match="no tree 4"):
        spinney.plot_tree(fitted, tree_index=4)


def test_refit_takes_the_survival_records_that_fit_does(frame, features):
    y = np.rec.fromarrays([frame.whole % 3 > 0, frame.amount], names="seen,time")
    model = Regressor(loss="cox", rounds=3).fit(features, y).model_
    bounds = spinney.survival_labels(y.time, y.seen)
    assert model.refit(features, y).to_bytes() == model.refit(features, bounds).to_bytes()


def test_one_offset_serves_all_the_rows_as_in_predict(frame, features):
    model = Regressor(rounds=3).fit(features, frame.amount, offsets=frame.whole).model_
    one, each = (model.refit(features, frame.amount, offsets=own) for own in (0, 0 * frame.whole))
    assert one.to_bytes() == each.to_bytes()
