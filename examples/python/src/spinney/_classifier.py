"""The estimator for classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import column_or_1d

from . import _core
from ._estimator import Estimator, with_shared_docs
from ._frames import label_of
from ._job import Task
from ._parameters import text_of
from ._tables import Table


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    """Gradient-boosted trees for two or more classes, which `classes_` lists in sorted order.

    Parameters
    ----------
    loss
        "binary", "softmax" or "one-against-all". By default, the first for two classes and the
        second for more.
    class_weight
        A factor on the weights of each class, by label, or "balanced" for equal totals.
    """

    loss: str | None = None
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None

    def predict(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X, offsets).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels

    def predict_proba(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """Rows x classes, in the order of `classes_`. Each row sums to 1."""
        chances = self._predict(X, offsets)
        if chances.ndim == 1:
            return np.column_stack([1 - chances, chances])
        if self.model_._core.is_one_against_all:
            chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def decision_function(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """The raw scores: rows x classes, or for two classes a vector that favours the second."""
        scores = self._predict(X, offsets, raw=True)
        return scores[:, 1] - scores[:, 0] if scores.shape[1:] == (2,) else scores

    def _task(self, y: ArrayLike) -> Task:
        # scikit-learn would turn a nullable column into floats.
        self.classes_ = _classes_in(column_or_1d(np.asarray(y), warn=True))
        count = len(self.classes_)
        if count < 2:
            raise ValueError("y has only one class, and a classifier needs two or more")
        loss = self.loss or ("binary" if count == 2 else "softmax")
        if not isinstance(loss, str) or not _core.loss_has_classes(loss):
            raise ValueError(
                f"option loss must be binary, softmax or one-against-all, not {self.loss!r}"
            )
        if count > 2 and _core.short_loss_name(loss) == "binary":
            raise ValueError(f"the binary loss takes two classes, but y has {count}")
        return Task(
            _core.Loss.named(loss, _core.LossParameters(), count),
            self._encode,
            class_labels=[label_of(label) for label in self.classes_],
            options=self._class_options(),
        )

    def _encode(self, y: ArrayLike) -> NDArray[Any]:
        labels = column_or_1d(np.asarray(y))
        places: NDArray[Any]
        if labels.dtype.kind == self.classes_.dtype.kind != "O":
            places = np.searchsorted(self.classes_, labels).clip(max=len(self.classes_) - 1)
            unknown = self.classes_[places] != labels
        else:
            place_of = {label: place for place, label in enumerate(self.classes_.tolist())}
            places = np.array([place_of.get(label, -1) for label in labels.tolist()])
            unknown = places < 0
        if unknown.any():
            raise ValueError(
                f"eval_set holds the label {labels[unknown].tolist()[0]!r}, which y lacks"
            )
        return places

    def _class_options(self) -> dict[str, str]:
        given = self.class_weight
        if given is None:
            return {}
        if given == "balanced":
            return {"classes.balanced": "true"}
        if not isinstance(given, Mapping):
            raise ValueError(f'option class_weight must be a dict or "balanced", not {given!r}')
        classes = self.classes_.tolist()
        strays = [label for label in given if label not in classes]
        # A fold may lack a class, so a stray label is a mistake only if some class has no weight.
        if strays and any(label not in given for label in classes):
            raise ValueError(f"option class_weight holds {strays[0]!r}, which is no class of y")
        return {"classes.weights": text_of([given.get(label, 1) for label in classes])}


Classifier.__doc__ = with_shared_docs(Classifier.__doc__)


def _classes_in(labels: NDArray[Any]) -> NDArray[Any]:
    # Numbers are sorted sooner than hashed, and text the other way round.
    if labels.dtype.kind in "biuf":
        distinct = np.unique(labels, return_counts=True)[0].tolist()
    else:
        distinct = list(set(labels.tolist()))
    for label in distinct:
        if label is None or str(label) in ("<NA>", "NaT") or label != label:
            raise ValueError("y has a missing label")
        if isinstance(label, float) and not label.is_integer():
            raise ValueError(
                f"Unknown label type: y holds continuous values such as {label}; use Regressor"
            )
    try:
        return np.array(sorted(distinct), dtype=labels.dtype)
    except TypeError:
        raise ValueError("Unknown label type: y mixes labels that have no order") from None
