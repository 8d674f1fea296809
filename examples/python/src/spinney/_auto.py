"""What `auto=True` takes, and what it finds."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._parameters import Parameters, assign
from ._rows import numbers_of

# It chooses the other parameters itself.
_LEFT_TO_THE_CALLER = {
    *("auto", "effort", "derived_columns", "random_state"),
    *("increasing", "decreasing", "interactions"),
    *("categorical", "absent_is_missing", "missing_marks", "threads", "histogram_bytes"),
}


class Member(NamedTuple):
    """One kind of booster: its weight in the blend, its rounds, and its own out-of-fold loss."""

    name: str
    weight: float
    rounds: int
    loss: float


@dataclass(frozen=True, eq=False)
class Blend:
    """What `auto=True` found. `loss` is the blend's value of `metric`, out of fold.

    `out_of_fold` is shaped as `Model.predict` would give it for the training rows. Each comes from
    trees that did not see that row, and is NaN if no fold held the row out.
    """

    members: list[Member]
    folds: int
    metric: str
    loss: float
    out_of_fold: NDArray[np.float64] = field(repr=False)

    @classmethod
    def _of(cls, fit: _core.AutoFit) -> Self:
        members = [Member(*member) for member in fit.members]
        held_out = fit.out_of_fold()
        held_out = held_out[:, 0] if held_out.shape[1] == 1 else held_out
        return cls(members, fit.folds, fit.metric, fit.loss, held_out)


def auto_options(
    parameters: Parameters, rows: int, groups: ArrayLike | None, times: ArrayLike | None
) -> _core.AutoOptions:
    for each in fields(Parameters):
        if each.name in _LEFT_TO_THE_CALLER:
            continue
        if np.any(getattr(parameters, each.name) != each.default):
            raise ValueError(f"option {each.name} cannot be set with auto, which chooses its own")
    options = _core.AutoOptions()
    assign(options, "effort", parameters.effort)
    if parameters.derived_columns is not None:
        assign(options, "derived_columns", parameters.derived_columns)
    options.groups = numbers_of(_ranks(groups, "groups"), "groups", rows)
    options.times = numbers_of(_ranks(times, "times"), "times", rows)
    return options


def _ranks(given: ArrayLike | None, name: str) -> NDArray[Any] | None:
    """Numbers in the order of the values, which may be text or dates."""
    if given is None:
        return None
    try:
        distinct, ranks = np.unique(np.asarray(given), return_inverse=True)
        if (distinct == distinct).all():
            return ranks
    except TypeError:
        pass
    raise ValueError(f"{name} has a missing value, or values that have no order")
