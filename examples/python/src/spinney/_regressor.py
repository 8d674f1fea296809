"""The estimator for numbers: regression, counts, quantiles, intervals, ranking and survival."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin

from . import _core
from ._estimator import Estimator, completed
from ._numbers import NumberEstimator
from ._parameters import assign, listed
from ._rows import numbers_of
from ._tables import Table
from ._usual_names import means
from ._warnings import warn

_LOSS_PARAMETERS = ("huber_delta", "tweedie_power", "rank_top", "aft_distribution", "aft_scale")


def _alpha(alpha: float, estimator: "Regressor") -> dict[str, Any]:
    loss = _core.short_loss_name(str(estimator.loss))
    if loss not in ("quantile", "huber"):
        # This is no error, since LightGBM ignores it too, and scikit-learn's checks set it.
        warn(["`alpha` is only for the quantile and huber losses; a penalty is `reg_alpha`"])
        return {}
    return {"quantile" if loss == "quantile" else "huber_delta": alpha}


@completed
@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(NumberEstimator, RegressorMixin, Estimator):
    """Gradient-boosted trees for one number a row, or for several if `y` is a matrix.

    Parameters
    ----------
    loss
        "l2", "l1", "quantile", "huber", "poisson", "gamma", "tweedie", "cross-entropy",
        "lambdamart", "aft" or "cox". By default, the one whose parameter is given, or else "l2".
        The last two take `survival_labels`. Or a function `f(y, raw_scores)` that returns the
        gradients and the hessians, in the shape of `y`.
    interval
        The share of new labels that `predict_interval` should hold. `predict` gives the median.
    quantile
        A level, or several rising levels, for which `predict` gives a column each.
    huber_delta, tweedie_power, rank_top, linear_relevance, aft_distribution, aft_scale
        Each is for the loss or metric of its name. `aft_scale` is fitted to the rows unless given.
    alpha, quantile_alpha, tweedie_variance_power
        LightGBM's and XGBoost's names for `quantile` or `huber_delta`, and for `tweedie_power`.
    """

    __metadata_request__score = {"groups": False}

    interval: float | None = None
    quantile: float | Sequence[float] | None = None
    huber_delta: float | None = None
    tweedie_power: float | None = None
    aft_distribution: str | None = None
    aft_scale: float | None = None
    alpha: float | None = means(_alpha)
    quantile_alpha: float | Sequence[float] | None = means("quantile")
    tweedie_variance_power: float | None = means("tweedie_power")

    def predict_interval(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """Rows x 2: the lower and upper bounds, at the level that `interval` had in `fit`."""
        if not self.booster_._core.has_interval:
            raise ValueError("the model has no interval; fit it with one, such as interval=0.9")
        return self._predict(X, offsets)[:, 1:]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _ranks(self) -> bool:
        if self.loss is None:
            return self.rank_top is not None
        return isinstance(self.loss, str) and _core.short_loss_name(self.loss) == "lambdamart"

    def _describe_task(self, options: _core.TaskOptions, y: Any) -> _core.IntervalOptions | None:
        options.labels = _core.LabelKind.amounts
        if callable(self.loss):
            options.loss = "l2"
            for name in ("interval", "quantile", *_LOSS_PARAMETERS):
                if getattr(self, name) is not None:
                    raise ValueError(f"option {name} cannot be set if the loss is a function")
        for name in (*_LOSS_PARAMETERS, "linear_relevance"):
            assign(options.parameters, name, getattr(self, name))
        assign(options.parameters, "quantiles", list(map(float, listed(self.quantile))), "quantile")
        # The columns of an array have no names to show that they are in another order.
        if (levels := options.parameters.quantiles) != sorted(levels):
            raise ValueError(f"option quantile must list rising levels: give {sorted(levels)}")
        if self.interval is None:
            return None
        interval = _core.IntervalOptions()
        assign(interval, "level", self.interval, "interval")
        assign(interval, "held_out", self.held_out)
        options.interval = interval.level
        return interval


def survival_labels(times: ArrayLike, events: ArrayLike) -> NDArray[np.float64]:
    """The `y` of the "aft" and "cox" losses: rows x 2, the bounds on the time of each event.

    An event is 1 where it was seen at that time, and 0 where it had not happened by then.
    """
    return _core.survival_labels(numbers_of(times, "times"), numbers_of(events, "events"))
