"""Fitting and predicting, which are the same for all the estimators but for their labels."""

import copy
import functools
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._auto import Blend, auto_options
from ._frames import is_frame
from ._job import Job
from ._model import Model
from ._parameters import Parameters, listed
from ._rows import Rows
from ._tables import Table, features_of
from ._usual_calls import (
    EVAL_LISTS,
    FIT_ARGUMENTS,
    FIT_PARAMETERS,
    IMPORTANCE_KINDS,
    PREDICT_ARGUMENTS,
    UsualCalls,
    first_rounds,
    renamed,
)
from ._usual_names import (
    UsualNames,
    as_spelt,
    errors_as_spelt,
    in_own_names,
    metrics_in,
    why_unknown,
)
from ._validation import validation_sets
from ._warnings import warn
from ._watching import KeepGoing, Listener, Round, early_stopping

E = TypeVar("E", bound="Estimator")


class Estimator(UsualNames, UsualCalls, BaseEstimator):
    """
    model_ : Model
        The trained model, which saves, explains and reports.
    history_ : list of dict
        For each validation set, each metric's values after each round, by the metric's name.
    best_rounds_ : int
        The rounds at which the metric that stopping follows was best; 0 with no validation set.
    blend_ : Blend or None
        Under `auto`: the members, and the loss and predictions out of fold.
    feature_importances_ : array
        Each feature's share of the splits' total gain, or else the figure of `importance_type`.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    booster_, best_iteration_, best_score_, evals_result_, best_iteration, best_score
        As in LightGBM and XGBoost.
    """

    # `groups` are most often meant for a splitter, so they are routed here only on request.
    __metadata_request__fit = {"groups": False}

    best_rounds_: int
    blend_: Blend | None
    # Whether it was fitted on a frame, so that an array may hold labels in the place of codes.
    _has_frame = True
    # A model holds durations as plain seconds, which the frame's array may not.
    _has_durations = False

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        eval_set: tuple[Any, ...] | Sequence[tuple[Any, ...]] | None = None,
        X_val: Table | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
        eval_X: Table | None = None,
        eval_y: ArrayLike | None = None,
        offsets: ArrayLike | None = None,
        qid: ArrayLike | None = None,
        group_sizes: ArrayLike | None = None,
        start_from: Model | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        keep_going: KeepGoing = None,
        callbacks: Sequence[Callable[[Round], bool | None] | early_stopping] | None = None,
        **usual: Any,
    ) -> Self:
        """Trains a model. Other threads run meanwhile, and Ctrl-C stops it.

        Parameters
        ----------
        X
            A NumPy array, a SciPy sparse matrix, or a pandas, Polars or Arrow frame.
        y
            A label for each row.
        sample_weight
            A row of weight 0 is left out altogether.
        eval_set
            A validation set, as `(X, y)`, `(X, y, sample_weight)` or `Rows`, or a list of them.
        X_val, y_val, sample_weight_val, eval_X, eval_y
            A validation set in parts, by scikit-learn's or LightGBM's names, so that a pipeline's
            `transform_input` can transform its features.
        offsets
            Added to the raw scores, such as the log of an exposure. `predict` then needs them too.
        qid, group_sizes
            For ranking: the ID of each row's query, or the number of rows in each query, in order.
            A frame may have a column "qid" instead, which is then no feature.
        start_from
            A model to which the rounds are added. The estimator takes its classes and columns.
        groups, times
            For the folds of `auto`. Rows of one group are held out together; with times, each fold
            trains on earlier rows. In ranking, `groups` is another name for `qid`.
        keep_going
            Called often with the share of the work done. If it returns False, training ends, and
            the rounds so far are kept.
        callbacks
            Added to the estimator's own.
        **usual
            The other arguments of `fit` in LightGBM and XGBoost, such as `eval_metric`,
            `eval_sample_weight`, `eval_qid`, `categorical_feature`, `init_score` and `verbose`.
        """
        self._forget()  # a failed fit must not leave the last one's model
        known = [*FIT_ARGUMENTS, *EVAL_LISTS, *_OTHER_FIT_ARGUMENTS]
        known += [name for name in FIT_PARAMETERS if hasattr(self, name)]
        if why := why_unknown("fit", usual, [*known, *Estimator.fit.__annotations__]):
            raise TypeError(why)
        settings, spellings = self._settings(callbacks, usual)
        own: dict[str, Any] = {
            "offsets": offsets,
            "group_sizes": group_sizes,
            "start_from": start_from,
        }
        own = renamed(own, usual, FIT_ARGUMENTS)
        start = _model_of(own.pop("start_from"))
        if settings._ranks():
            qid, groups = renamed({"qid": qid}, {"groups": groups}, {"groups": "qid"})["qid"], None
        apart = renamed(
            {"X_val": X_val, "y_val": y_val},
            {"eval_X": eval_X, "eval_y": eval_y},
            {"eval_X": "X_val", "eval_y": "y_val"},
        )
        sets = validation_sets(
            X, eval_set, Rows(apart["X_val"], apart["y_val"], sample_weight_val), usual
        )
        if settings.auto and (sets or start or qid is not None or own["group_sizes"] is not None):
            raise ValueError(
                "auto makes its own folds, and takes no eval_set, start_from or queries"
            )
        if not settings.auto and (groups is not None or times is not None):
            raise ValueError("groups and times are for the folds of auto=True")
        for name in ("effort", "max_bytes"):
            if not settings.auto and getattr(settings, name) is not None:
                raise ValueError(f"{name} is for auto=True")
        names = usual.get("feature_name", "auto")
        listener = Listener(settings.verbose, keep_going, settings.callbacks or ())
        fit: _core.Fit | _core.AutoFit
        with listener, errors_as_spelt(spellings):
            rows = Rows(X, y, sample_weight, **own)
            job = Job(settings, rows, qid, start, () if isinstance(names, str) else names)
            if settings.auto:
                fit = settings._auto_train(job, groups, times, listener)
            else:
                fit = job.train(sets, listener, spellings.get("patience"))
                settings.blend_ = None
        settings.model_ = job.with_notes(fit.model)
        for name in settings._fitted_names():
            setattr(self, name, getattr(settings, name))
        warn(as_spelt(message, spellings) for message in fit.warnings)
        return self

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        kind = self.importance_type or "gain"
        values = np.array(self.booster_._core.importances(IMPORTANCE_KINDS.get(kind, kind)))
        return values / values.sum() if self.importance_type is None and values.any() else values

    def set_params(self, **parameters: Any) -> Self:
        """As in scikit-learn."""
        if why := why_unknown(type(self).__name__, parameters, self.get_params()):
            raise ValueError(why)
        super().set_params(**parameters)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "n_estimators" not in state:  # release 1.1 stored its defaults, which were not given
            state |= {
                name: None for name, own in _DEFAULTS_OF_1_1.items() if state.get(name) == own
            }
        super().__setstate__(state)

    def _describe_task(self, options: _core.TaskOptions, y: Any) -> _core.IntervalOptions | None:
        """Completes what the library chooses the loss from. Returns any interval to calibrate."""
        raise NotImplementedError

    def _take_classes(self, y: Any, numbers: NDArray[np.float64], labels: list[str]) -> None:
        """Sets `classes_`, if there are any. `numbers` are the rows' places among the `labels`."""

    def _weigh_classes(self, options: _core.TrainOptions) -> None:
        pass

    def _ranks(self) -> bool:
        return False

    def _metrics(self) -> list[Any]:
        return listed(self.metrics)

    def _settings(self, callbacks: Any, usual: dict[str, Any]) -> tuple[Self, dict[str, str]]:
        """`in_own_names`, with the parameters that `fit` was given."""
        more = {name: usual[name] for name in FIT_PARAMETERS if usual.get(name) is not None}
        settings, spellings = in_own_names(self, more)
        settings.verbose = usual.get("verbose", settings.verbose)
        if added := metrics_in(usual.get("eval_metric")):  # LightGBM puts them first
            settings.metrics = added + [own for own in listed(settings.metrics) if own not in added]
        listeners = []
        for callback in (*listed(self.callbacks), *listed(callbacks)):
            if not isinstance(callback, early_stopping):
                listeners.append(callback)
            elif settings.patience is not None:
                raise ValueError(
                    f"give early_stopping or {spellings.get('patience', 'patience')}, not both"
                )
            else:
                settings.patience, spellings["patience"] = (
                    callback.stopping_rounds,
                    "early_stopping",
                )
                settings.min_change = callback.min_delta or settings.min_change
        settings.callbacks = listeners or None
        return settings, spellings

    def _auto_train(
        self, job: Job, groups: ArrayLike | None, times: ArrayLike | None, listener: Listener
    ) -> _core.AutoFit:
        options = auto_options(self, job.X.rows, groups, times)
        options.max_bytes = job.room_beside_notes(options.max_bytes)
        if job.interval is not None:
            options.interval = job.interval.level
        fit = _core.auto_train(
            job.X, job.labels, job.loss, job.data, options, job.options, listener, job.execution
        )
        self.blend_, self.best_rounds_, self.history_ = Blend._of(fit), 0, []
        return fit

    def _fitted_names(self) -> list[str]:
        return [name for name in vars(self) if name.endswith("_") or name in _PRIVATELY_FITTED]

    def _forget(self) -> None:
        for name in self._fitted_names():
            delattr(self, name)

    def _adopt(self, model: Model) -> None:
        self._forget()
        self.model_, self.n_features_in_ = model, model.features
        self.blend_, self.best_rounds_, self.history_ = None, 0, []
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, dtype=object)

    def _threads(self) -> int:
        return self.threads or self.n_jobs or 0

    def _input(self, X: Table) -> Table:
        """A frame as it is, or else the matrix of the model's features."""
        if "model_" not in vars(self):
            check_is_fitted(self)
        # scikit-learn's checks take many times as long as scoring a row, so a plain one skips them.
        is_plain = type(X) is np.ndarray and X.shape[1:] == (self.n_features_in_,) and len(X) > 0
        if not is_plain and is_frame(X):
            return X
        matrix = self._features_of(X, self.model_._core)
        if not is_plain or "feature_names_in_" in vars(self):
            validate_data(self, X, reset=False, skip_check_array=True)
        return matrix

    def _features_of(self, array: Table, source: _core.Model | _core.Dataset) -> _core.Matrix:
        return features_of(array, source, 0, self._has_frame, self._has_durations)

    def _predict(
        self, X: Table, offsets: ArrayLike | None, raw: bool = False
    ) -> NDArray[np.float64]:
        X = self._input(X)
        return self.model_.predict(X, raw=raw, offsets=offsets, threads=self._threads())

    def _predict_as_usual(self, X: Table, offsets: Any, usual: dict[str, Any], own: Any) -> Any:
        """Calls the method `own`, unless the `usual` arguments ask for another result."""
        if usual.get("start_iteration") == 0:
            del usual["start_iteration"]
        if why := why_unknown("predict", usual, [*PREDICT_ARGUMENTS, "offsets"]):
            raise TypeError(why)
        asked = renamed({"offsets": offsets}, usual, PREDICT_ARGUMENTS)
        early = copy.copy(self)
        early.model_ = model = first_rounds(self.booster_, asked.get("rounds"))
        if asked.get("leaves"):
            return model.predict_leaves(self._input(X), threads=self._threads())
        if asked.get("shap"):
            values = model.shap_values(self._input(X), threads=self._threads())
            return values.reshape(len(values), -1)
        if asked.get("raw"):
            return early._predict(X, asked["offsets"], raw=True)
        return own(early, X, asked["offsets"])


_PRIVATELY_FITTED = ("_evaluation", "_has_frame", "_has_durations", "_outputs")
_OTHER_FIT_ARGUMENTS = ("eval_metric", "feature_name", "verbose")

_DEFAULTS_OF_1_1 = {
    **{"rounds": 100, "learning_rate": 0.1, "effort": 2, "max_leaves": 31, "max_depth": 0},
    **{"min_rows": 20, "min_hessian": 1e-3, "min_gain": 0, "l2": 1, "l1": 0, "max_step": 0},
    **{"path_smoothing": 0, "growth": "leaf_wise", "categorical_max_one_against_rest": 4},
    **{"categorical_max_categories": 32, "categorical_min_group_rows": 100},
    **{"categorical_smoothing": 10, "categorical_l2": 10, "sampling_rows": 1},
    **{"sampling_method": "by_gradient", "features_per_tree": 1, "features_per_node": 1},
    **{"patience": 0, "min_change": 0, "max_bins": 255, "min_rows_per_bin": 3, "held_out": 0.2},
    **{"checkpoint_every": 10, "threads": 0, "histogram_bytes": 512 << 20},
}


def _model_of(start: object) -> Model | None:
    if start is None or isinstance(start, Model):
        return start
    if isinstance(start, Estimator):
        return start.booster_
    if isinstance(start, str | os.PathLike):
        return Model.load(start)
    raise TypeError("start_from must be a Model, a fitted estimator or the path of a model")


def completed(estimator: type[E]) -> type[E]:
    """Adds the shared parameters to the docstring, and a refusal of unknown ones to `__init__`."""
    sources = (estimator, Parameters, UsualNames, Estimator)
    parts = [inspect.cleandoc(source.__doc__ or "") for source in sources]
    estimator.__doc__ = "{}\n{}\n{}\n\nAttributes\n----------\n{}".format(*parts)
    plain, known = estimator.__init__, [each.name for each in fields(estimator)]

    @functools.wraps(plain)
    def checked(self: E, **parameters: Any) -> None:
        if why := why_unknown(estimator.__name__, parameters, known):
            raise TypeError(why)
        plain(self, **parameters)

    estimator.__init__ = checked  # type: ignore[assignment, method-assign]
    return estimator
