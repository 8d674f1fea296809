# The compiled module, from binding/. Each name is the C++ library's, whose headers explain it.

import enum
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._watching import Listener

_Path: TypeAlias = str | os.PathLike[str]
_Doubles: TypeAlias = NDArray[np.float64]
_Result = TypeVar("_Result")
# Of the labels, the scores, the weights and the starts of the groups.
_OfRows: TypeAlias = Callable[[_Doubles, _Doubles, _Doubles, list[int]], _Result]

version: str
metric_names: str

class Matrix:
    @staticmethod
    def dense(values: NDArray[Any], /) -> Matrix: ...
    @staticmethod
    def sparse(
        values: NDArray[Any],
        indices: NDArray[Any],
        starts: NDArray[Any],
        rows: int,
        columns: int,
        by_rows: bool,
        /,
    ) -> Matrix: ...
    @property
    def rows(self) -> int: ...

class Numbers:
    def __init__(self, values: NDArray[Any] = ..., /) -> None: ...

class Notation(enum.Enum):
    date = 1
    time = 2

class Column:
    @staticmethod
    def view(name: str, values: NDArray[Any], /) -> Column: ...
    @staticmethod
    def from_arrow(name: str, stream: object, /) -> Column | None: ...
    def with_labels(self, labels: Sequence[str], /) -> Column: ...
    def declare_categorical(self) -> None: ...
    def declare_ordered(self) -> None: ...
    def declare_notation(self, notation: Notation, /) -> None: ...

class Columns:
    def __init__(self, columns: Sequence[Column], /) -> None: ...

class Labels:
    def __init__(self, columns: Sequence[Column], event: Column | None, /) -> None: ...

class LabelKind(enum.Enum):
    any = 0
    classes = 1
    amounts = 2

class TaskOptions:
    loss: str
    parameters: LossParameters
    interval: float | None
    metrics: list[str]
    labels: LabelKind
    has_groups: bool
    start_from: Model | None

class Task:
    loss: Loss
    parameters: LossParameters
    classes: list[str]
    warnings: list[str]
    def read(self, labels: Labels, /) -> _Doubles: ...

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    @staticmethod
    def from_bytes(content: bytes, /) -> Model: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path, format: str, prefix: str, /) -> list[str]: ...
    def warnings(self) -> list[str]: ...
    def with_category_labels(self, category_columns: Sequence[str], codes: bool, /) -> Model: ...
    def first_rounds(self, count: int, /) -> Model: ...
    @property
    def features(self) -> int: ...
    @property
    def outputs(self) -> int: ...
    @property
    def rounds(self) -> int: ...
    @property
    def feature_names(self) -> list[str]: ...
    @property
    def class_labels(self) -> list[str]: ...
    @property
    def output_names(self) -> list[str]: ...
    @property
    def category_labels(self) -> list[list[str]]: ...
    @property
    def classes(self) -> int: ...
    @property
    def class_threshold(self) -> float: ...
    @property
    def loss_name(self) -> str: ...
    def loss_parameters(self) -> LossParameters: ...
    @property
    def has_interval(self) -> bool: ...
    @property
    def is_one_against_all(self) -> bool: ...
    def predict(self, X: Matrix, raw: bool, offsets: Offsets, threads: int, /) -> _Doubles: ...
    def predict_leaves(self, X: Matrix, threads: int, /) -> NDArray[np.int32]: ...
    def feature_values(self, X: Matrix, /) -> _Doubles: ...
    def shap_values(self, X: Matrix, threads: int, /) -> _Doubles: ...
    def report(self, rows: LabelledRows, title: str, threads: int, /) -> str: ...
    def refit(
        self, rows: LabelledRows, learning_rate: float | None, l2: float | None, threads: int, /
    ) -> Model: ...
    @property
    def trees(self) -> int: ...
    def column_names(self) -> list[str]: ...
    def nodes(self, tree: int, /) -> list[dict[str, Any]]: ...
    def importances(self, kind: str, /) -> list[float]: ...
    def audit(self, rows: LabelledRows, threads: int, /) -> list[dict[str, Any]]: ...

class Offsets:
    def __init__(self, values: float | Numbers = ..., /) -> None: ...

class LabelledRows:
    def __init__(
        self, X: Matrix, y: Numbers, weights: Numbers, offsets: Numbers, group_sizes: Numbers, /
    ) -> None: ...

class TrainOptions:
    def set(self, path: str, text: str, /) -> None: ...
    def values_by_name(self) -> dict[str, Any]: ...
    def set_schedule(self, schedule: Callable[[int], float], /) -> None: ...
    def set_decay(self, factor: float, /) -> None: ...

class DatasetOptions:
    categorical: list[int]
    weights: Numbers
    offsets: Numbers
    group_sizes: Numbers
    max_bins: int
    min_rows_per_bin: int
    feature_names: list[str]
    class_labels: list[str]
    absent_is_missing: bool
    start_from: Model | None
    missing_marks: list[str]

class LossParameters:
    quantile: float | None
    quantiles: list[float]
    huber_delta: float | None
    tweedie_power: float | None
    rank_top: int | None
    linear_relevance: bool
    aft_distribution: str | None
    aft_scale: float | None

class Loss:
    @staticmethod
    def named(name: str, parameters: LossParameters, /) -> Loss: ...
    @property
    def metric(self) -> Metric: ...

class Metric:
    @staticmethod
    def named(name: str, parameters: LossParameters, /) -> Metric | None: ...
    @property
    def name(self) -> str: ...
    def of(
        self, predictions: _Doubles, y: Numbers, weights: Numbers, group_sizes: Numbers, /
    ) -> float: ...

class AutoOptions:
    effort: int
    max_bytes: int
    groups: Numbers
    times: Numbers
    derived_columns: bool
    interval: float

class IntervalOptions:
    level: float
    held_out: float

class CheckpointOptions:
    path: _Path
    every: int

class Execution:
    threads: int
    histogram_bytes: int

class Dataset:
    def __init__(
        self, X: Matrix, y: Numbers, options: DatasetOptions, execution: Execution, /
    ) -> None: ...
    @staticmethod
    def with_derived_columns(
        X: Matrix,
        y: Numbers,
        loss: Loss,
        data: DatasetOptions,
        options: TrainOptions,
        listener: Listener,
        execution: Execution,
        /,
    ) -> Dataset: ...
    def subset(self, rows: Sequence[int], execution: Execution, /) -> Dataset: ...
    def with_rows(
        self,
        X: Matrix,
        y: Numbers,
        weights: Numbers,
        offsets: Numbers,
        group_sizes: Numbers,
        execution: Execution,
        /,
    ) -> Dataset: ...

class Fit:
    @property
    def model(self) -> Model: ...
    @property
    def best_rounds(self) -> int: ...
    @property
    def history(self) -> list[list[float]]: ...
    @property
    def warnings(self) -> list[str]: ...

class AutoFit:
    @property
    def model(self) -> Model: ...
    @property
    def folds(self) -> int: ...
    @property
    def metric(self) -> str: ...
    @property
    def loss(self) -> float: ...
    @property
    def members(self) -> list[tuple[str, float, int, float, bool]]: ...
    def out_of_fold(self) -> _Doubles: ...
    @property
    def warnings(self) -> list[str]: ...

class CrossValidation:
    @property
    def best_rounds(self) -> int: ...
    @property
    def means(self) -> list[list[float]]: ...
    @property
    def deviations(self) -> list[list[float]]: ...
    @property
    def models(self) -> list[Model]: ...
    @property
    def warnings(self) -> list[str]: ...

class Fold:
    def __init__(self, training: Sequence[int], held_out: Sequence[int], /) -> None: ...
    @property
    def training(self) -> list[int]: ...
    @property
    def held_out(self) -> list[int]: ...

def holdout(data: Dataset, loss: Loss, share: float, options: TrainOptions, /) -> Fold: ...
def folds(
    data: Dataset, loss: Loss, count: int, groups: Numbers, options: TrainOptions, /
) -> list[Fold]: ...
def cross_validate(
    data: Dataset,
    loss: Loss,
    options: TrainOptions,
    folds: Sequence[Fold],
    metrics: Sequence[Metric],
    listener: Listener,
    execution: Execution,
    /,
) -> tuple[CrossValidation, _Doubles]: ...
def auto_train(
    X: Matrix,
    y: Numbers,
    loss: Loss,
    data: DatasetOptions,
    options: AutoOptions,
    shared: TrainOptions,
    listener: Listener,
    execution: Execution,
    /,
) -> AutoFit: ...
def train(
    data: Dataset,
    loss: Loss,
    interval: IntervalOptions | None,
    options: TrainOptions,
    validation: Sequence[Dataset],
    metrics: Sequence[Metric],
    checkpoint: CheckpointOptions,
    listener: Listener,
    execution: Execution,
    /,
) -> Fit: ...
def room_beside_notes(
    max_bytes: int,
    complete_features: Sequence[int],
    label_column: str,
    weight_column: str | None,
    /,
) -> int: ...
def with_notes(
    model: Model,
    complete_features: Sequence[int],
    label_column: str,
    weight_column: str | None,
    start: Model | None,
    /,
) -> Model: ...
def short_loss_name(name: str, /) -> str: ...
def loss_of_function(derive: _OfRows[tuple[_Doubles, _Doubles]], like: Loss, /) -> Loss: ...
def metric_of_function(name: str, measure: _OfRows[float], loss: Loss, /) -> Metric: ...
def survival_labels(times: Numbers, events: Numbers, /) -> _Doubles: ...
def choose_task(labels: Labels, options: TaskOptions, /) -> Task: ...
def read_classes(labels: Labels, classes: Sequence[str], /) -> _Doubles: ...
def read_times(column: Column, /) -> _Doubles: ...
def read_groups(column: Column, /) -> _Doubles: ...
def usable_threads() -> int: ...
def feature_names(source: Model | Dataset, /) -> list[str]: ...
def kinds_of_features(source: Model | Dataset, /) -> tuple[bool, bool, bool]: ...
def wanted_columns(source: Model | Dataset, header: Sequence[str], /) -> list[tuple[int, bool]]: ...
def read_columns(
    source: Model | Dataset, columns: Columns, threads: int, /
) -> tuple[_Doubles, list[str]]: ...
def training_matrix(
    columns: Columns, data: DatasetOptions, execution: Execution, /
) -> tuple[_Doubles, list[int], list[str]]: ...
def save_file(path: _Path, content: str, /) -> None: ...
