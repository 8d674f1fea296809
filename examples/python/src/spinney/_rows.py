"""What rows have beside their features."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _core
from ._frames import column_of, header_of, is_frame, is_series, name_of, series_at
from ._tables import Table


class Rows(NamedTuple):
    """A validation set. A plain tuple such as `(X, y)` serves too; `fit` explains each field."""

    X: Table
    y: ArrayLike
    sample_weight: ArrayLike | None = None
    offsets: ArrayLike | None = None
    group_sizes: ArrayLike | None = None


def array_of(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """A vector or a matrix of doubles."""
    _check_is_unmasked(values, name)
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, not {array.ndim}")
    return array


def numbers_of(values: ArrayLike | None, name: str, rows: int | None = None) -> _core.Numbers:
    """A copy for the library, checked against the number of `rows` if that is given."""
    if values is None:
        return _core.Numbers()
    array = np.require(array_of(values, name), requirements="A")
    if rows is not None and len(array) != rows:
        raise ValueError(f"{name} has {len(array)} rows, but X has {rows}")
    return _core.Numbers(array[:, np.newaxis] if array.ndim == 1 else array)


def are_records(y: Any) -> bool:
    return bool(getattr(getattr(y, "dtype", None), "names", None))


def labels_of(y: Any, as_classes: bool = False) -> _core.Labels:
    """From a vector, a matrix, a frame, or records of an event and a time."""
    if are_records(y):
        _check_is_unmasked(y, "y")
        fields = {name: column_of(np.asarray(y[name]), name) for name in y.dtype.names}
        events = [name for name in fields if y.dtype[name].kind == "b"]
        event = fields.pop(events[0]) if len(fields) == 2 and len(events) == 1 else None
        return _core.Labels(list(fields.values()), event)
    return _core.Labels(_columns_in(y, "y", as_classes), None)


def read_numbers(y: Any, loss: str) -> NDArray[np.float64]:
    """Rows x targets, as `fit` reads labels that are no classes."""
    options, table = _core.TaskOptions(), labels_of(y)
    options.loss = loss
    return _core.choose_task(table, options).read(table)


def times_of(values: ArrayLike | None, rows: int) -> _core.Numbers:
    """Numbers in the order of time, from numbers, dates or ISO 8601 text."""
    times = None if values is None else _core.read_times(_one_column(values, "times", False))
    return numbers_of(times, "times", rows)


def group_numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Numbers that are equal where the IDs are."""
    return _core.read_groups(_one_column(values, name, True))


def groups_of(values: ArrayLike | None, rows: int) -> _core.Numbers:
    return numbers_of(None if values is None else group_numbers(values, "groups"), "groups", rows)


def _check_is_unmasked(values: Any, name: str) -> None:
    if not np.ma.isMaskedArray(values):
        return
    mask = np.ma.getmaskarray(values)
    if len(masked := np.argwhere(mask != np.zeros((), mask.dtype))):
        raise ValueError(f"{name} is masked in row {masked[0][0]}; leave such rows out")


def _one_column(values: Any, name: str, as_categories: bool) -> _core.Column:
    columns = _columns_in(values, name, as_categories)
    if len(columns) != 1:
        raise ValueError(f"{name} must be one column, not {len(columns)}")
    return columns[0]


def _columns_in(values: Any, name: str, as_categories: bool) -> list[_core.Column]:
    if is_frame(values):
        named = [(series_at(values, j), own) for j, own in enumerate(header_of(values))]
    elif is_series(values):
        named = [(values, name_of(values) or name)]
    elif sparse.issparse(values):
        raise ValueError(f"{name} must be dense, not a sparse matrix")
    else:
        _check_is_unmasked(values, name)
        array = np.asarray(values)
        if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
            array = np.array(values, object)  # NumPy would turn a NaN among texts into "nan"
        if array.ndim not in (1, 2):
            raise ValueError(f"{name} must have one or two dimensions, not {array.ndim}")
        grid = array[:, np.newaxis] if array.ndim == 1 else array
        width = grid.shape[1]
        named = [(grid[:, j], name if width == 1 else f"{name}[{j}]") for j in range(width)]
    try:
        return [column_of(series, own, as_categories) for series, own in named]
    except TypeError as error:
        raise ValueError(str(error)) from None
