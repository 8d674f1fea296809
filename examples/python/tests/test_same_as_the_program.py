"""From the same table, the package and the program write the same file."""

import io

import numpy as np
import pandas as pd
import pytest

from spinney import Classifier, Model, Regressor, survival_labels


@pytest.fixture
def train(run, tmp_path):
    """The bytes of the program's model of a frame."""

    def train_on(table, *flags):
        table.to_csv(tmp_path / "table.csv", index=False)
        run("spinney", "train", tmp_path / "table.csv", "--out", tmp_path / "model", *flags)
        return (tmp_path / "model").read_bytes()

    return train_on


@pytest.mark.parametrize(
    ("estimator", "label", "flags"),
    [
        (Regressor(), "amount", ""),
        (Classifier(), "answer", ""),
        (Classifier(rounds=8), "grade", "--loss softmax --rounds 8"),
        (Classifier(rounds=8, fast=True), "grade", "--loss softmax --rounds 8 --fast"),
        (
            Classifier(rounds=8, class_weight={"yes": 3}, decay=0.9, max_bins=16),
            "answer",
            "--rounds 8 --class-weight yes=3 --decay 0.9 --bins 16",
        ),
        (Regressor(rounds=8, interval=0.8), "amount", "--rounds 8 --interval 0.8"),
        (Regressor(rounds=8, quantile=[0.9, 0.1]), "amount", "--rounds 8 --quantile 0.1,0.9"),
        (Regressor(rounds=8, tweedie_power=1.2), "amount", "--rounds 8 --tweedie-power 1.2"),
        (
            Regressor(rounds=8, sampling_rows=0.5, sampling_method="uniform", random_state=7),
            "amount",
            "--rounds 8 --bagging 0.5 --seed 7",
        ),
        (
            Regressor(rounds=8, decreasing=["whole"], categorical=["nullable"], missing_marks=[7]),
            "amount",
            "--rounds 8 --decreasing whole --categorical nullable --missing 7",
        ),
    ],
)
def test_a_frame_gives_the_programs_file(estimator, label, flags, frame, features, train):
    expected = train(features.join(frame[label]), "--label", label, *flags.split())
    assert estimator.fit(features, frame[label]).model_.to_bytes() == expected


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"auto": True, "effort": 1, "random_state": 3}, "--auto --effort 1 --seed 3"),
        ({"derived_columns": True, "rounds": 8}, "--derived-columns --rounds 8"),
    ],
)
def test_auto_and_derived_columns(options, flags, frame, features, train):
    X, y = features[:150], frame.answer[:150]
    expected = train(X.join(y), "--label", "answer", *flags.split())
    assert Classifier(**options).fit(X, y).model_.to_bytes() == expected


def test_weights_and_ordered_categories(frame, features, train):
    order = ["green", "red", "blue"]
    X = features.assign(colour=features.colour.cat.set_categories(order, ordered=True))
    weights = (frame.whole + 1).rename("weight")
    flags = "--label amount --rounds 8 --weight weight --order colour=green,red,blue"
    model = Regressor(rounds=8).fit(X, frame.amount, weights).model_
    assert model.to_bytes() == train(X.join(frame.amount).join(weights), *flags.split())


def test_a_shipped_file_as_pandas_reads_it(root, run, tmp_path):
    path = root / "examples/data/iris_train.csv"
    table = pd.read_csv(path, float_precision="round_trip")
    label = table.columns[-1]
    run("spinney", "train", path, "--label", label, "--out", tmp_path / "model")
    model = Classifier().fit(table.drop(columns=label), table[label]).model_
    assert model.to_bytes() == (tmp_path / "model").read_bytes()


def test_survival(frame, features, train):
    flags = "--label amount --event seen --loss aft --aft-scale 0.5 --rounds 8"
    seen = (frame.whole % 3 > 0).astype(int).rename("seen")
    expected = Model.from_bytes(train(features.join(frame.amount).join(seen), *flags.split()))
    fitted = Regressor(aft_scale=0.5, rounds=8).fit(features, survival_labels(frame.amount, seen))
    np.testing.assert_array_equal(fitted.predict(features), expected.predict(features))


def test_ranking(frame, features, train):
    flags = "--label grade --group query --rounds 8"
    table = features.assign(grade=frame.grade, query=np.arange(600) // 20)
    expected = Model.from_bytes(train(table, *flags.split()))
    fitted = Regressor(loss="lambdamart", rounds=8)
    fitted.fit(features, frame.grade, group_sizes=[20] * 30)
    np.testing.assert_array_equal(fitted.predict(features), expected.predict(features))


def test_the_program_and_the_service_load_the_model(frame, features, run, tmp_path):
    model = Classifier(rounds=8).fit(features, frame.answer).model_
    model.save(tmp_path / "model")
    features.to_csv(tmp_path / "rows.csv", index=False)
    for command, own in [("predict", model.predict), ("shap", model.shap_values)]:
        text = run("spinney", command, tmp_path / "model", tmp_path / "rows.csv")
        printed = pd.read_csv(io.StringIO(text), float_precision="round_trip")
        np.testing.assert_array_equal(printed.to_numpy().squeeze(), own(features))
    assert "same as with no swap: yes" in run("serve", tmp_path / "model", tmp_path / "rows.csv", 2)
