"""The parameters that all the estimators take, and the library's options that they stand for."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
from joblib import cpu_count
from sklearn.utils import check_random_state

from . import _core

# By name or by place.
Features: TypeAlias = Sequence[str | int]
# A name, or a function of arrays.
Named: TypeAlias = str | Callable[..., Any]


def _option(path: str, default: object = None) -> Any:
    """A parameter that is the member of `TrainOptions` at that path."""
    return field(default=default, metadata={"path": path})


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """
    rounds, learning_rate
        Each round adds a tree for each output, scaled by the rate. Here and below, None leaves the
        choice to the library, which takes 100 rounds at 0.1, and 31 leaves of at least 20 rows.
    decay, schedule
        The factor by which the rate falls each round, or a function from the round to a factor.
    fast
        Reach the same loss sooner, by shortcuts that the library chooses.
    auto, effort
        Blend several boosters, stopped early on folds, in the place of tuning. `effort` is from 1
        to 3, each step about three times the work.
    max_bytes
        Under `auto`, return the best model whose file is at most so large.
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
        What is measured on `eval_set`: names, or functions of the labels and the predictions.
        Training stops after `patience` rounds in which the first metric on the first set has not
        improved by more than `min_change`.
    held_out
        The share of the rows that is kept from the trees: for `patience` if there is no
        `eval_set`, and to calibrate an interval.
    callbacks
        Functions that are given a `Round` after each round. One that returns True ends training.
    verbose
        Whether to show a progress bar. By default a long fit has one, in a terminal or a notebook.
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

    loss: Named | None = None
    rounds: int | None = _option("rounds")
    learning_rate: float | None = _option("learning_rate")
    decay: float | None = None
    schedule: Callable[[int], float] | None = None
    fast: bool = _option("fast", False)
    auto: bool = False
    effort: int | None = None
    max_bytes: int | None = None
    derived_columns: bool | None = None

    max_leaves: int | None = _option("tree.max_leaves")
    max_depth: int | None = _option("tree.max_depth")
    min_rows: int | None = _option("tree.min_rows")
    min_hessian: float | None = _option("tree.min_hessian")
    min_rows_by_hessian: bool | None = _option("tree.min_rows_by_hessian")
    min_gain: float | None = _option("tree.min_gain")
    l2: float | None = _option("tree.l2")
    l1: float | None = _option("tree.l1")
    max_step: float | None = _option("tree.max_step")
    path_smoothing: float | None = _option("tree.path_smoothing")
    growth: Literal["leaf_wise", "depth_wise"] | None = _option("tree.growth")
    random_thresholds: bool = _option("tree.random_thresholds", False)
    vector_leaves: bool = _option("tree.vector_leaves", False)
    categorical_max_one_against_rest: int | None = _option("tree.categorical.max_one_against_rest")
    categorical_max_categories: int | None = _option("tree.categorical.max_categories")
    categorical_min_group_rows: int | None = _option("tree.categorical.min_group_rows")
    categorical_smoothing: float | None = _option("tree.categorical.smoothing")
    categorical_l2: float | None = _option("tree.categorical.l2")

    sampling_rows: float | None = _option("sampling.rows")
    sampling_method: Literal["by_gradient", "uniform"] | None = _option("sampling.method")
    features_per_tree: float | None = _option("sampling.features_per_tree")
    features_per_node: float | None = _option("sampling.features_per_node")
    random_state: int | np.random.RandomState | np.random.Generator | None = 0
    increasing: Features | None = _option("constraints.increasing")
    decreasing: Features | None = _option("constraints.decreasing")
    interactions: Sequence[Features] | None = _option("constraints.interactions")

    metrics: Named | Sequence[Named] | None = None
    patience: int | None = _option("early_stopping.patience")
    min_change: float | None = _option("early_stopping.min_change")
    held_out: float | None = None
    callbacks: Sequence[Callable[[Any], bool | None]] | None = None
    verbose: bool | int | None = None

    categorical: Features | None = None
    max_bins: int | None = None
    min_rows_per_bin: int | None = None
    absent_is_missing: bool = False
    missing_marks: Sequence[str | float] | None = None

    checkpoint: str | os.PathLike[str] | None = None
    checkpoint_every: int | None = None
    threads: int | None = None
    histogram_bytes: int | None = None


# From each option's path in the library to its name here.
NAMES = {each.metadata["path"]: each.name for each in fields(Parameters) if each.metadata} | {
    "sampling.seed": "random_state",
    "classes.weights": "class_weight",
    "classes.balanced": "class_weight",
}


def with_own_names(message: str) -> str:
    """The library's message, with the options that it names called as they are here."""
    return re.sub(r"\b[a-z_]+(\.[a-z_0-9]+)+", lambda path: NAMES.get(path[0], path[0]), message)


def assign(options: object, member: str, value: object, name: str = "") -> None:
    """Sets a member of one of the library's aggregates, unless the value is None.

    `name` is the member's name here, if that is another.
    """
    if value is None:
        return
    try:
        setattr(options, member, value.item() if isinstance(value, np.generic) else value)
    except TypeError:
        raise ValueError(f"option {name or member} cannot be {value!r}") from None


def listed(given: object) -> list[Any]:
    """A lone text, number or function counts as a list of one."""
    if given is None:
        return []
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]


def places_of(features: Features | None, names: Sequence[str], option: str) -> list[int]:
    given, places = listed(features), []
    place_of = {name: place for place, name in enumerate(names)} if given else {}
    for feature in given:
        if isinstance(feature, str) and feature in place_of:
            places.append(place_of[feature])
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
    """Only what was given is set, since the library fits the rest to the table.

    `names` are those of the features, if they have any.
    """
    options = _core.TrainOptions()
    for each in fields(Parameters):
        value = getattr(parameters, each.name)
        if not each.metadata or value is each.default:
            continue
        if each.name in ("increasing", "decreasing"):
            value = places_of(value, names, each.name)
        elif each.name == "interactions":
            value = [places_of(features, names, each.name) for features in listed(value)]
        options.set(each.metadata["path"], text_of(value))
    options.set("sampling.seed", text_of(_seed_of(parameters.random_state)))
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


def _seed_of(state: Any) -> object:
    if isinstance(state, np.random.Generator):
        return state.integers(2**31)
    return state if isinstance(state, Integral) else check_random_state(state).randint(2**31)


def dataset_options(parameters: Parameters) -> _core.DatasetOptions:
    options = _core.DatasetOptions()
    for name in ("max_bins", "min_rows_per_bin", "absent_is_missing"):
        assign(options, name, getattr(parameters, name))
    options.missing_marks = [str(mark) for mark in listed(parameters.missing_marks)]
    return options


def checkpoint_options(parameters: Parameters) -> _core.CheckpointOptions:
    options = _core.CheckpointOptions()
    assign(options, "path", parameters.checkpoint, "checkpoint")
    assign(options, "every", parameters.checkpoint_every, "checkpoint_every")
    return options


def threads_of(given: int | None) -> int:
    """The library's count. A negative one counts back from all the cores, as `n_jobs` does."""
    if given is None or given == 0 or given == -1:
        # By this variable joblib gives each of its workers a share of the cores.
        share = os.environ.get("OMP_NUM_THREADS", "")
        return int(share) if share.isdecimal() else 0
    if not isinstance(given, int | np.integer):
        raise ValueError(f"option threads cannot be {given!r}")
    return int(given) if given > 0 else max(1, int(cpu_count() + 1 + given))


def execution_of(parameters: Parameters) -> _core.Execution:
    execution = _core.Execution()
    assign(execution, "threads", threads_of(parameters.threads))
    assign(execution, "histogram_bytes", parameters.histogram_bytes)
    return execution
