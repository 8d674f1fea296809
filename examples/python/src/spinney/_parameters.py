"""The parameters that both estimators take, and the library's options that they stand for."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from sklearn.utils import check_random_state

from . import _core

T = TypeVar("T")

# By name or by place.
Features: TypeAlias = Sequence[str | int]


def _option(path: str, default: T) -> T:
    """A parameter that is the member of `TrainOptions` at that path."""
    return field(default=default, metadata={"path": path})


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """
    rounds, learning_rate
        Each round adds a tree for each output, scaled by the rate.
    decay, schedule
        The factor by which the rate falls each round, or a function from the round to a factor.
    fast
        Reach the same loss sooner, by shortcuts that the library chooses.
    auto, effort
        Blend several boosters, stopped early on folds, in the place of tuning. `effort` is from 1
        to 3, each step about three times the work.
    derived_columns
        Let the model derive columns from its features. By default, only under `auto`.
    max_leaves, max_depth, min_rows, min_hessian, min_rows_by_hessian, min_gain
        Limits on a tree and its leaves. A depth of 0 is no limit.
    l2, l1, max_step, path_smoothing
        Penalties and caps on leaf values.
    growth, random_thresholds, vector_leaves
        Which leaf is split next; one random cut for each feature; one tree for all outputs.
    categorical_max_one_against_rest, categorical_max_categories, categorical_min_group_rows
        Limits on splits of categories.
    categorical_smoothing, categorical_l2
        Penalties on them.
    sampling_rows, sampling_method, features_per_tree, features_per_node
        The shares of rows and features that are drawn, and how the rows are.
    random_state
        The seed. None or a `RandomState` gives one at each fit.
    increasing, decreasing, interactions
        Features in which scores are monotone, and sets that may share a branch; by name or place.
    metrics, patience, min_change
        What is measured on `eval_set`. Training stops after `patience` rounds in which the first
        metric on the first set has not improved by more than `min_change`.
    categorical
        Features to take as categories: a frame's values become labels, and an array holds codes.
    max_bins, min_rows_per_bin
        How finely each feature is binned.
    absent_is_missing, missing_marks
        Whether an entry that sparse input leaves out is missing, and what else in a frame is.
    checkpoint, checkpoint_every
        A file from which training resumes, and the rounds between its writes.
    threads, histogram_bytes
        Neither changes the model. At 0 threads, it takes OMP_NUM_THREADS, or else all cores.
    """

    rounds: int = _option("rounds", 100)
    learning_rate: float = _option("learning_rate", 0.1)
    decay: float | None = None
    schedule: Callable[[int], float] | None = None
    fast: bool = _option("fast", False)
    auto: bool = False
    effort: int = 2
    derived_columns: bool | None = None

    max_leaves: int = _option("tree.max_leaves", 31)
    max_depth: int = _option("tree.max_depth", 0)
    min_rows: int = _option("tree.min_rows", 20)
    min_hessian: float = _option("tree.min_hessian", 1e-3)
    min_rows_by_hessian: bool | None = _option("tree.min_rows_by_hessian", None)
    min_gain: float = _option("tree.min_gain", 0.0)
    l2: float = _option("tree.l2", 1.0)
    l1: float = _option("tree.l1", 0.0)
    max_step: float = _option("tree.max_step", 0.0)
    path_smoothing: float = _option("tree.path_smoothing", 0.0)
    growth: Literal["leaf_wise", "depth_wise"] = _option("tree.growth", "leaf_wise")
    random_thresholds: bool = _option("tree.random_thresholds", False)
    vector_leaves: bool = _option("tree.vector_leaves", False)
    categorical_max_one_against_rest: int = _option("tree.categorical.max_one_against_rest", 4)
    categorical_max_categories: int = _option("tree.categorical.max_categories", 32)
    categorical_min_group_rows: int = _option("tree.categorical.min_group_rows", 100)
    categorical_smoothing: float = _option("tree.categorical.smoothing", 10.0)
    categorical_l2: float = _option("tree.categorical.l2", 10.0)

    sampling_rows: float = _option("sampling.rows", 1.0)
    sampling_method: Literal["by_gradient", "uniform"] = _option("sampling.method", "by_gradient")
    features_per_tree: float = _option("sampling.features_per_tree", 1.0)
    features_per_node: float = _option("sampling.features_per_node", 1.0)
    random_state: int | np.random.RandomState | None = _option("sampling.seed", 0)
    increasing: Features | None = _option("constraints.increasing", None)
    decreasing: Features | None = _option("constraints.decreasing", None)
    interactions: Sequence[Features] | None = _option("constraints.interactions", None)

    metrics: str | Sequence[str] | None = None
    patience: int = _option("early_stopping.patience", 0)
    min_change: float = _option("early_stopping.min_change", 0.0)

    categorical: Features | None = None
    max_bins: int = 255
    min_rows_per_bin: int = 3
    absent_is_missing: bool = False
    missing_marks: Sequence[str | float] | None = None

    checkpoint: str | os.PathLike[str] | None = None
    checkpoint_every: int = 10
    threads: int = 0
    histogram_bytes: int = 512 << 20


# From each option's path in the library to its name here.
NAMES = {each.metadata["path"]: each.name for each in fields(Parameters) if each.metadata} | {
    "classes.weights": "class_weight",
    "classes.balanced": "class_weight",
}


def with_own_names(message: str) -> str:
    """The library's message, with the options that it names called as they are here."""
    return re.sub(r"\b[a-z_]+(\.[a-z_0-9]+)+", lambda path: NAMES.get(path[0], path[0]), message)


def assign(options: object, member: str, value: object, name: str = "") -> None:
    """Sets a member of one of the library's aggregates. `name` is its name here, if another."""
    try:
        setattr(options, member, value.item() if isinstance(value, np.generic) else value)
    except TypeError:
        raise ValueError(f"option {name or member} cannot be {value!r}") from None


def listed(given: object) -> list[Any]:
    """A lone text or number counts as a list of one."""
    if given is None:
        return []
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]


def places_of(features: Features | None, names: Sequence[str], option: str) -> list[int]:
    places = []
    for feature in listed(features):
        if isinstance(feature, str) and feature in names:
            places.append(names.index(feature))
        elif isinstance(feature, Integral) and not isinstance(feature, bool):
            places.append(int(feature))
        else:
            raise ValueError(f"option {option} holds {feature!r}, which is no column of X")
    return places


def text_of(value: Any) -> str:
    """As `set_option` reads it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list):
        separator = ";" if value and isinstance(value[0], list) else ","
        return separator.join(map(text_of, value))
    return str(value)


def train_options(parameters: Parameters, names: Sequence[str]) -> _core.TrainOptions:
    """`names` are those of the features, if they have any."""
    options = _core.TrainOptions()
    for each in fields(Parameters):
        value = getattr(parameters, each.name)
        if not each.metadata or (value is None and each.default is None):
            continue
        if each.name in ("increasing", "decreasing"):
            value = places_of(value, names, each.name)
        elif each.name == "interactions":
            value = [places_of(features, names, each.name) for features in listed(value)]
        elif each.name == "random_state" and not isinstance(value, Integral):
            value = check_random_state(value).randint(2**31)
        options.set(each.metadata["path"], text_of(value))
    if parameters.decay is not None and parameters.schedule is not None:
        raise ValueError("give decay or schedule, not both")
    if parameters.decay is not None:
        if not isinstance(parameters.decay, Real):
            raise ValueError(f"option decay cannot be {parameters.decay!r}")
        options.set_decay(float(parameters.decay))
    if (schedule := parameters.schedule) is not None:
        if not callable(schedule):
            raise ValueError(f"option schedule must be a function of the round, not {schedule!r}")
        options.set_schedule(lambda done: float(schedule(done)))
    return options


def dataset_options(parameters: Parameters) -> _core.DatasetOptions:
    options = _core.DatasetOptions()
    for name in ("max_bins", "min_rows_per_bin", "absent_is_missing"):
        assign(options, name, getattr(parameters, name))
    options.missing_marks = [str(mark) for mark in listed(parameters.missing_marks)]
    return options


def checkpoint_options(parameters: Parameters) -> _core.CheckpointOptions:
    options = _core.CheckpointOptions()
    assign(options, "path", parameters.checkpoint or "", "checkpoint")
    assign(options, "every", parameters.checkpoint_every, "checkpoint_every")
    return options


def execution_of(parameters: Parameters) -> _core.Execution:
    execution = _core.Execution()
    assign(execution, "threads", parameters.threads)
    assign(execution, "histogram_bytes", parameters.histogram_bytes)
    # By this variable joblib gives each of its workers a share of the cores.
    share = os.environ.get("OMP_NUM_THREADS", "")
    if execution.threads == 0 and share.isdecimal():
        execution.threads = int(share)
    return execution


def metrics_of(parameters: Parameters, of_loss: _core.LossParameters) -> list[_core.Metric]:
    metrics = []
    for name in listed(parameters.metrics):
        metric = _core.Metric.named(name, of_loss) if isinstance(name, str) else None
        if metric is None:
            raise ValueError(f"option metrics holds {name!r}, and not one of: {_core.metric_names}")
        metrics.append(metric)
    return metrics
