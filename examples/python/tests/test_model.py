"""Loading, saving and explaining."""

import html
import pickle
import re

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import xgboost

from spinney import Classifier, Model, Regressor, SpinneyWarning


@pytest.fixture
def peer_features(features):
    """What LightGBM and XGBoost take as it is."""
    return features[["real", "whole", "colour"]].assign(town=features.town.astype("category"))


def test_a_lightgbm_model_takes_the_frame_it_was_trained_on(frame, peer_features, tmp_path):
    peer = lightgbm.LGBMClassifier(n_estimators=5, min_data_per_group=5, n_jobs=1, verbose=-1)
    peer.fit(peer_features, frame.grade).booster_.save_model(tmp_path / "model")
    model = pickle.loads(pickle.dumps(Model.load(tmp_path / "model")))
    np.testing.assert_allclose(model.predict(frame), peer.predict_proba(peer_features), atol=1e-12)
    expected = peer.predict(peer_features, pred_contrib=True).reshape(600, 3, 5)
    np.testing.assert_allclose(model.shap_values(frame), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
def test_an_xgboost_model(name, arrays, tmp_path):
    X, y = arrays[0].astype(np.float32), arrays[1]
    peer = xgboost.XGBRegressor(n_estimators=5, n_jobs=1).fit(X, y)
    peer.save_model(tmp_path / name)
    for model in Model.load(tmp_path / name), Model.from_bytes((tmp_path / name).read_bytes()):
        np.testing.assert_allclose(model.predict(X), peer.predict(X), atol=1e-5)  # it sums floats


def test_a_catboost_model(root):
    path = root / "tests/peers/catboost/rmse.json"
    stored = pd.read_csv(f"{path}.csv.gz", float_precision="round_trip")
    predictions = Model.load(path).predict(stored)
    np.testing.assert_allclose(predictions, stored.output0, rtol=0, atol=1e-12)


def test_onnxruntime_scores_a_saved_model(arrays, tmp_path):
    model = Regressor(rounds=5).fit(*arrays).model_
    model.save(tmp_path / "model", format="onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # with more, it sums the trees in another order
    session = onnxruntime.InferenceSession(tmp_path / "model", options)
    scores = session.run(None, {"features": arrays[0]})[0]
    np.testing.assert_array_equal(scores[:, 0], model.predict(arrays[0]))


def test_lightgbm_loads_a_saved_model(arrays, tmp_path):
    model = Regressor(rounds=5).fit(*arrays).model_
    model.save(tmp_path / "model", format="lightgbm")
    peer = lightgbm.Booster(model_file=tmp_path / "model")
    np.testing.assert_allclose(peer.predict(arrays[0]), model.predict(arrays[0]), atol=1e-12)


def test_a_model_is_written_as_the_programs_c_file(arrays, run, tmp_path):
    model = Regressor(rounds=2).fit(*arrays).model_
    model.save(tmp_path / "model")
    model.save(tmp_path / "ours.c", format="c", prefix="fares")
    flags = ["--to", "c", "--prefix", "fares", "--out", tmp_path / "its.c"]
    run("spinney", "convert", tmp_path / "model", *flags)
    assert "void fares_predict(" in (tmp_path / "ours.c").read_text()
    assert (tmp_path / "ours.c").read_bytes() == (tmp_path / "its.c").read_bytes()


def test_what_a_conversion_loses_is_told(frame, features, tmp_path):
    model = Regressor(rounds=5).fit(features, frame.amount).model_
    with pytest.warns(SpinneyWarning, match="moment"):
        model.save(tmp_path / "model", format="lightgbm")


def test_failures_of_files_are_pythons_errors(arrays, tmp_path):
    model = Regressor(rounds=2).fit(*arrays).model_
    with pytest.raises(FileNotFoundError):
        Model.load(tmp_path / "absent")
    with pytest.raises(OSError, match="absent"):
        model.save(tmp_path / "absent" / "model")
    with pytest.raises(ValueError, match="format must be .* not pmml"):
        model.save(tmp_path / "model", format="pmml")
    (tmp_path / "cut").write_bytes(model.to_bytes()[:-9])
    with pytest.raises(ValueError, match="cut"):
        Model.load(tmp_path / "cut")


def test_first_rounds(arrays):
    model = Regressor(rounds=5).fit(*arrays).model_.first_rounds(2)
    assert repr(model) == "Model(features=4, outputs=1, rounds=2)"
    assert model.to_bytes() == Regressor(rounds=2).fit(*arrays).model_.to_bytes()


@pytest.mark.parametrize(("label", "shape"), [("answer", (600, 9)), ("grade", (600, 3, 9))])
def test_shap_values_sum_to_the_raw_scores(label, shape, frame, features):
    fitted = Classifier(rounds=5).fit(features, frame[label])
    values = fitted.model_.shap_values(features)
    assert values.shape == shape
    np.testing.assert_allclose(values.sum(axis=-1), fitted.decision_function(features), atol=1e-12)


def test_the_report_is_the_programs_and_shows_itself(frame, features, run, tmp_path):
    model = Classifier(rounds=3).fit(features, frame.answer).model_
    rows = frame[:100]
    model.save(tmp_path / "model")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    run("spinney", "report", tmp_path / "model", tmp_path / "rows.csv", "--out", tmp_path / "its")

    report = model.report(rows, rows.answer, title="model on rows.csv")
    report.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "its").read_bytes()
    shown = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"]*)"[^<>]*></iframe>', report._repr_html_())
    assert html.unescape(shown[1]) == report.html
    assert len(model.report(rows).html) < len(report.html)
    with pytest.raises(ValueError, match='"perhaps" is not a class'):
        model.report(rows, ["perhaps"] * 100)
