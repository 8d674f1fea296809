"""From the same table, the package and the program write the same file."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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
        (Regressor(rounds=8, quantile=[0.1, 0.9]), "amount", "--rounds 8 --quantile 0.1,0.9"),
        (Classifier(rounds=30, patience=3), "answer", "--rounds 30 --patience 3 --holdout 0.2"),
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
        (
            {"auto": True, "effort": 1, "max_bins": 8, "min_rows_per_bin": 5},
            "--auto --effort 1 --bins 8 --min-rows-per-bin 5",
        ),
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


# Each gives the cell of a whole number below 12, and the marks that such a column may have.
CELLS = [
    (lambda k: f"{k - 3}", ["", "?", "NA", " "]),
    (lambda k: f" {k / 8:e}", ["", "N/A", "null"]),
    (lambda k: ["False", "true", "FALSE", "True"][k % 4], ["", "?"]),
    (lambda k: ["ash", "oak ", "oak", "a,b", 'say "c"', "7", "日本"][k % 7], [""]),
    (lambda k: ["Malmö", "Malmo\u0308", "a text of over twelve bytes", "Oslo"][k % 4], ["?"]),
    (lambda k: ["ash", "oak", "elm"][k % 3], ["NA"]),
    (lambda k: f"2020-{k + 1:02}-15", ["", "NA"]),
    (lambda k: f"2020-01-31T{k:02}:30:00.5+01:00", [""]),
    (lambda k: f"{k + 6:02}:45", ["", "?"]),
]
LABELS = [
    (Regressor, lambda k: f"{k / 4}", "--loss l2"),
    (Classifier, lambda k: ["no", "yes", "no "][k % 3], ""),
    (Classifier, lambda k: f"{k % 4 * 5}", "--loss softmax"),
]


@pytest.mark.parametrize("seed", range(9))
def test_any_frame_gives_the_model_of_its_file(seed, train):
    random = np.random.default_rng(seed)
    steps = random.integers(0, 12, (200, 5))
    table = pd.DataFrame({"weight": random.choice([0, 1, 2], 200, p=[0.1, 0.6, 0.3])})
    for j, kind in enumerate(random.choice(len(CELLS), 5)):
        cell, marks = CELLS[kind]
        gaps = random.random(200) < random.choice([0, 0.1])
        table[f"c{j}"] = np.where(gaps, random.choice(marks, 200), [cell(k) for k in steps[:, j]])
    estimator, label, flags = LABELS[seed % 3]
    table["y"] = [label(k) for k in steps.sum(axis=1) // 4]
    expected = train(table, *f"--label y --weight weight --rounds 3 {flags}".split())

    as_pandas_reads_it = pd.read_csv(
        io.StringIO(table.to_csv(index=False)), float_precision="round_trip"
    )
    for source in (table, as_pandas_reads_it):
        X, fitted = source.drop(columns=["weight", "y"]), estimator(rounds=3)
        forms = [X, pl.from_pandas(X), pa.table(X)] if source is table else [X, X.astype(object)]
        for form in forms:
            assert fitted.fit(form, source.y, source.weight).model_.to_bytes() == expected


def test_padded_codes_are_categories_where_they_are_declared_text(train):
    table = pd.DataFrame({"zip": ["01234", "99501", "02139"] * 200, "y": [0.5, 1, 2] * 200})
    for X, flags in ((table[["zip"]], ["--categorical", "zip"]), (table[["zip"]].astype(int), [])):
        assert Regressor().fit(X, table.y).model_.to_bytes() == train(table, "--label", "y", *flags)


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
