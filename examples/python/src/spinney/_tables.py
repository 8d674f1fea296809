"""Arrays, sparse matrices and frames, in the forms that the library reads."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from . import _core
from ._frames import column_of, header_of, is_frame, series_at
from ._warnings import warn

# A NumPy array, a SciPy sparse matrix, a pandas or Polars frame, or an Arrow table or batch.
Table: TypeAlias = Any

# From about this many cells, a second thread pays for unpacking a frame.
_CELLS_FOR_A_THREAD = 1 << 18


class TrainingTable(NamedTuple):
    matrix: _core.Matrix
    # The features in which a frame had no missing value.
    complete_features: list[int]


def training_table(
    X: Table, categorical: Sequence[int], data: _core.DatasetOptions, execution: _core.Execution
) -> TrainingTable:
    """The features' names and kinds go into `data`, which has its weights, marks and model."""
    if not is_frame(X):
        data.categorical = list(categorical)
        return TrainingTable(matrix_of(X), [])
    if 0 in X.shape:
        raise ValueError(f"X is an empty frame, of shape {X.shape}")
    header, start = header_of(X), data.start_from
    if strays := [place for place in categorical if not 0 <= place < len(header)]:
        raise ValueError(f"option categorical holds {strays[0]}, which is no column of X")
    if start is not None and any(_core.feature_names(start)):
        wanted = _core.wanted_columns(start, header)
    else:
        places = set(categorical)
        wanted = [(place, place in places) for place in range(len(header))]
    columns = _unpack(X, header, wanted, execution.threads)
    values, complete_features, warnings = _core.training_matrix(columns, data, execution)
    warn(warnings)
    return TrainingTable(_core.Matrix.dense(values), complete_features)


def features_of(
    X: Table,
    source: _core.Model | _core.Dataset,
    threads: int = 0,
    fitted_on_frame: bool = False,
    has_durations: bool = False,
) -> _core.Matrix:
    """The source's features, by name from a frame and by place from an array.

    An array holds codes and seconds, unless the source was `fitted_on_frame`. It is then read as
    that frame's values, with labels, dates and any durations that it had.
    """
    if isinstance(X, _core.Matrix):
        return X
    if is_frame(X):
        header = header_of(X)
    elif fitted_on_frame and _holds_frame_values(X, source, has_durations):
        X, header = np.asanyarray(X), _core.feature_names(source)
        if X.shape[1] != len(header):
            raise ValueError(f"X has {X.shape[1]} features, but the model has {len(header)}")
        if np.ma.isMaskedArray(X):
            X = np.where(
                X.mask, np.array(None, X.dtype if X.dtype.kind in "Mm" else object), X.data
            )
    else:
        return matrix_of(X, min_rows=0)
    columns = _unpack(X, header, _core.wanted_columns(source, header), threads)
    values, warnings = _core.read_columns(source, columns, threads)
    warn(warnings)
    return _core.Matrix.dense(values)


def _holds_frame_values(X: Table, source: _core.Model | _core.Dataset, has_durations: bool) -> bool:
    is_sparse = type(X) is not np.ndarray and sparse.issparse(X)
    if not is_sparse:
        array = np.asanyarray(X)
        if array.ndim != 2:
            return False
        if array.dtype.kind in "OUSTMm":
            return True
    has_words, has_dates, has_number_labels = _core.kinds_of_features(source)
    if has_words:  # numbers cannot be that frame's values, so they are codes
        return False
    if has_dates or has_durations or (has_number_labels and is_sparse):
        kind = "dates" if has_dates else "durations" if has_durations else "categories"
        raise ValueError(
            f"the estimator was fitted on a frame with {kind}, "
            "which these numbers may hold in another form; give X as a frame"
        )
    return has_number_labels


def _unpack(
    table: Table, header: Sequence[str], wanted: Sequence[tuple[int, bool]], threads: int
) -> _core.Columns:
    """`wanted` has the place of each column, and whether it holds categories."""
    is_array = isinstance(table, np.ndarray)
    jobs = [
        (table[:, place] if is_array else series_at(table, place), header[place], as_categories)
        for place, as_categories in wanted
    ]
    workers = min(len(jobs), len(table) * len(jobs) // _CELLS_FOR_A_THREAD)
    if workers > 1 and (workers := min(workers, threads or _core.usable_threads())) > 1:
        with ThreadPoolExecutor(workers) as pool:
            unpacked = list(pool.map(lambda job: column_of(*job), jobs))
    else:
        unpacked = [column_of(*job) for job in jobs]
    return _core.Columns(unpacked)


def matrix_of(X: Table, min_rows: int = 1) -> _core.Matrix:
    """A view, with no copy of an array of floats or doubles, or of tidy CSR or CSC."""
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.dtype in (np.float64, np.float32)
    if is_ready and X.size and X.flags.aligned:
        return _core.Matrix.dense(X)
    if hasattr(X, "columns") or hasattr(X, "schema"):
        raise TypeError(
            f"X is a {type(X).__name__}, whose columns cannot be found by name; "
            "convert it to a pandas or Polars frame, or an Arrow table"
        )
    if isinstance(X, np.ndarray) and X.dtype.kind in "Mm":
        raise ValueError("X is an array of dates or durations; give them as a frame, or as seconds")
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
