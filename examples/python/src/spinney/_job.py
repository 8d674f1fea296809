"""One fit's input, in the library's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from . import _core

KeepGoing: TypeAlias = Callable[[float], bool | None] | None


@dataclass
class Task:
    """What an estimator makes of its training labels."""

    loss: _core.Loss
    # From the caller's labels, in training or validation, to the library's.
    encode: Callable[[ArrayLike], NDArray[Any]]
    parameters: _core.LossParameters = field(default_factory=_core.LossParameters)
    class_labels: list[str] = field(default_factory=list)
    # Of `TrainOptions`, by path.
    options: dict[str, str] = field(default_factory=dict)
    interval: _core.IntervalOptions | None = None


@dataclass
class Job:
    table: _core.Matrix | _core.Columns
    labels: _core.Numbers
    task: Task
    data: _core.DatasetOptions
    options: _core.TrainOptions
    keep_going: KeepGoing
    execution: _core.Execution
