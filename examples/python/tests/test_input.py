"""Every form of a table gives the same model."""

import datetime
import decimal
import tracemalloc
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from spinney import Classifier, Regressor, SpinneyWarning, survival_labels


def bytes_of(X, y, **options):
    return Regressor(rounds=4, **options).fit(X, np.asarray(y)).model_.to_bytes()


def arrow_table(X):
    return pa.Table.from_pandas(X, preserve_index=False)


FRAMES = [pd.DataFrame, pl.from_pandas, arrow_table]


def in_turn(values, dtype=None):
    """A frame whose column has these values in turn, and labels of 0, 10 and so on."""
    places = np.arange(100 * len(values)) % len(values)
    return pd.DataFrame({"c": pd.Series([values[k] for k in places], dtype=dtype)}), 10.0 * places


def unaligned(X):
    records = np.zeros(X.shape, dtype=[("pad", "u1"), ("x", "f8")])
    records["x"] = X
    return records["x"]


def with_wide_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def untidy(X):
    """Each entry is there twice, as halves, so a row's indices do not rise."""
    half = sparse.csr_array(np.hstack([X, X]) / 2)
    return sparse.csr_array((half.data, half.indices % X.shape[1], half.indptr), X.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.float32,
        np.int16,
        np.ndarray.tolist,
        lambda X: X.astype(">f8"),
        lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
        lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
        unaligned,
        sparse.csr_array,
        sparse.csc_matrix,
        sparse.coo_array,
        lambda X: sparse.csc_array(X, dtype=np.float32),
        with_wide_indices,
        untidy,
    ],
)
def test_forms_of_a_matrix(form, arrays):
    X, y = (arrays[0] * 2).round() + 0.0, arrays[1]
    plain, other = Regressor(rounds=4).fit(X, y), Regressor(rounds=4).fit(form(X), y)
    assert other.model_.to_bytes() == plain.model_.to_bytes()
    np.testing.assert_array_equal(plain.predict(form(X)), plain.predict(X))
    np.testing.assert_array_equal(plain.model_.shap_values(form(X)), plain.model_.shap_values(X))


def test_a_broadcast_row_and_no_rows(arrays):
    X, y = arrays
    model = Regressor(rounds=4).fit(X, y).model_
    assert set(model.predict(np.broadcast_to(X[0], X.shape))) == set(model.predict(X[:1]))
    assert model.predict(X[:0]).shape == (0,)


def test_masked_and_absent_entries_are_missing(arrays):
    X, y = arrays
    gaps = X > 1
    expected = Regressor(rounds=4).fit(np.where(gaps, np.nan, X), y)
    assert bytes_of(np.ma.array(X, mask=gaps), y) == expected.model_.to_bytes()
    holes = sparse.csr_array(np.where(gaps, 0, X))
    fitted = Regressor(rounds=4, absent_is_missing=True).fit(holes, y)
    np.testing.assert_array_equal(
        fitted.predict(holes), expected.predict(np.where(gaps, np.nan, X))
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_numpy_makes_no_copy_of_an_array(dtype, order):
    X = np.array(np.random.default_rng(0).integers(0, 4, (4000, 50)), dtype, order=order)
    tracemalloc.start()
    Regressor(rounds=1).fit(X, X[:, 0]).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("index", [-1, 4])
def test_a_damaged_sparse_matrix_is_refused(index, arrays):
    X = sparse.csr_array(arrays[0])
    X.indices[7] = index
    with pytest.raises(ValueError, match="indices outside its shape"):
        Regressor().fit(X, arrays[1])


@pytest.mark.parametrize(
    "form",
    [
        pl.from_pandas,
        arrow_table,
        lambda X: arrow_table(X).to_batches()[0],
        lambda X: pa.concat_tables([arrow_table(X[:7]), arrow_table(X[7:])]),
        lambda X: X.convert_dtypes(),
        lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
        lambda X: X.astype(object),
        lambda X: X.set_index(np.arange(len(X))[::-1]),
        lambda X: X.assign(moment=X.moment.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        lambda X: pl.from_pandas(X).with_columns(
            pl.col("moment").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo")
        ),
    ],
)
def test_forms_of_a_frame(form, frame, features):
    plain = Regressor(rounds=20).fit(features, frame.amount)
    assert plain.feature_importances_.all()
    other = Regressor(rounds=20).fit(form(features), frame.amount)
    assert other.model_.to_bytes() == plain.model_.to_bytes()
    np.testing.assert_array_equal(plain.predict(form(features)), plain.predict(features))


def test_rarer_types_agree_between_the_libraries(arrays):
    steps = np.random.default_rng(3).integers(0, 20, (400, 5)).tolist()
    columns = {
        "day": [datetime.date(2020, 1, row[0] + 1) for row in steps],
        "time": [datetime.time(row[1], 30, 0, 250) for row in steps],
        "span": [datetime.timedelta(row[2]) if row[2] else None for row in steps],
        "price": [decimal.Decimal(row[3]) / 4 if row[3] else None for row in steps],
        "size": ["SML"[row[4] % 3] for row in steps],
        "empty": [None] * 400,
    }
    y = np.sum(steps, axis=1)
    in_pandas = pd.DataFrame(columns).astype({"size": pd.CategoricalDtype([*"SML"], ordered=True)})
    in_polars = pl.DataFrame(columns, schema_overrides={"size": pl.Enum([*"SML"])})
    options = {"increasing": ["day", "time", "span", "price", "size"]}  # so all are numeric
    assert bytes_of(in_polars, y, **options) == bytes_of(in_pandas, y, **options)
    assert bytes_of(arrow_table(in_pandas), y, **options) == bytes_of(in_pandas, y, **options)
    as_objects = in_pandas.assign(span=pd.Series(columns["span"], dtype=object))
    assert bytes_of(as_objects, y, **options) == bytes_of(in_pandas, y, **options)


@pytest.mark.parametrize("form", FRAMES)
def test_categorical_numbers_are_labels_in_any_type(form, frame):
    X = pd.DataFrame({"zip": (frame.nullable * -1000).astype(float)})
    y = frame.nullable.fillna(0) % 2
    fitted = Classifier(categorical=["zip"], categorical_min_group_rows=1).fit(form(X), y)
    for dtype in (float, "Int64", "category", "string"):
        assert fitted.score(X.astype(dtype), y) == 1


@pytest.mark.parametrize("form", FRAMES)
def test_columns_are_found_by_name(form, frame, features):
    fitted = Regressor(rounds=4).fit(features, frame.amount)
    assert list(fitted.feature_names_in_) == fitted.model_.feature_names == list(features)
    shuffled = frame.iloc[:, ::-1].assign(unreadable=[[1]] * len(frame))
    np.testing.assert_array_equal(fitted.predict(form(shuffled)), fitted.predict(features))
    with pytest.raises(ValueError, match='no column "town"'):
        fitted.predict(form(features.drop(columns="town")))
    with pytest.raises(TypeError, match='column "unreadable"'):
        fitted.fit(form(shuffled), frame.amount)


def test_a_row_has_its_own_categories(frame, features):
    fitted = Regressor(rounds=10).fit(features, frame.amount)
    alone = [fitted.predict(pd.DataFrame([row]))[0] for row in features[:20].to_dict("records")]
    np.testing.assert_array_equal(alone, fitted.predict(features[:20]))


def test_surprises_in_a_frame_are_named(frame, features):
    fitted = Regressor(rounds=4).fit(features, frame.amount)
    with pytest.warns(SpinneyWarning, match='"town".*such as "Oslo"') as caught:
        fitted.predict(features.assign(town="Oslo"))
    assert caught[0].filename == __file__
    with pytest.warns(SpinneyWarning, match='"whole".*had none in training'):
        fitted.predict(features.assign(whole=None))
    with pytest.raises(ValueError, match='"real".*is not a plain number'):
        fitted.predict(features.assign(real="日" * 30))  # the message cuts a character short
    with pytest.raises(ValueError, match='two columns are named "real"'):
        fitted.predict(pd.concat([features, features.real], axis=1))


def test_what_cannot_be_trained_on_is_named(frame, features):
    with pytest.raises(ValueError, match="X is an empty frame"):
        Regressor().fit(features[[]], frame.amount)
    with pytest.raises(TypeError, match="collect"):
        Regressor().fit(pl.from_pandas(features).lazy(), frame.amount)
    with pytest.raises(ValueError, match='"answer".*is not a plain number'):
        Regressor().fit(features, frame.answer)
    with pytest.raises(ValueError, match="the label is missing"):
        Classifier().fit(features, frame.maybe)


def test_nullable_labels_keep_their_type(frame, features):
    fitted = Classifier(rounds=1).fit(features, frame.flag.astype("boolean"))
    assert fitted.predict(features).dtype == bool


@pytest.mark.parametrize("form", FRAMES)
@pytest.mark.parametrize("mark", ["?", " ", "", "NA"])
def test_text_that_holds_numbers_is_numeric(form, mark):
    X = pd.DataFrame({"x": [mark if i % 100 == 99 else str(i) for i in range(400)]})
    y = 10.0 * (np.arange(400) >= 200)
    fitted = Regressor().fit(form(X), y)
    new = pd.DataFrame({"x": [0, 100.5, 300.5, 398]})
    np.testing.assert_allclose(fitted.predict(new), [0, 0, 10, 10], atol=0.2)
    with pytest.raises(ValueError, match='row 3, column "x": "n.d."'):
        fitted.fit(form(X.replace("3", "n.d.")), y)


@pytest.mark.parametrize("form", FRAMES)
def test_a_mark_is_a_category_beside_nulls(form):
    X, y = pd.DataFrame({"x": ["EU", "NA", None] * 200}), np.arange(600) % 3
    np.testing.assert_allclose(Regressor().fit(form(X), y).predict(form(X)), y, atol=0.01)


@pytest.mark.parametrize(
    "kind",
    ["string", "large_string", "string_view", "float64", "float32", "int64", "int32", "int8"],
)
def test_a_column_is_read_from_any_layout_of_arrow(kind):
    rows = 40_000  # over one block of the reader's
    cells = [None if i % 7 == 0 else "é" * (i % 11) if "s" in kind else i % 11 for i in range(rows)]
    y = np.arange(rows) % 11
    expected = bytes_of(pd.DataFrame({"x": pd.Series(cells, dtype=object)}), y)
    whole = pa.array(cells[-3:] + cells, kind)
    chunks = pa.chunked_array([whole[:0], whole[3:100], whole[:0], whole[100:]])
    assert bytes_of(pa.table({"x": chunks}), y) == expected
    assert bytes_of(pa.record_batch({"x": whole[3:]}), y) == expected
    assert bytes_of(pl.from_arrow(pa.table({"x": chunks}), rechunk=False), y) == expected


def test_composed_and_decomposed_text_are_one_category():
    # Python's tables may be newer than the library's, but have only gained letters above these.
    letters = [chr(code) for code in range(0xD800) if unicodedata.normalize("NFD", chr(code))[1:]]
    texts = sorted({unicodedata.normalize("NFC", f"_{each}") for each in letters})
    texts += ["é\u0316", "\u0623\u064e"]
    X, y = pd.DataFrame({"x": texts}), np.arange(len(texts)) % 5
    fitted = Regressor(categorical=["x"], rounds=0).fit(X, y)
    fitted.predict(X.map(lambda text: unicodedata.normalize("NFD", text)))  # with no warning


def test_any_mix_of_numbers_is_numeric():
    mixed = [0, decimal.Decimal("0.25"), 0.5, np.float32(0.75), None]
    X, y = in_turn(mixed, object)
    assert bytes_of(X, y) == bytes_of(in_turn([0, 0.25, 0.5, 0.75, None], float)[0], y)


@pytest.mark.parametrize("form", FRAMES)
@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([2**53, 2**53 + 1], "int64"),
        ([2**63, 2**63 + 1], "uint64"),
        ([2**53, 2**53 + 1, None], "Int64"),
        ([decimal.Decimal(2**53), decimal.Decimal(2**53 + 1)], object),
        ([0.1, 0.2], "Float32"),
        ([datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)], "datetime64[ms]"),
        ([datetime.time(1), datetime.time(2)], object),
        ([datetime.timedelta(1), datetime.timedelta(2)], "timedelta64[us]"),
        (["01234", "1234"], None),
    ],
)
def test_a_category_is_read_by_one_rule(form, values, dtype):
    X, y = in_turn(values, dtype)
    fitted = Regressor(categorical=["c"]).fit(form(X), y, eval_set=(form(X), y))
    assert fitted.history_[0]["rmse"][-1] < 0.01
    for other in FRAMES:
        np.testing.assert_allclose(fitted.predict(other(X)), y, atol=0.01)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("beside", [{}, {"x": 0.5}, {"word": "a"}])
@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, 2, 3], "category"),
        ([3, 1, 2], pd.CategoricalDtype([3, 1, 2], ordered=True)),
        ([0, 1, 2], "category"),
        (["a", "b", None], None),
        ([False, True], None),
        ([datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)], "datetime64[ns]"),
        ([datetime.timedelta(1), datetime.timedelta(2)], "timedelta64[ns]"),
    ],
)
def test_a_frames_array_gives_the_frames_answers(values, dtype, beside):
    X, y = in_turn(values, dtype)
    X = X.assign(**beside)
    np.testing.assert_allclose(Regressor().fit(X, y).predict(X.values), y, atol=0.01)


def test_numbers_in_the_place_of_dates_are_refused():
    X, y = in_turn([datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)], "datetime64[ns]")
    fitted = Regressor().fit(X, y)
    with pytest.raises(ValueError, match="give X as a frame"):
        fitted.predict(X.values.astype(np.int64))
    with pytest.raises(ValueError, match="as a frame, or as seconds"):
        fitted.model_.predict(X.values)
    spans = pl.from_pandas(X.assign(c=X.c - X.c[0], x=0.5))
    with pytest.raises(ValueError, match="a frame with durations"):
        Regressor().fit(spans, y).predict(spans.to_numpy())


@pytest.mark.parametrize("form", FRAMES)
def test_true_and_false_have_an_order(form):
    X, y = in_turn([False, True])
    np.testing.assert_allclose(Regressor(increasing=["c"]).fit(form(X), y).predict(X), y, atol=0.01)


def test_dates_in_another_form_are_refused():
    X, y = in_turn(["1/31/2020", "2/1/2020"])
    with pytest.raises(ValueError, match="not in ISO 8601.*categorical"):
        Regressor().fit(X, y)
    with pytest.raises(ValueError, match="all ISO 8601 dates"):
        Regressor(auto=True).fit(y[:, np.newaxis], y, times=X.c)


def test_labels_that_would_mislead_are_refused(arrays):
    X, y = arrays
    masked = np.ma.array(np.ones(400), mask=np.arange(400) == 7)
    for estimator in (Regressor(), Classifier()):
        with pytest.raises(ValueError, match="y is masked in row 7"):
            estimator.fit(X, masked)
    with pytest.raises(ValueError, match="sample_weight is masked in row 7"):
        Regressor().fit(X, y, masked)
    with pytest.raises(ValueError, match="row 399.*total"):
        Regressor().fit(X, np.append(y[:-1], y[:-1].sum()))
    with pytest.raises(ValueError, match="survival_labels"):
        Regressor(loss="aft").fit(X, np.column_stack([y > 0, np.exp(y)]))


def test_records_of_an_event_and_a_time(arrays):
    X, times, events = arrays[0], np.exp(arrays[1]), arrays[0][:, 3] > -1
    records = np.rec.fromarrays([events, times], names="seen,days")
    expected = Regressor(loss="cox", rounds=4).fit(X, survival_labels(times, events))
    fitted = Regressor(loss="cox", rounds=4).fit(X, records)
    np.testing.assert_array_equal(fitted.predict(X), expected.predict(X))


def test_spaces_around_a_label_do_not_count(arrays):
    fitted = Classifier(rounds=1).fit(arrays[0], ["a ", "b"] + ["a", "b"] * 199)
    assert fitted.model_.class_labels == ["a", "b"]


def test_a_large_frame_is_read_alike_on_any_threads():
    steps = np.arange(300_000)
    X = pl.DataFrame({"x": steps % 7, "c": pl.Series(steps % 5).cast(pl.String) + "th"})
    assert bytes_of(X, steps % 35, threads=1) == bytes_of(X, steps % 35, threads=2)
