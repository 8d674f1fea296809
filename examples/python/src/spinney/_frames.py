"""Columns of pandas and Polars frames, as NumPy arrays. Neither library is needed otherwise."""

import sys
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Kind(Enum):
    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    TEXT = auto()  # categories, unless all the texts are dates or times
    CATEGORY = auto()
    ORDERED = auto()


class Column(NamedTuple):
    kind: Kind
    # Numbers or seconds; where there are labels, each row's place among them, or -1.
    values: NDArray[Any]
    labels: Sequence[str] = ()


def _is_from(library: str, value: object, class_name: str) -> bool:
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], class_name))


def is_frame(table: object) -> bool:
    if _is_from("polars", table, "LazyFrame"):
        raise TypeError("X is a LazyFrame; call its collect() first")
    return _is_from("pandas", table, "DataFrame") or _is_from("polars", table, "DataFrame")


def header_of(frame: Any) -> list[str]:
    return [str(name) for name in frame.columns]


def name_of(series: object) -> str:
    """Empty unless it is a column that has a name."""
    name = getattr(series, "name", None)
    return name if isinstance(name, str) else ""


def label_of(value: object) -> str:
    """The text of a category or class. A whole number has the same one in any type."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def column_at(frame: Any, place: int, as_categories: bool = False) -> Column:
    if _is_from("polars", frame, "DataFrame"):
        series = frame.to_series(place)
        column = _from_polars(series, as_categories)
    else:
        series = frame.iloc[:, place]
        column = _from_pandas(series, as_categories)
    if column is None:
        raise TypeError(
            f'column "{series.name}" of type {series.dtype} holds values that are not numbers, '
            "text, categories, booleans, dates or times"
        )
    if as_categories:
        return column._replace(kind=Kind.CATEGORY)
    if column.kind is Kind.TEXT and not column.labels:
        return Column(Kind.NUMBER, np.full(len(series), np.nan))
    return column


def _coded(kind: Kind, places: NDArray[Any], distinct: Iterable[object]) -> Column:
    return Column(kind, places, [label_of(value) for value in distinct])


def _seconds(moments: NDArray[Any]) -> NDArray[np.float64]:
    """Summed in the order in which the library sums a date's text, to round as that does."""
    per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}.get(np.datetime_data(moments.dtype)[0], 1)
    if per_second == 1:
        moments = moments.astype(f"{moments.dtype.kind}8[s]")
    days, in_day = np.divmod(moments.view(np.int64), 86400 * per_second)
    whole, ticks = np.divmod(in_day, per_second)
    return np.where(np.isnat(moments), np.nan, days * 86400.0 + (whole + ticks / per_second))


def _from_pandas(series: Any, as_categories: bool) -> Column | None:
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        kind = Kind.ORDERED if dtype.ordered else Kind.CATEGORY
        return _coded(kind, series.cat.codes.to_numpy(), dtype.categories)
    if dtype.kind == "c":
        return None
    if not as_categories:
        if dtype.kind == "M":
            return Column(Kind.DATE, _seconds(pd.DatetimeIndex(series).values))
        if dtype.kind == "m":
            return Column(Kind.NUMBER, _seconds(pd.TimedeltaIndex(series).values))
        if dtype.kind in "iuf" and isinstance(dtype, np.dtype):
            return Column(Kind.NUMBER, series.to_numpy())
        if dtype.kind in "iuf" or _holds_number_objects(series):
            return Column(Kind.NUMBER, series.to_numpy(np.float64, na_value=np.nan))
    try:
        return _coded(Kind.TEXT, *pd.factorize(series))
    except (TypeError, NotImplementedError):  # lists and the like, which have no hash
        return None


def _holds_number_objects(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    return infer_dtype(series) in ("integer", "floating", "mixed-integer-float", "decimal")


def _from_polars(series: Any, as_categories: bool) -> Column | None:
    import polars as pl

    dtype = series.dtype
    if dtype.is_nested() or dtype == pl.Object:
        return None
    if dtype == pl.Enum:
        return _from_enum(Kind.ORDERED, series)
    if dtype in (pl.String, pl.Categorical):
        labels = series.unique().drop_nulls().cast(pl.String)
        kind = Kind.TEXT if dtype == pl.String else Kind.CATEGORY
        return _from_enum(kind, series.cast(pl.Enum(labels)))
    if dtype == pl.Null:
        return Column(Kind.TEXT, np.full(len(series), -1))
    if not as_categories:
        if dtype in (pl.Date, pl.Datetime):
            return Column(Kind.DATE, _seconds(series.to_numpy()))
        if dtype == pl.Time:
            since_midnight = series.to_physical().cast(pl.Duration("ns"))
            return Column(Kind.TIME, _seconds(since_midnight.to_numpy()))
        if dtype == pl.Duration:
            return Column(Kind.NUMBER, _seconds(series.to_numpy()))
        if dtype in (pl.Float64, pl.Int64):
            return Column(Kind.NUMBER, series.to_numpy())
        if dtype.is_numeric():
            return Column(Kind.NUMBER, series.cast(pl.Float64).to_numpy())
    if dtype.is_float():
        series = series.fill_nan(None)
    distinct = series.unique().drop_nulls()
    places = series.replace_strict(
        distinct, np.arange(len(distinct)), default=-1, return_dtype=pl.Int64
    )
    return _coded(Kind.TEXT, places.to_numpy(), distinct)


def _from_enum(kind: Kind, series: Any) -> Column:
    places = series.to_physical().cast(int).fill_null(-1)
    return _coded(kind, places.to_numpy(), series.dtype.categories)
