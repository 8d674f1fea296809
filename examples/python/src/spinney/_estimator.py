"""Fitting, which is the same for both estimators but for their labels and losses."""

import inspect
import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._auto import Blend, auto_options
from ._frames import header_of, is_frame, name_of
from ._job import Job, KeepGoing, Task
from ._model import Model
from ._parameters import (
    Parameters,
    checkpoint_options,
    dataset_options,
    execution_of,
    listed,
    metrics_of,
    places_of,
    train_options,
    with_own_names,
)
from ._rows import Rows, numbers_of
from ._tables import Table, columns_of, matrix_of
from ._warnings import warn


class Estimator(Parameters, BaseEstimator):
    """
    model_ : Model
        The trained model, which saves, explains and reports.
    history_ : list of dict
        For each validation set, each metric's values after each round, by the metric's name.
    best_rounds_ : int
        The rounds at which the first metric was best; 0 with no validation set.
    blend_ : Blend or None
        Under `auto`: the members, and the loss and predictions out of fold.
    feature_importances_ : array
        Each feature's share of the splits' total gain.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    model_: Model
    history_: list[dict[str, NDArray[np.float64]]]
    best_rounds_: int
    blend_: Blend | None

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        eval_set: tuple[Any, ...] | Sequence[tuple[Any, ...]] | None = None,
        offsets: ArrayLike | None = None,
        group_sizes: ArrayLike | None = None,
        start_from: Model | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        keep_going: KeepGoing = None,
    ) -> Self:
        """Trains a model. Other threads run meanwhile, and Ctrl-C stops it.

        Parameters
        ----------
        X
            A NumPy array, a SciPy sparse matrix, or a pandas or Polars frame. NaN is missing.
        y
            A label for each row.
        sample_weight
            A row of weight 0 is left out altogether.
        eval_set
            A validation set, as `(X, y)`, `(X, y, sample_weight)` or `Rows`, or a list of them.
        offsets
            Added to the raw scores, such as the log of an exposure. `predict` then needs them too.
        group_sizes
            For ranking: the number of rows in each group, in order.
        start_from
            A model to which the rounds are added.
        groups, times
            For the folds of `auto`. Rows of one group are held out together; with times, each fold
            trains on earlier rows.
        keep_going
            Called often with the share of the work done. If it returns False, training ends, and
            the rounds so far are kept.
        """
        if self.__sklearn_is_fitted__():
            del self.model_  # a failed fit must not leave the last one's model
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        if start_from is not None and not isinstance(start_from, Model):
            raise TypeError("start_from must be a Model, such as an estimator's model_")
        if self.auto and any(each is not None for each in (eval_set, start_from, group_sizes)):
            raise ValueError(
                "auto makes its own folds, and takes no eval_set, start_from or group_sizes"
            )
        if not self.auto and (groups is not None or times is not None):
            raise ValueError("groups and times are for the folds of auto=True")
        fit: _core.Fit | _core.AutoFit
        try:
            job = self._job(Rows(X, y, sample_weight, offsets, group_sizes), start_from, keep_going)
            if self.auto:
                fit = self._auto_train(job, groups, times)
            else:
                fit = self._train(job, _validation_sets(eval_set))
        except ValueError as error:
            if len(error.args) == 1:
                error.args = (with_own_names(str(error)),)
            raise
        frame = job.table if isinstance(job.table, _core.Columns) else None
        weight_column = None if sample_weight is None else name_of(sample_weight)
        self.model_ = Model(
            _core.with_notes(fit.model, frame, name_of(y), weight_column, job.data.start_from)
        )
        warn(map(with_own_names, fit.warnings))
        return self

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        gains = np.array(self.model_._core.total_gain())
        return gains / gains.sum() if gains.any() else gains

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _task(self, y: ArrayLike) -> Task:
        raise NotImplementedError

    def _job(self, rows: Rows, start: Model | None, keep_going: KeepGoing) -> Job:
        data = dataset_options(self)
        table, names = self._training_table(rows.X, start, data)
        task = self._task(rows.y)
        labels, data.weights, data.offsets, data.group_sizes = _numbers(rows, table.rows, task)
        if rows.sample_weight is not None and not np.asarray(rows.sample_weight).any():
            raise ValueError("sample_weight is zero in every row")
        data.class_labels = task.class_labels
        options = train_options(self, names)
        for path, text in task.options.items():
            options.set(path, text)
        return Job(table, labels, task, data, options, keep_going, execution_of(self))

    def _train(self, job: Job, validation: list[Rows]) -> _core.Fit:
        if self.patience and not validation:
            raise ValueError("option patience needs an eval_set")
        if not self.derived_columns:
            dataset = _core.Dataset(job.table, job.labels, job.data, job.execution)
        elif self.interactions is not None:
            raise ValueError("give derived_columns or interactions, not both")
        else:
            dataset = _core.Dataset.with_derived_columns(
                job.table, job.labels, job.task.loss, job.data, job.options, job.execution
            )
        fit = _core.train(
            dataset,
            job.task.loss,
            job.task.interval,
            job.options,
            [self._validation_set(dataset, rows, job) for rows in validation],
            metrics_of(self, job.task.parameters),
            checkpoint_options(self),
            job.keep_going,
            job.execution,
        )
        self.blend_, self.best_rounds_ = None, fit.best_rounds
        self.history_ = [{} for _ in validation]
        names = itertools.cycle(listed(self.metrics))
        for place, own_name, values in fit.history:
            name = next(names, own_name.lower().replace(" ", "-"))
            self.history_[place][name] = np.array(values)
        return fit

    def _auto_train(
        self, job: Job, groups: ArrayLike | None, times: ArrayLike | None
    ) -> _core.AutoFit:
        options = auto_options(self, job.table.rows, groups, times)
        if job.task.interval is not None:
            options.interval = job.task.interval.level
        fit = _core.auto_train(
            job.table,
            job.labels,
            job.task.loss,
            job.data,
            options,
            job.options,
            job.keep_going,
            job.execution,
        )
        self.blend_, self.best_rounds_, self.history_ = Blend._of(fit), 0, []
        return fit

    def _training_table(
        self, X: Table, start: Model | None, data: _core.DatasetOptions
    ) -> tuple[_core.Matrix | _core.Columns, list[str]]:
        """With the names of the features. Their kinds go into `data`."""
        names = header_of(X) if is_frame(X) else []
        categorical = places_of(self.categorical, names, "categorical")
        table: _core.Matrix | _core.Columns
        if not is_frame(X):
            table, data.categorical = matrix_of(X), categorical
        elif 0 in X.shape:
            raise ValueError(f"X is an empty frame, of shape {X.shape}")
        elif start is not None and start.feature_names:
            table = start._columns(X)
        elif strays := [place for place in categorical if not 0 <= place < len(names)]:
            raise ValueError(f"option categorical holds {strays[0]}, which is no column of X")
        else:
            table = columns_of(X, range(len(names)), categorical, data)
        validate_data(self, X, skip_check_array=True)
        if start is None:
            return table, names
        data.start_from = start._core
        return table, start.feature_names or names

    def _validation_set(self, dataset: _core.Dataset, rows: Rows, job: Job) -> _core.Dataset:
        table: _core.Matrix | _core.Columns
        if is_frame(rows.X):
            table = columns_of(rows.X, dataset.columns_in(header_of(rows.X)))
        else:
            table = self._matrix(rows.X)
        return dataset.with_rows(table, *_numbers(rows, table.rows, job.task), job.execution)

    def _matrix(self, X: Table) -> _core.Matrix:
        matrix = matrix_of(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return matrix

    def _predict(
        self, X: Table, offsets: ArrayLike | None, raw: bool = False
    ) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.predict(
            X if is_frame(X) else self._matrix(X),
            raw=raw,
            offsets=offsets,
            threads=execution_of(self).threads,
        )


def _validation_sets(given: tuple[Any, ...] | Sequence[tuple[Any, ...]] | None) -> list[Rows]:
    if given is None:
        return []
    is_one = isinstance(given, tuple) and not all(isinstance(each, tuple) for each in given)
    sets = [given] if is_one else given
    if not all(isinstance(each, tuple) and 2 <= len(each) <= len(Rows._fields) for each in sets):
        raise ValueError("eval_set must be (X, y), (X, y, sample_weight), Rows or a list of those")
    return [Rows(*each) for each in sets]


def _numbers(
    rows: Rows, count: int, task: Task
) -> tuple[_core.Numbers, _core.Numbers, _core.Numbers, _core.Numbers]:
    return (
        numbers_of(task.encode(rows.y), "y", count),
        numbers_of(rows.sample_weight, "sample_weight", count),
        numbers_of(rows.offsets, "offsets", count),
        numbers_of(rows.group_sizes, "group_sizes"),
    )


def with_shared_docs(docs: str | None) -> str | None:
    """Completes an estimator's docstring, which ends among its own parameters."""
    if docs is None:
        return None
    parts = [inspect.cleandoc(text or "") for text in (docs, Parameters.__doc__, Estimator.__doc__)]
    return "{}\n{}\n\nAttributes\n----------\n{}".format(*parts)
