"""The validation sets of a fit, in any of the forms in which they may be given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ._rows import Rows
from ._tables import Table
from ._usual_calls import EVAL_LISTS, renamed


class ValidationSet(NamedTuple):
    rows: Rows
    name: str
    is_training: bool = False
    qid: ArrayLike | None = None


def validation_sets(
    training: Table, eval_set: Any, apart: Rows, usual: Mapping[str, Any]
) -> list[ValidationSet]:
    """`apart` has the features and labels that were given by themselves, or tuples of them."""
    if (apart.X is None) != (apart.y is None):
        raise ValueError("give X_val and y_val, or eval_X and eval_y, together")
    if apart.X is None and apart.sample_weight is not None:
        raise ValueError("sample_weight_val is for X_val")
    if apart.X is None:
        given = _listed_sets(eval_set)
    elif eval_set is not None:
        raise ValueError("give eval_set or X_val, not both")
    elif isinstance(apart.X, tuple):
        given = [Rows(X, y) for X, y in zip(apart.X, apart.y, strict=True)]  # type: ignore[arg-type]
    else:
        given = [apart]
    lists = {name: usual[name] for name in EVAL_LISTS if usual.get(name) is not None}
    for name, values in lists.items():
        if len(values) != len(given):
            raise ValueError(f"{name} must list one item for each of {len(given)} validation sets")
    sets = []
    for place, rows in enumerate(given):
        parts = renamed(
            rows._asdict(), {name: own[place] for name, own in lists.items()}, EVAL_LISTS
        )
        is_training = rows.X is training
        name = parts.pop("name", "training" if is_training else f"valid_{place}")
        qid = parts.pop("qid", None)
        sets.append(ValidationSet(Rows(**parts), name, is_training, qid))
    return sets


def _listed_sets(given: Any) -> list[Rows]:
    if given is None:
        return []
    is_one = isinstance(given, tuple) and not all(isinstance(each, tuple) for each in given)
    sets = [given] if is_one else given
    sizes = range(2, len(Rows._fields) + 1)
    if not all(isinstance(each, tuple | list) and len(each) in sizes for each in sets):
        raise ValueError("eval_set must be (X, y), (X, y, sample_weight), Rows or a list of those")
    return [Rows(*each) for each in sets]
