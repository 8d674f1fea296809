"""Arrays, sparse matrices and frames, in the forms that the library reads."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from . import _core
from ._frames import Kind, column_at, header_of

# A NumPy array, a SciPy sparse matrix, or a pandas or Polars frame.
Table: TypeAlias = Any


def matrix_of(X: Table, min_rows: int = 1) -> _core.Matrix:
    """A view, with no copy of an array of floats or doubles, or of tidy CSR or CSC."""
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    X = check_array(
        X,
        accept_sparse=("csr", "csc"),
        dtype=(np.float64, np.float32),
        ensure_all_finite=False,
        ensure_min_samples=min_rows,
        input_name="X",
    )
    if sparse.issparse(X):
        return _sparse_view(X)
    return _core.Matrix.dense(np.require(X, requirements="A"))


def _sparse_view(X: Any) -> _core.Matrix:
    by_rows = X.format == "csr"
    # SciPy builds a matrix without looking at its indices, and the library trusts them.
    if np.any(np.diff(X.indptr) < 0) or not 0 <= X.nnz <= min(len(X.indices), len(X.data)):
        raise ValueError("X is a damaged sparse matrix: its indptr does not fit its entries")
    used = X.indices[: X.nnz]
    if X.nnz and not 0 <= used.min() <= used.max() < X.shape[1 if by_rows else 0]:
        raise ValueError("X is a damaged sparse matrix: it has indices outside its shape")
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    index_type = np.result_type(X.indices, X.indptr)
    return _core.Matrix.sparse(
        np.require(X.data[: X.nnz], requirements=("A", "C")),
        np.require(X.indices, index_type, ("A", "C")),
        np.require(X.indptr, index_type, ("A", "C")),
        X.shape[0],
        X.shape[1],
        by_rows,
    )


def grid_of(values: NDArray[Any]) -> NDArray[Any]:
    """Two dimensions, in one of the two types that the module takes."""
    values = np.require(values, np.int64 if values.dtype == np.int64 else np.float64, "A")
    return values[:, np.newaxis] if values.ndim == 1 else values


def columns_of(
    frame: Table,
    places: Iterable[int],
    categorical: Collection[int] = (),
    options: _core.DatasetOptions | None = None,
) -> _core.Columns:
    """Those columns of a frame. What their types say beyond their values goes into `options`."""
    header = header_of(frame)
    columns = _core.Columns()
    categories: list[int] = []
    ordered: dict[int, list[str]] = {}
    notations: dict[int, _core.Notation] = {}
    for feature, place in enumerate(places):
        kind, values, labels = column_at(frame, place, place in categorical)
        if kind in (Kind.NUMBER, Kind.DATE, Kind.TIME):
            columns.add_view(header[place], np.ascontiguousarray(grid_of(values)[:, 0]))
        else:
            columns.add_coded(header[place], grid_of(values), labels)
        if kind is Kind.CATEGORY:
            categories.append(feature)
        elif kind is Kind.ORDERED:
            ordered[feature] = list(labels)
        elif kind in (Kind.DATE, Kind.TIME):
            notations[feature] = _core.Notation.date if kind is Kind.DATE else _core.Notation.time
    if options is not None:
        options.categorical, options.ordered, options.notations = categories, ordered, notations
    return columns
