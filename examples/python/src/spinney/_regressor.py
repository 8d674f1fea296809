"""The estimator for numbers: regression, counts, quantiles, intervals, ranking and survival."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._estimator import Estimator, with_shared_docs
from ._job import Task
from ._parameters import assign, listed
from ._rows import numbers_of
from ._tables import Table

# The loss that each parameter belongs to, and the metric that reads it too.
_USERS = {
    "interval": ("quantile", None),
    "quantile": ("quantile", "pinball"),
    "huber_delta": ("huber", "huber"),
    "tweedie_power": ("tweedie", "tweedie"),
    "rank_top": ("lambdamart", None),
    "aft_distribution": ("aft", "aft"),
    "aft_scale": ("aft", "aft"),
}


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):
    """Gradient-boosted trees for one number a row, or for several if `y` is a matrix.

    Parameters
    ----------
    loss
        "l2", "l1", "quantile", "huber", "poisson", "gamma", "tweedie", "cross-entropy",
        "lambdamart", "aft" or "cox". By default, the one whose parameter is given, or else "l2".
        The last two take `survival_labels`.
    interval, held_out
        The share of new labels that `predict_interval` should hold, and the share of the rows that
        is kept from the trees to calibrate it; `auto` uses its folds. `predict` gives the median.
    quantile
        A level, or several, for which `predict` gives a column each in rising order.
    huber_delta, tweedie_power, rank_top, linear_relevance, aft_distribution, aft_scale
        Each is for the loss or metric of its name.
    """

    loss: str | None = None
    interval: float | None = None
    held_out: float = 0.2
    quantile: float | Sequence[float] | None = None
    huber_delta: float | None = None
    tweedie_power: float | None = None
    rank_top: int | None = None
    linear_relevance: bool = False
    aft_distribution: str | None = None
    aft_scale: float | None = None

    def predict(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """A vector, or a column for each of several targets or quantiles."""
        predictions = self._predict(X, offsets)
        return predictions[:, 0] if self.model_._core.has_interval else predictions

    def predict_interval(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """Rows x 2: the lower and upper bounds, at the level that `interval` had in `fit`."""
        check_is_fitted(self)
        if not self.model_._core.has_interval:
            raise ValueError("the model has no interval; fit it with one, such as interval=0.9")
        return self._predict(X, offsets)[:, 1:]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _task(self, y: ArrayLike) -> Task:
        name, parameters = self._loss_name(), self._loss_parameters()
        task = Task(_core.Loss.named(name, parameters, 0), _labels_of, parameters)
        if self.interval is not None:
            task.interval = _core.IntervalOptions()
            assign(task.interval, "level", self.interval, "interval")
            assign(task.interval, "held_out", self.held_out)
            task.loss = _core.Loss.for_interval(task.interval.level)
        parameters.adopt(task.loss)
        targets = _labels_of(y).shape[1]
        if _core.loss_is_survival(name):
            if targets != 2:
                raise ValueError(f"for the {name} loss, y must be survival_labels(times, events)")
        elif targets > 1:
            if self.interval is not None or parameters.quantiles:
                raise ValueError("an interval, or a list of quantiles, is for one column of y")
            task.loss = task.loss.for_targets(targets)
        return task

    def _loss_name(self) -> str:
        given = [name for name in _USERS if getattr(self, name) is not None]
        wanted = self.loss or (_USERS[given[0]][0] if given else "l2")
        loss = _core.short_loss_name(str(wanted))
        if loss == "other" or _core.loss_has_classes(loss):
            raise ValueError(f"option loss cannot be {self.loss!r}; help(Regressor) lists them")
        if "interval" in given and "quantile" in given:
            raise ValueError("give interval or quantile, not both")
        for name in given:
            own_loss, metric = _USERS[name]
            if own_loss != loss and metric not in listed(self.metrics):
                raise ValueError(f"option {name} is for the {own_loss} loss, not {loss}")
        return loss

    def _loss_parameters(self) -> _core.LossParameters:
        parameters = _core.LossParameters()
        for name in (*_USERS.keys() - {"interval", "quantile"}, "linear_relevance"):
            if getattr(self, name) is not None:
                assign(parameters, name, getattr(self, name))
        levels = sorted(listed(self.quantile))
        if len(levels) == 1:
            assign(parameters, "quantile", levels[0])
        else:
            assign(parameters, "quantiles", levels, "quantile")
        return parameters


Regressor.__doc__ = with_shared_docs(Regressor.__doc__)


def _labels_of(y: ArrayLike) -> NDArray[np.float64]:
    """Rows x targets. Which values will do is for the loss to say."""
    try:
        labels: NDArray[np.float64] = check_array(
            y, ensure_2d=False, dtype=np.float64, ensure_all_finite=False
        )
    except ValueError as error:
        raise ValueError(f"y must be a vector or a matrix of numbers: {error}") from None
    return labels.reshape(len(labels), -1)


def survival_labels(times: ArrayLike, events: ArrayLike) -> NDArray[np.float64]:
    """The `y` of the "aft" and "cox" losses: rows x 2, the bounds on the time of each event.

    An event is 1 where it was seen at that time, and 0 where it had not happened by then.
    """
    return _core.survival_labels(numbers_of(times, "times"), numbers_of(events, "events"))
