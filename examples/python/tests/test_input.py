"""Every form of a table gives the same model."""

import datetime
import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from spinney import Classifier, Regressor, SpinneyWarning


def bytes_of(X, y, **options):
    return Regressor(rounds=4, **options).fit(X, np.asarray(y)).model_.to_bytes()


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


def test_rarer_types_agree_between_pandas_and_polars(arrays):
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


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas])
def test_categorical_numbers_are_labels_in_any_type(form, frame):
    X = pd.DataFrame({"zip": (frame.nullable * -1000).astype(float)})
    y = frame.nullable.fillna(0) % 2
    fitted = Classifier(categorical=["zip"], categorical_min_group_rows=1).fit(form(X), y)
    for dtype in (float, "Int64", "category", "string"):
        assert fitted.score(X.astype(dtype), y) == 1


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas])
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
    with pytest.raises(ValueError, match='"real" must hold numbers'):
        fitted.predict(features.assign(real="日" * 30))  # the message cuts a character short
    with pytest.raises(ValueError, match='two columns are named "real"'):
        fitted.predict(pd.concat([features, features.real], axis=1))


def test_what_cannot_be_trained_on_is_named(frame, features):
    with pytest.raises(ValueError, match="X is an empty frame"):
        Regressor().fit(features[[]], frame.amount)
    with pytest.raises(TypeError, match="collect"):
        Regressor().fit(pl.from_pandas(features).lazy(), frame.amount)
    with pytest.raises(ValueError, match="y must be .* of numbers"):
        Regressor().fit(features, frame.answer)
    with pytest.raises(ValueError, match="y has a missing label"):
        Classifier().fit(features, frame.maybe)


def test_nullable_labels_keep_their_type(frame, features):
    fitted = Classifier(rounds=1).fit(features, frame.flag.astype("boolean"))
    assert fitted.predict(features).dtype == bool
