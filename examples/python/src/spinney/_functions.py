"""Losses and metrics that are Python functions of arrays, and metrics by their usual names."""

import inspect
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

_Doubles = NDArray[np.float64]

_USUAL_METRICS = {
    **dict.fromkeys(["l1", "mean_absolute_error", "regression_l1"], "mae"),
    **dict.fromkeys(["l2", "mean_squared_error", "regression"], "mse"),
    **dict.fromkeys(["l2_root", "root_mean_squared_error"], "rmse"),
    **dict.fromkeys(["binary_logloss", "multi_logloss", "mlogloss", "cross_entropy"], "log-loss"),
    **dict.fromkeys(["binary_error", "multi_error", "merror"], "error"),
    **dict.fromkeys(["average_precision", "aucpr"], "average-precision"),
    "quantile": "pinball",
}


class _Function:
    """Calls `f(y, scores)`, with the weights and the groups' sizes too if it asks for them."""

    def __init__(self, function: Callable[..., Any], has_classes: bool) -> None:
        self._function, self._has_classes = function, has_classes
        parameters = list(inspect.signature(function).parameters.values())[2:]
        by_place = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        self._extras = sum(
            p.default is p.empty or p.name in ("weight", "group") for p in by_place[:2]
        )
        self._by_name = not self._extras and any(p.name == "sample_weight" for p in parameters)
        self.takes_weights = self._by_name or self._extras > 0

    def __call__(self, y: _Doubles, scores: _Doubles, weights: _Doubles, starts: list[int]) -> Any:
        labels = y.astype(np.int64) if self._has_classes else y
        arrays = [each[:, 0] if each.shape[1] == 1 else each for each in (labels, scores)]
        extras = [weights[:, 0] if weights.size else None, np.diff(starts) if starts else None]
        if self._by_name:
            return self._function(*arrays, sample_weight=extras[0])
        return self._function(*arrays, *extras[: self._extras])


def loss_of(function: Callable[..., Any], like: _core.Loss, has_classes: bool) -> _core.Loss:
    """The loss whose derivatives the function gives, with the outputs and the link of `like`."""
    call = _Function(function, has_classes)

    def derive(
        y: _Doubles, scores: _Doubles, weights: _Doubles, starts: list[int]
    ) -> tuple[_Doubles, _Doubles]:
        # The library applies the weights, so those that the function has applied are taken out.
        applied = weights.copy() if call.takes_weights and weights.size else 1.0
        answer = call(y, scores, weights, starts)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise ValueError("the loss must return a pair: the gradients and the hessians")
        gradients, hessians = (_in_shape(each, scores.shape) / applied for each in answer)
        return gradients, hessians

    return _core.loss_of_function(derive, like)


def _in_shape(given: Any, shape: tuple[int, ...]) -> _Doubles:
    values = np.asarray(given, dtype=np.float64)
    wanted = shape[:1] if shape[1] == 1 else shape
    if values.shape not in ((), shape, wanted):
        raise ValueError(f"the loss must return arrays of shape {wanted}, not {values.shape}")
    return np.full(shape, values) if values.ndim == 0 else values.reshape(shape)


class Metric:
    """A metric of the library, under the name that the user knows it by.

    A function tells its name and direction only when it is called. So the library always makes
    `sign * value` least, and `sign` is settled by the time there is a value.
    """

    def __init__(
        self, given: Any, loss: _core.Loss, parameters: _core.LossParameters, has_classes: bool
    ) -> None:
        self.sign, self.is_default = 1.0, given is None
        if given is None:
            self.core = loss.metric
            self.name = self.core.name.lower().replace(" ", "-")
        elif callable(given):
            self.name = getattr(getattr(given, "func", given), "__name__", "metric")
            self._call = _Function(given, has_classes)
            self.core = _core.metric_of_function(self.name, self._measurer(), loss)
        elif isinstance(given, str) and (
            core := _core.Metric.named(_USUAL_METRICS.get(given, given), parameters)
        ):
            self.name, self.core = given, core
        else:
            raise ValueError(
                f"option metrics holds {given!r}, and not a function or one of: "
                + _core.metric_names
            )

    def _measurer(self) -> Callable[..., float]:
        # The garbage collector cannot see through the library's metric, so it must not own `self`.
        metric = weakref.proxy(self)

        def measure(*arrays: Any) -> float:
            answer = metric._call(*arrays)
            if isinstance(answer, tuple) and len(answer) == 3:
                metric.name, value, higher_is_better = answer
            elif np.ndim(answer) == 0 and answer is not None:
                value, higher_is_better = answer, metric.name.endswith("_score")
            else:
                raise ValueError(
                    f"the metric {metric.name} must return a number, or (name, number, "
                    "higher_is_better); for several metrics, give a list of functions"
                )
            metric.sign = -1.0 if higher_is_better else 1.0
            return float(metric.sign * value)

        return measure


def by_name(metrics: Sequence[Metric], values: Sequence[Any], signed: bool) -> dict[str, Any]:
    """The library's values, with their signs restored if they are `signed`.

    Metrics of one name, such as two lambdas, are told apart by their places.
    """
    named: dict[str, Any] = {}
    for place, (metric, value) in enumerate(zip(metrics, values, strict=True)):
        name = f"{metric.name}_{place}" if metric.name in named else metric.name
        named[name] = metric.sign * value if signed else value
    return named
