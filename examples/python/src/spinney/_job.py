"""One table and its task, in the library's terms, and the ways to train on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import validate_data

from . import _core
from ._frames import has_durations, header_of, is_frame, name_of
from ._functions import Metric, by_name, loss_of
from ._model import Model
from ._parameters import (
    assign,
    checkpoint_options,
    dataset_options,
    execution_of,
    places_of,
    train_options,
)
from ._queries import in_queries
from ._rows import Rows, labels_of, numbers_of
from ._tables import features_of, training_table
from ._usual_calls import Evaluation
from ._validation import ValidationSet
from ._warnings import warn
from ._watching import Listener

if TYPE_CHECKING:
    from ._estimator import Estimator

_HELD_OUT = 0.2


class Job:
    """`estimator` has only its own parameters, and gets the attributes that describe the table."""

    def __init__(
        self,
        estimator: "Estimator",
        rows: Rows,
        qid: ArrayLike | None = None,
        start: Model | None = None,
        feature_names: Sequence[str] = (),
    ) -> None:
        if rows.y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        self.estimator, self.start, self._given = estimator, start, (rows, qid)
        self.execution = execution_of(estimator)
        # Where each row came from, if those of a query had to be brought together.
        self.order: NDArray[np.intp] | None = None
        self._has_queries = estimator._ranks() or qid is not None
        if self._has_queries:
            rows, self.order = in_queries(rows, qid)
        self.rows = rows
        self._read_features(feature_names)
        self._read_labels()
        self.options = train_options(estimator, self._names)
        estimator._weigh_classes(self.options)

    def dataset(self, listener: Listener) -> _core.Dataset:
        if not self.estimator.derived_columns:
            return self._plain_dataset()
        if self.estimator.interactions is not None:
            raise ValueError("give derived_columns or interactions, not both")
        return _core.Dataset.with_derived_columns(
            self.X, self.labels, self.loss, self.data, self.options, listener, self.execution
        )

    def metrics(self) -> list[Metric]:
        given = self.estimator._metrics() or [None]
        return [Metric(each, self.loss, self._task.parameters, self._has_classes) for each in given]

    def train(
        self, sets: list[ValidationSet], listener: Listener, stopped_by: str | None
    ) -> _core.Fit:
        """Also gives the estimator its curves. `stopped_by` is the usual name of its `patience`."""
        names, metrics = [each.name for each in sets], self.metrics()
        if self.estimator.patience and not sets:
            dataset, held_out = self._hold_out(listener)
            validation, names = [held_out], ["held_out"]
        else:
            dataset = self.dataset(listener)
            validation = [self._validation_set(dataset, each) for each in sets]
        others = [place for place, each in enumerate(sets) if not each.is_training]
        followed_set = others[-1] if stopped_by and others else 0
        followed_metric = len(metrics) - 1 if stopped_by == "early_stopping_rounds" else 0

        # The library follows the first metric on the first set, so both lists are rotated.
        def read(values: Sequence[Any]) -> list[dict[str, Any]]:
            count = len(metrics)
            by_set = [values[first : first + count] for first in range(0, len(values), count)]
            return [
                by_name(metrics, _rotated(own, -followed_metric), signed=True)
                for own in _rotated(by_set, -followed_set)
            ]

        listener.read = read
        fit = _core.train(
            dataset,
            self.loss,
            self.interval,
            self.options,
            _rotated(validation, followed_set),
            [metric.core for metric in _rotated(metrics, followed_metric) if validation],
            checkpoint_options(self.estimator),
            listener,
            self.execution,
        )
        self.estimator.history_ = read([np.array(curve) for curve in fit.history])
        self.estimator.best_rounds_ = fit.best_rounds
        last_round = fit.best_rounds - 1 if self.estimator.patience else -1
        self.estimator._evaluation = Evaluation(
            names, followed_set, followed_metric, last_round, metrics[0].is_default
        )
        return fit

    def with_notes(self, model: _core.Model) -> Model:
        """The model, with what the program would note of the training table."""
        return Model(_core.with_notes(model, *self._notes(), self.data.start_from))

    def room_beside_notes(self, max_bytes: int) -> int:
        return _core.room_beside_notes(max_bytes, *self._notes())

    def _notes(self) -> tuple[Sequence[int], str, str | None]:
        weights = self.rows.sample_weight
        return self._complete, name_of(self.rows.y), None if weights is None else name_of(weights)

    def _read_features(self, feature_names: Sequence[str]) -> None:
        estimator, (X, _, weights, offsets, group_sizes) = self.estimator, self.rows
        self._names = header_of(X) if is_frame(X) else list(feature_names)
        if list(feature_names) not in ([], self._names):
            raise ValueError("feature_name is for an array; rename the columns of a frame")
        self.data = data = dataset_options(estimator)
        data.feature_names = list(feature_names)
        data.start_from = None if self.start is None else self.start._core
        data.weights = numbers_of(weights, "sample_weight")
        categorical = places_of(estimator.categorical, self._names, "categorical")
        self.X, self._complete = training_table(X, categorical, data, self.execution)
        data.weights = numbers_of(weights, "sample_weight", self.X.rows)
        data.offsets = numbers_of(offsets, "offsets", self.X.rows)
        data.group_sizes = numbers_of(group_sizes, "group_sizes")
        if weights is not None and not np.asarray(weights).any():
            raise ValueError("sample_weight is zero in every row")
        estimator._has_frame, estimator._has_durations = is_frame(X), has_durations(X)
        if not is_frame(X):
            validate_data(estimator, X, skip_check_array=True)
        if self.start is not None:
            self._names = self.start.feature_names or self._names
        if is_frame(X):
            estimator.n_features_in_ = len(self._names)
            if all(isinstance(name, str) for name in getattr(X, "column_names", X.columns)):
                estimator.feature_names_in_ = np.array(self._names, dtype=object)

    def _read_labels(self) -> None:
        estimator, options = self.estimator, _core.TaskOptions()
        options.start_from = self.data.start_from
        options.has_groups = self.rows.group_sizes is not None
        options.metrics = [each for each in estimator._metrics() if each in _WITH_PARAMETERS]
        if not callable(estimator.loss):
            assign(options, "loss", estimator.loss)
        self.interval = estimator._describe_task(options, self.rows.y)
        self._has_classes = options.labels == _core.LabelKind.classes
        labels = labels_of(self.rows.y, self._has_classes)
        self._task = task = _core.choose_task(labels, options)
        warn(task.warnings)
        numbers = task.read(labels)
        estimator._take_classes(self.rows.y, numbers, task.classes)
        self.labels, self.data.class_labels = numbers_of(numbers, "y", self.X.rows), task.classes
        self.loss = task.loss
        if callable(estimator.loss):
            self.loss = loss_of(estimator.loss, task.loss, self._has_classes)

    def _plain_dataset(self) -> _core.Dataset:
        return _core.Dataset(self.X, self.labels, self.data, self.execution)

    def _hold_out(self, listener: Listener) -> tuple[_core.Dataset, _core.Dataset]:
        share = _HELD_OUT if self.estimator.held_out is None else self.estimator.held_out
        if not isinstance(share, int | float | np.number) or not 0 < share < 1:
            raise ValueError(f"option held_out must be above 0 and below 1, not {share!r}")
        every = self._plain_dataset()
        fold = _core.holdout(every, self.loss, share, self.options)
        kept, held_out = fold.training, fold.held_out
        if not self.estimator.derived_columns:
            return every.subset(kept, self.execution), every.subset(held_out, self.execution)
        # The held-out labels must have no part in the derived columns, so they get no weight there.
        self.data.weights = self._weights_of(kept)
        dataset, data = self.dataset(listener), self.data
        parts = (self._weights_of(held_out), data.offsets, data.group_sizes)
        return dataset, dataset.with_rows(self.X, self.labels, *parts, self.execution)

    def _weights_of(self, places: list[int]) -> _core.Numbers:
        weights, given = np.zeros(self.X.rows), self.rows.sample_weight
        weights[places] = 1 if given is None else np.ravel(given)[places]
        return numbers_of(weights, "sample_weight")

    def _validation_set(self, dataset: _core.Dataset, given: ValidationSet) -> _core.Dataset:
        rows, qid = given.rows, given.qid
        if given.is_training and qid is None and rows.group_sizes is None:
            rows, qid = rows._replace(group_sizes=self._given[0].group_sizes), self._given[1]
        if self._has_queries or qid is not None:
            rows, _ = in_queries(rows, qid)
        if not is_frame(rows.X):
            X = self.estimator._features_of(rows.X, dataset)
            validate_data(self.estimator, rows.X, reset=False, skip_check_array=True)
        else:
            X = features_of(rows.X, dataset, self.execution.threads)
            if not self._names and isinstance(
                getattr(rows.X, "column_names", rows.X.columns)[0], str
            ):
                warn([_UNTRANSFORMED])
        return dataset.with_rows(
            X,
            numbers_of(self._task.read(labels_of(rows.y, self._has_classes)), "y", X.rows),
            numbers_of(rows.sample_weight, "sample_weight", X.rows),
            numbers_of(rows.offsets, "offsets", X.rows),
            numbers_of(rows.group_sizes, "group_sizes"),
            self.execution,
        )


# The metrics that read a parameter of a loss, and so excuse it under another loss.
_WITH_PARAMETERS = ("pinball", "huber", "tweedie", "aft")

_UNTRANSFORMED = (
    "a validation set is a frame with names, but X is an array. A pipeline does not transform "
    "eval_set: leave it out, or pass X_val by the pipeline's transform_input"
)


def _rotated(items: Sequence[Any], first: int) -> list[Any]:
    return [*items[first:], *items[:first]]
