"""From a query ID for each row to the groups of adjacent rows that ranking takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import _safe_indexing

from ._frames import header_of, is_frame
from ._rows import Rows, group_numbers

# As in XGBoost, a frame may carry the IDs in a column of this name, which every fold then cuts.
COLUMN = "qid"


def in_queries(rows: Rows, ids: ArrayLike | None) -> tuple[Rows, NDArray[np.intp] | None]:
    """The rows with their `group_sizes`. If they had to be reordered, also where each came from."""
    if ids is not None and rows.group_sizes is not None:
        raise ValueError("give the queries as qid or as group_sizes, not both")
    header = header_of(rows.X) if is_frame(rows.X) else []
    if COLUMN in header and rows.group_sizes is None:
        ids = rows.X[COLUMN] if ids is None else ids
        features = [place for place, name in enumerate(header) if name != COLUMN]
        rows = rows._replace(X=_safe_indexing(rows.X, features, axis=1))
    if rows.group_sizes is not None:
        return rows, None
    if ids is None:
        raise ValueError(
            "ranking needs each row's query: pass qid or group_sizes, and for validation sets "
            f'eval_qid. In a search, give X a column "{COLUMN}", or turn on metadata routing'
        )
    # The queries keep the order in which they first appear, so adjacent ones need not move.
    _, firsts, codes = np.unique(group_numbers(ids, "qid"), return_index=True, return_inverse=True)
    codes = np.argsort(np.argsort(firsts))[codes]
    for name, values in zip(Rows._fields, rows, strict=True):
        if values is not None and _length(values) != len(codes):
            raise ValueError(f"qid has {len(codes)} rows, but {name} has {_length(values)}")
    if (np.diff(codes) >= 0).all():
        return rows._replace(group_sizes=np.bincount(codes)), None
    order = np.argsort(codes, kind="stable")
    X = rows.X.tocsr() if hasattr(rows.X, "tocsr") else rows.X
    moved: Any = [None if each is None else _safe_indexing(each, order) for each in (X, *rows[1:4])]
    return Rows(*moved)._replace(group_sizes=np.bincount(codes)), order


def _length(values: Any) -> int:
    return int(values.shape[0]) if hasattr(values, "shape") else len(values)
