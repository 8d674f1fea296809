# The compiled module, from binding/. Each name is the C++ library's, whose headers explain it.

import enum
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Doubles: TypeAlias = NDArray[np.float64]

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

class Columns:
    def add_view(self, name: str, values: NDArray[Any], /) -> None: ...
    def add_coded(self, name: str, places: NDArray[Any], labels: Sequence[str], /) -> None: ...
    @property
    def rows(self) -> int: ...

class Notation(enum.Enum):
    date = 1
    time = 2

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    @staticmethod
    def from_bytes(content: bytes, /) -> Model: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path, format: str, /) -> list[str]: ...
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
    def has_offsets(self) -> bool: ...
    @property
    def has_interval(self) -> bool: ...
    @property
    def is_one_against_all(self) -> bool: ...
    def columns_in(self, header: Sequence[str], /) -> list[int]: ...
    def read(self, columns: Columns, /) -> tuple[_Doubles, list[str]]: ...
    def find_classes(self, labels: Sequence[str], /) -> list[int | None]: ...
    def predict(self, X: Matrix, raw: bool, threads: int, /) -> _Doubles: ...
    def apply_link(self, scores: _Doubles, /) -> _Doubles: ...
    def shap_values(self, X: Matrix, threads: int, /) -> _Doubles: ...
    def total_gain(self) -> list[float]: ...
    def report(
        self,
        X: Matrix,
        labels: Numbers,
        weights: Numbers,
        offsets: Numbers,
        group_sizes: Numbers,
        title: str,
        threads: int,
        /,
    ) -> str: ...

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
    class_labels: list[str]
    absent_is_missing: bool
    start_from: Model | None
    ordered: dict[int, list[str]]
    notations: dict[int, Notation]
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
    def adopt(self, loss: Loss, /) -> None: ...

class Loss:
    @staticmethod
    def named(name: str, parameters: LossParameters, classes: int, /) -> Loss: ...
    @staticmethod
    def for_interval(level: float, /) -> Loss: ...
    def for_targets(self, targets: int, /) -> Loss: ...

class Metric:
    @staticmethod
    def named(name: str, parameters: LossParameters, /) -> Metric | None: ...

class AutoOptions:
    effort: int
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
        self, X: Matrix | Columns, y: Numbers, options: DatasetOptions, execution: Execution, /
    ) -> None: ...
    @staticmethod
    def with_derived_columns(
        X: Matrix | Columns,
        y: Numbers,
        loss: Loss,
        data: DatasetOptions,
        options: TrainOptions,
        execution: Execution,
        /,
    ) -> Dataset: ...
    def columns_in(self, header: Sequence[str], /) -> list[int]: ...
    def with_rows(
        self,
        X: Matrix | Columns,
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
    def history(self) -> list[tuple[int, str, list[float]]]: ...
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
    def members(self) -> list[tuple[str, float, int, float]]: ...
    def out_of_fold(self) -> _Doubles: ...
    @property
    def warnings(self) -> list[str]: ...

def auto_train(
    X: Matrix | Columns,
    y: Numbers,
    loss: Loss,
    data: DatasetOptions,
    options: AutoOptions,
    shared: TrainOptions,
    keep_going: Callable[[float], bool | None] | None,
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
    keep_going: Callable[[float], bool | None] | None,
    execution: Execution,
    /,
) -> Fit: ...
def with_notes(
    model: Model,
    table: Columns | None,
    label_column: str,
    weight_column: str | None,
    start: Model | None,
    /,
) -> Model: ...
def short_loss_name(name: str, /) -> str: ...
def loss_has_classes(name: str, /) -> bool: ...
def loss_is_survival(name: str, /) -> bool: ...
def survival_labels(times: Numbers, events: Numbers, /) -> _Doubles: ...
def save_file(path: _Path, content: str, /) -> None: ...
