"""Cross-validation that bins the table once, and stops all the folds at one round."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import check_cv

from . import _core
from ._estimator import Estimator
from ._frames import header_of, is_frame
from ._functions import by_name
from ._job import Job
from ._model import Model
from ._queries import COLUMN
from ._rows import Rows, groups_of
from ._tables import Table
from ._usual_names import as_spelt, errors_as_spelt
from ._warnings import warn
from ._watching import Listener


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """What `cv` found.

    `history` and `deviation` have each metric's mean and standard deviation over the folds, after
    each round. The metric that stopping follows was best at `best_rounds`, where the means were
    `scores`. `out_of_fold` has the predictions of those rounds, shaped as by `Model.predict`. Each
    is from the last of the `models` that held its row out, or is NaN if none did.
    """

    best_rounds: int
    scores: dict[str, float]
    history: dict[str, NDArray[np.float64]] = field(repr=False)
    deviation: dict[str, NDArray[np.float64]] = field(repr=False)
    models: list[Model] = field(repr=False)
    out_of_fold: NDArray[np.float64] = field(repr=False)


def cv(
    estimator: Estimator,
    X: Table,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    cv: Any = 5,
    groups: ArrayLike | None = None,
    offsets: ArrayLike | None = None,
    qid: ArrayLike | None = None,
    group_sizes: ArrayLike | None = None,
) -> CrossValidation:
    """Measures the estimator's `metrics` on each fold after each round. It is left unfitted.

    With `patience`, all the folds stop once the mean of the first metric no longer improves.

    Parameters
    ----------
    cv
        A scikit-learn splitter, pairs of the training and the held-out rows' places, or the number
        of folds that the library deals: by class for a classifier, and with queries whole.
    groups
        For the splitter, or to be held out together by the library's folds.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError("cv takes a Classifier, a Regressor or a Ranker, and then X and y")
    settings, spellings = clone(estimator)._settings(None, {})
    for name in ("auto", "max_bytes", "derived_columns", "interval", "checkpoint", "callbacks"):
        if getattr(settings, name, None):
            raise ValueError(
                f"option {name} cannot be set in cv; scikit-learn's cross_validate takes it"
            )
    if settings._ranks() and group_sizes is None:
        in_frame = is_frame(X) and COLUMN in header_of(X)
        qid = np.asarray(X[COLUMN]) if qid is None and in_frame else groups if qid is None else qid
        groups = qid if groups is None else groups
    with Listener(settings.verbose) as listener, errors_as_spelt(spellings):
        job = Job(settings, Rows(X, y, sample_weight, offsets, group_sizes), qid)
        dataset, metrics = job.dataset(listener), job.metrics()
        if spellings.get("patience") == "early_stopping_rounds":
            metrics.insert(0, metrics.pop())
        order = np.arange(job.X.rows) if job.order is None else job.order
        place_of = np.argsort(order)
        if not isinstance(cv, Integral):
            splits = check_cv(cv).split(X, y, groups)
            folds = [_core.Fold(*(place_of[part].tolist() for part in split)) for split in splits]
        else:
            ids = None if groups is None or groups is qid else np.asarray(groups)[order]
            folds = _core.folds(dataset, job.loss, int(cv), groups_of(ids, len(order)), job.options)
        cores = [metric.core for metric in metrics]
        found, held_out = _core.cross_validate(
            dataset, job.loss, job.options, folds, cores, listener, job.execution
        )
    warn(as_spelt(message, spellings) for message in found.warnings)
    history = by_name(metrics, list(map(np.array, found.means)), signed=True)
    return CrossValidation(
        found.best_rounds,
        {name: float(curve[found.best_rounds - 1]) for name, curve in history.items()},
        history,
        by_name(metrics, list(map(np.array, found.deviations)), signed=False),
        [job.with_notes(model) for model in found.models],
        held_out[place_of, 0] if held_out.shape[1] == 1 else held_out[place_of],
    )
