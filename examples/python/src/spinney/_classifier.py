"""The estimator for classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import column_or_1d

from . import _core
from ._estimator import Estimator, completed
from ._frames import is_series
from ._model import Model
from ._parameters import text_of
from ._rows import labels_of, numbers_of
from ._tables import Table


@completed
@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    """Gradient-boosted trees for two or more classes, which `classes_` lists in sorted order.

    Parameters
    ----------
    loss
        "binary", "softmax" or "one-against-all". By default, the first for two classes and the
        second for more. Or a function `f(y, raw_scores)` that returns the gradients and the
        hessians; its `y` holds the classes' numbers, and its scores are the default loss's.
    class_weight
        A factor on the weights of each class, by label, or "balanced" for equal totals.
    scale_pos_weight, num_class
        As in LightGBM and XGBoost: a factor on the second of two classes, and the classes in `y`.
    """

    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    scale_pos_weight: float | None = None
    num_class: int | None = None

    # The model's number for each of `classes_`, if their orders differ. The library puts the text
    # "2" before "10", and scikit-learn's metrics expect the reverse.
    _outputs = cast("NDArray[np.intp] | None", None)

    def predict(self, X: Table, offsets: ArrayLike | None = None, **usual: Any) -> NDArray[Any]:
        """The likeliest class of each row.

        `usual` are LightGBM's and XGBoost's arguments, such as `num_iteration` and `raw_score`.
        """
        if usual:
            return np.asarray(self._predict_as_usual(X, offsets, usual, Classifier.predict))
        chances = self._predict(X, offsets)
        if chances.ndim == 1:
            return self._model_classes().take(chances > self.model_._core.class_threshold)
        return self._model_classes().take(chances.argmax(axis=1))

    def predict_proba(
        self, X: Table, offsets: ArrayLike | None = None, **usual: Any
    ) -> NDArray[np.float64]:
        """Rows x classes, in the order of `classes_`. Each row sums to 1."""
        if usual:
            return np.asarray(self._predict_as_usual(X, offsets, usual, Classifier.predict_proba))
        chances = self._predict(X, offsets)
        if chances.ndim == 1:
            both = np.empty((len(chances), 2))
            both[:, 0], both[:, 1] = 1 - chances, chances
            chances = both
        elif self.model_._core.is_one_against_all:
            chances /= chances.sum(axis=1, keepdims=True)
        return chances if self._outputs is None else chances[:, self._outputs]

    def decision_function(self, X: Table, offsets: ArrayLike | None = None) -> NDArray[np.float64]:
        """The raw scores: rows x classes, or for two classes a vector that favours the second."""
        scores = self._predict(X, offsets, raw=True)
        if self._outputs is not None:
            scores = -scores if scores.ndim == 1 else scores[:, self._outputs]
        return scores[:, 1] - scores[:, 0] if scores.shape[1:] == (2,) else scores

    def score(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offsets: ArrayLike | None = None,
    ) -> float:
        """The accuracy."""
        labels_of(y, as_classes=True)  # scikit-learn would read what a mask hides
        numbers_of(sample_weight, "sample_weight")
        return float(accuracy_score(y, self.predict(X, offsets), sample_weight=sample_weight))

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def _describe_task(self, options: _core.TaskOptions, y: Any) -> None:
        options.labels = _core.LabelKind.classes
        if not is_series(y):
            _refuse_fractions(column_or_1d(np.asarray(y), warn=True))
        elif "float" in str(getattr(y, "dtype", "")).lower():
            _refuse_fractions(np.asarray(y))

    def _take_classes(self, y: Any, numbers: NDArray[np.float64], labels: list[str]) -> None:
        if self.num_class not in (None, len(labels)) and (self.num_class, len(labels)) != (1, 2):
            raise ValueError(f"option num_class is {self.num_class}, but y has {len(labels)}")
        # One row of each class gives its label in the caller's own type.
        rows = np.full(len(labels), -1)
        rows[numbers[:, 0].astype(np.intp)] = np.arange(len(numbers))
        column = y if hasattr(y, "iloc") or hasattr(y, "gather") else np.asarray(y)
        seen = np.asarray(_safe_indexing(column, rows.clip(min=0))).ravel()
        classes = [
            label if isinstance(own, str) and own.strip() == label else own
            for own, label in zip(seen.tolist(), labels, strict=True)
        ]
        for place in np.flatnonzero(rows < 0):
            classes[place] = _value_of(labels[place], like=classes[place])
        if any(isinstance(own, float) for own in classes):
            _refuse_fractions(np.array([own for own in classes if isinstance(own, float)]))
        self._sort_classes(np.array(classes, dtype=str if seen.dtype.kind == "U" else seen.dtype))

    def _sort_classes(self, of_model: NDArray[Any]) -> None:
        try:
            order = np.argsort(of_model)
        except TypeError:
            raise ValueError("Unknown label type: y mixes labels that have no order") from None
        self.classes_ = of_model[order]
        self._outputs = None if (np.diff(order) > 0).all() else order

    def _model_classes(self) -> NDArray[Any]:
        return self.classes_ if self._outputs is None else self.classes_[np.argsort(self._outputs)]

    def _weigh_classes(self, options: _core.TrainOptions) -> None:
        given, classes = self.class_weight, self._model_classes().tolist()
        if self.scale_pos_weight is not None:
            if given is not None:
                raise ValueError("give scale_pos_weight or class_weight, not both")
            if len(classes) != 2:
                raise ValueError("option scale_pos_weight is for two classes; give class_weight")
            given = {self.classes_.tolist()[1]: self.scale_pos_weight}
        if given is None:
            return
        if given == "balanced":
            options.set("classes.balanced", "true")
            return
        if not isinstance(given, Mapping):
            raise ValueError(f'option class_weight must be a dict or "balanced", not {given!r}')
        known = set(classes)
        strays = [label for label in given if label not in known]
        # A fold may lack a class, so a stray label is a mistake only if some class has no weight.
        if strays and any(label not in given for label in classes):
            raise ValueError(f"option class_weight holds {strays[0]!r}, which is no class of y")
        options.set("classes.weights", text_of([given.get(label, 1) for label in classes]))

    def _adopt(self, model: Model) -> None:
        if model._core.classes == 0:
            raise ValueError("the model has no classes; load it into a Regressor")
        super()._adopt(model)
        labels = model.class_labels or list(map(str, range(model._core.classes)))
        are_whole = all(label.removeprefix("-").isdecimal() for label in labels)
        are_plain = are_whole and [str(int(label)) for label in labels] == labels
        like = False if labels == ["False", "True"] else 0 if are_plain else ""
        self._sort_classes(np.array([_value_of(label, like) for label in labels]))


def _value_of(label: str, like: object) -> object:
    """A model's label, in the type of another of the caller's labels."""
    if isinstance(like, bool):
        return label.lower() in ("true", "1")
    try:
        return type(like)(label) if isinstance(like, int | float) else label
    except ValueError:
        raise ValueError(f"y holds numbers, but the model has the class {label!r}") from None


def _refuse_fractions(labels: NDArray[Any]) -> None:
    if labels.dtype.kind == "f" and (fractions := labels[np.modf(labels)[0] ** 2 > 0]).size:
        raise ValueError(
            f"Unknown label type: y holds continuous values such as {fractions[0]}; use Regressor"
        )
