"""What `auto=True` takes, and what it finds."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._parameters import Parameters, assign
from ._rows import groups_of, times_of

# It chooses the other parameters itself.
_LEFT_TO_THE_CALLER = {
    *("loss", "auto", "effort", "max_bytes", "derived_columns", "random_state", "verbose"),
    *("increasing", "decreasing", "interactions", "max_bins", "min_rows_per_bin"),
    *("categorical", "absent_is_missing", "missing_marks", "threads", "histogram_bytes"),
}


class Member(NamedTuple):
    """One kind of booster: its weight in the blend, its rounds, and its own out-of-fold loss.

    It was `cut_off` if the budget of rounds ended it while it was still improving.
    """

    name: str
    weight: float
    rounds: int
    loss: float
    cut_off: bool = False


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
        value = getattr(parameters, each.name)
        is_given = bool(value) if each.default is False else value is not None
        if is_given and each.name not in _LEFT_TO_THE_CALLER:
            raise ValueError(f"option {each.name} cannot be set with auto, which chooses its own")
    options = _core.AutoOptions()
    for name in ("effort", "max_bytes", "derived_columns"):
        assign(options, name, getattr(parameters, name))
    options.groups, options.times = groups_of(groups, rows), times_of(times, rows)
    return options
