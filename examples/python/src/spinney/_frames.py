"""Unpacks the columns of pandas, Polars and Arrow. What they mean is for the library to say.

None of the three is needed unless the caller's data comes from it.
"""

import datetime
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

# The types of number that the library reads in place.
_VIEWED = {np.dtype(code) for code in ("f8", "f4", "i8", "u8", "i4", "u4", "i2", "i1", "u1")}


def _is_from(library: str, value: object, *class_names: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and any(isinstance(value, getattr(module, n)) for n in class_names)


def _is_arrow_table(value: object) -> bool:
    return _is_from("pyarrow", value, "Table", "RecordBatch")


def is_frame(table: object) -> bool:
    if isinstance(table, np.ndarray):
        return False
    if _is_from("polars", table, "LazyFrame"):
        raise TypeError("X is a LazyFrame; call its collect() first")
    is_polars = _is_from("polars", table, "DataFrame")
    return is_polars or _is_from("pandas", table, "DataFrame") or _is_arrow_table(table)


def header_of(frame: Any) -> list[str]:
    return [str(name) for name in (frame.schema.names if _is_arrow_table(frame) else frame.columns)]


def series_at(frame: Any, place: int) -> Any:
    if _is_arrow_table(frame):
        return frame.column(place)
    return (
        frame.to_series(place) if _is_from("polars", frame, "DataFrame") else frame.iloc[:, place]
    )


def has_durations(table: Any) -> bool:
    """A model holds them as plain seconds, so only the frame can tell."""
    if not is_frame(table):
        return False
    types = table.schema.types if _is_arrow_table(table) else set(table.dtypes)
    return any(str(each).lower().startswith(("timedelta", "duration")) for each in types)


def is_series(values: object) -> bool:
    return (
        _is_from("pandas", values, "Series", "Index", "Categorical")
        or _is_from("polars", values, "Series")
        or _is_from("pyarrow", values, "Array", "ChunkedArray")
    )


def name_of(series: object) -> str:
    """Empty unless it is a column that has a name."""
    name = getattr(series, "name", None)
    return name if isinstance(name, str) else ""


def label_of(value: object) -> str:
    """The text of a category or class. A whole number has the same one in any type."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def column_of(values: Any, name: str, as_categories: bool = False) -> _core.Column:
    """From a column of any of the three libraries, or a NumPy vector."""
    if _is_from("polars", values, "Series"):
        column = _from_polars(values, name, as_categories)
    elif _is_from("pyarrow", values, "Array", "ChunkedArray"):
        column = _from_arrow(values, name, as_categories)
    elif is_series(values):
        column = _from_pandas(values, name, as_categories)
    else:
        column = _from_numpy(values, name, as_categories)
    if column is None:
        raise TypeError(
            f'column "{name}" of type {getattr(values, "dtype", None) or values.type} holds values '
            "that are not numbers, text, categories, booleans, dates or times"
        )
    if as_categories:
        column.declare_categorical()
    return column


def _numbers(name: str, values: NDArray[Any], notation: Any = None) -> _core.Column:
    dtype = values.dtype if values.dtype in _VIEWED else np.float64
    column = _core.Column.view(name, np.require(values, dtype, ("A", "C")))
    if notation is not None:
        column.declare_notation(notation)
    return column


def _coded(name: str, places: NDArray[Any], distinct: Iterable[object]) -> _core.Column:
    return _numbers(name, places).with_labels([label_of(value) for value in distinct])


def _streamed(name: str, values: Any) -> _core.Column | None:
    """Text or numbers with no copy, unless their library is too old or their type is rare.

    Numbers lose their own type, so they must not be categories.
    """
    stream = getattr(values, "__arrow_c_stream__", None)
    return _core.Column.from_arrow(name, stream()) if stream else None


def _categories(column: _core.Column, are_ordered: bool) -> _core.Column:
    if are_ordered:
        column.declare_ordered()
    else:
        column.declare_categorical()
    return column


def _are_rounded(values: NDArray[Any]) -> bool:
    """Whether floats made from integers or decimals may have lost the digits of a category."""
    return values.dtype.kind == "f" and bool((np.abs(values) >= 2**53).any())


def _seconds(moments: NDArray[Any]) -> NDArray[np.float64]:
    """Summed in the order in which the library sums a date's text, to round as that does."""
    per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}.get(np.datetime_data(moments.dtype)[0], 1)
    if per_second == 1:
        moments = moments.astype(f"{moments.dtype.kind}8[s]")
    days, in_day = np.divmod(moments.view(np.int64), 86400 * per_second)
    whole, ticks = np.divmod(in_day, per_second)
    return np.where(np.isnat(moments), np.nan, days * 86400.0 + (whole + ticks / per_second))


def _from_numpy(values: NDArray[Any], name: str, as_categories: bool) -> _core.Column | None:
    kind = values.dtype.kind
    if kind in "iuf":
        return _numbers(name, values)
    if kind == "b":
        return _coded(name, values.view(np.uint8), (False, True))
    if kind in "Mm":
        return _numbers(name, _seconds(values), _core.Notation.date if kind == "M" else None)
    if kind not in "OUST":
        return None
    if kind == "O" and "pandas" in sys.modules:  # its nulls and its times may be among the objects
        return _from_pandas(values, name, as_categories)
    place_of: dict[Any, int] = {}
    try:
        places = [
            -1 if each is None or each != each else place_of.setdefault(each, len(place_of))
            for each in values.tolist()
        ]
    except TypeError:  # lists and the like, which have no hash
        return None
    return _from_objects(name, np.array(places, np.int64), list(place_of), as_categories)


def _from_objects(
    name: str, places: NDArray[Any], distinct: Sequence[Any], as_categories: bool
) -> _core.Column:
    if as_categories or not distinct:
        return _coded(name, places, distinct)
    if all(isinstance(each, datetime.timedelta) for each in distinct):
        numbers = [each.total_seconds() for each in distinct]
    elif all(isinstance(each, Real | Decimal) and not isinstance(each, bool) for each in distinct):
        numbers = [float(each) for each in distinct]
        if all(isinstance(each, int) for each in distinct) and places.min() >= 0:
            exact = np.array(distinct)
            if exact.dtype.kind in "iu":
                return _numbers(name, exact[places])
    else:
        return _coded(name, places, distinct)
    return _numbers(name, np.array([*numbers, np.nan])[places])


def _from_pandas(values: Any, name: str, as_categories: bool) -> _core.Column | None:
    import pandas as pd

    series = values if isinstance(values, pd.Series) else pd.Series(values)
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = dtype.categories
        labels = labels.to_numpy() if labels.dtype == np.float32 else labels  # 0.1 stays 0.1
        return _categories(_coded(name, series.array.codes, labels), bool(dtype.ordered))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(series.to_numpy(), name, as_categories)
    if isinstance(series.array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(series.array.__arrow_array__(), name, as_categories)
    if isinstance(dtype, pd.PeriodDtype) and not as_categories:
        series = series.dt.to_timestamp()
    if series.dtype.kind == "M":
        return _from_numpy(pd.DatetimeIndex(series).values, name, as_categories)
    if dtype.kind in "iuf":
        own = getattr(dtype, "numpy_dtype", np.float64)
        if dtype.kind != "f" and not series.hasnans:
            return _numbers(name, series.to_numpy(own))
        numbers = series.to_numpy(own if dtype.kind == "f" else np.float64, na_value=np.nan)
        if not (as_categories and _are_rounded(numbers)):
            return _numbers(name, numbers)
    try:
        places, distinct = pd.factorize(series)
    except (TypeError, NotImplementedError):  # lists and the like, which have no hash
        return None
    return _from_objects(name, places, distinct.tolist(), as_categories)


def _from_polars(series: Any, name: str, as_categories: bool) -> _core.Column | None:
    import polars as pl

    dtype = series.dtype
    if dtype.is_nested() or dtype == pl.Object:
        return None
    is_plain = dtype == pl.String or (dtype.is_numeric() and not as_categories)
    if is_plain and (streamed := _streamed(name, series)):
        return streamed
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        if dtype != pl.Enum:
            series = series.cast(pl.Enum(series.unique().drop_nulls().cast(pl.String)))
        column = _coded(name, series.to_physical().to_numpy(), series.dtype.categories)
        return column if dtype == pl.String else _categories(column, dtype == pl.Enum)
    if dtype == pl.Null:
        return _coded(name, np.full(len(series), -1), ())
    if dtype == pl.Boolean:
        return _coded(name, series.cast(pl.Int8).to_numpy(), (False, True))
    if dtype == pl.Time:
        since_midnight = series.to_physical().cast(pl.Duration("ns")).to_numpy()
        return _numbers(name, _seconds(since_midnight), _core.Notation.time)
    if dtype.is_temporal():
        return _from_numpy(series.to_numpy(), name, as_categories)
    if dtype.is_numeric():
        is_viewed = dtype in (pl.Float32, pl.Int64, pl.UInt64, pl.Int32, pl.Int16, pl.Int8)
        numbers = (series if is_viewed else series.cast(pl.Float64)).to_numpy()
        if dtype.is_float() or not (as_categories and _are_rounded(numbers)):
            return _numbers(name, numbers)
    return _from_numpy(np.array(series.to_list(), object), name, True)


def _from_arrow(array: Any, name: str, as_categories: bool) -> _core.Column | None:
    import pyarrow as pa

    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _categories(_from_dictionary(array, name), kind.ordered)
    if types.is_nested(kind):
        return None
    is_number = types.is_floating(kind) or types.is_integer(kind)
    if str(kind) in ("string", "large_string", "string_view") or (is_number and not as_categories):
        chunks = array if hasattr(array, "chunks") else pa.chunked_array([array])
        if streamed := _streamed(name, chunks):
            return streamed
    if types.is_null(kind):
        return _coded(name, np.full(len(array), -1), ())
    if types.is_time(kind):
        since_midnight = array.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
        return _numbers(name, _seconds(np.asarray(since_midnight)), _core.Notation.time)
    if types.is_temporal(kind) or types.is_floating(kind):
        return _from_numpy(np.asarray(array), name, as_categories)
    if types.is_decimal(kind):
        return _from_numpy(np.array(array.to_pylist(), object), name, as_categories)
    if types.is_integer(kind):
        numbers = np.asarray(array)
        if not (as_categories and _are_rounded(numbers)):
            return _numbers(name, numbers)
    return _from_dictionary(array.dictionary_encode(), name)


def _from_dictionary(array: Any, name: str) -> _core.Column:
    if hasattr(array, "chunks"):
        array = array.unify_dictionaries().combine_chunks()
    if array.dictionary.null_count:
        array = array.dictionary_decode().dictionary_encode()
    return _coded(name, np.asarray(array.indices), array.dictionary.to_pylist())
