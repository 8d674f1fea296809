"""What rows have beside their features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._tables import Table, grid_of


class Rows(NamedTuple):
    """A validation set. A plain tuple such as `(X, y)` serves too; `fit` explains each field."""

    X: Table
    y: ArrayLike
    sample_weight: ArrayLike | None = None
    offsets: ArrayLike | None = None
    group_sizes: ArrayLike | None = None


def numbers_of(values: ArrayLike | None, name: str, rows: int | None = None) -> _core.Numbers:
    """A copy for the library, checked against the number of `rows` if that is given."""
    if values is None:
        return _core.Numbers()
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, not {array.ndim}")
    if rows is not None and len(array) != rows:
        raise ValueError(f"{name} has {len(array)} rows, but X has {rows}")
    return _core.Numbers(grid_of(array))
