"""A trained model, from spinney or from another library."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._frames import header_of, is_frame, label_of
from ._report import Report
from ._rows import numbers_of
from ._tables import Table, columns_of, matrix_of
from ._warnings import warn


class Model:
    """An immutable model. Get one from `Model.load`, or from a fitted estimator's `model_`.

    Where a method takes `X`, a frame's columns are found by name, and others are ignored. An array
    or a sparse matrix has the features in the model's order, with categories as their codes.
    `threads=0` takes all the cores that the process may use; results never depend on it.
    """

    def __init__(self, core: _core.Model) -> None:
        if not isinstance(core, _core.Model):
            raise TypeError("a Model comes from Model.load, Model.from_bytes or an estimator")
        self._core = core

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        category_columns: Sequence[str] = (),
        codes: bool = False,
    ) -> Self:
        """Reads a model in any format that the library knows, which it tells from the content.

        Parameters
        ----------
        category_columns
            For a LightGBM model whose file leaves it open: the columns that were pandas categories.
        codes
            The input will hold codes in the place of all category labels.
        """
        os.stat(path)  # so that a missing file raises FileNotFoundError
        core = _core.Model.load(path).with_category_labels(category_columns, codes)
        warn(core.warnings())
        return cls(core)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """The model whose file holds these bytes, in any format that `load` reads."""
        core = _core.Model.from_bytes(bytes(memoryview(content)))
        warn(core.warnings())
        return cls(core)

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes in spinney's format."""
        return self._core.to_bytes()

    def save(
        self,
        path: str | os.PathLike[str],
        format: Literal["spinney", "lightgbm", "onnx"] = "spinney",
    ) -> None:
        """Writes the model. If that fails, a file that was there stays whole."""
        warn(self._core.save(path, format))

    @property
    def features(self) -> int:
        """The number of features."""
        return self._core.features

    @property
    def outputs(self) -> int:
        """The number of predictions for a row. Two classes may have one: that of the second."""
        return self._core.outputs

    @property
    def rounds(self) -> int:
        """The number of rounds of boosting."""
        return self._core.rounds

    @property
    def feature_names(self) -> list[str]:
        """Empty if the model was trained on an array."""
        return self._core.feature_names

    @property
    def class_labels(self) -> list[str]:
        """Empty unless the model is a classifier that knows them."""
        return self._core.class_labels

    @property
    def output_names(self) -> list[str]:
        """Of an interval's outputs, or of several quantiles. Empty for other models."""
        return self._core.output_names

    def first_rounds(self, count: int) -> Self:
        """The model as it stood after `count` rounds."""
        return type(self)(self._core.first_rounds(count))

    def predict(
        self, X: Table, *, raw: bool = False, offsets: ArrayLike | None = None, threads: int = 0
    ) -> NDArray[np.float64]:
        """Rows x outputs, or a vector if there is one output. A classifier gives probabilities.

        Parameters
        ----------
        raw
            Give the scores from before the link.
        offsets
            Added to the raw scores, as in training: one for each row, or rows x outputs.
        """
        if offsets is None:
            if self._core.has_offsets and not raw:
                warn(["the model was trained with offsets, and none are given; pass `offsets`"])
            scores = self._core.predict(self._matrix(X), raw, threads)
        else:
            scores = self._core.predict(self._matrix(X), True, threads)
            added = np.asarray(offsets, dtype=np.float64)
            if added.shape not in (scores.shape, (len(scores),), (len(scores), 1)):
                raise ValueError(f"offsets of shape {added.shape} do not fit {scores.shape} scores")
            scores += added[:, np.newaxis] if added.ndim == 1 else added
            if not raw:
                scores = self._core.apply_link(scores)
        return scores[:, 0] if self.outputs == 1 else scores

    def shap_values(self, X: Table, *, threads: int = 0) -> NDArray[np.float64]:
        """Exact SHAP values: rows x (features + 1), or rows x outputs x (features + 1).

        The last of each line is the base value, and a line sums to the raw score.
        """
        values = self._core.shap_values(self._matrix(X), threads)
        if self.outputs == 1:
            return values
        return values.reshape(len(values), self.outputs, self.features + 1)

    def report(
        self,
        X: Table,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        offsets: ArrayLike | None = None,
        group_sizes: ArrayLike | None = None,
        title: str = "Model report",
        threads: int = 0,
    ) -> Report:
        """A page on the model's quality, importances and effects, best from held-out rows.

        Without `y`, the parts that need labels are left out.
        """
        matrix = self._matrix(X)
        if y is not None and self.class_labels:
            y = self._class_numbers(y)
        page = self._core.report(
            matrix,
            numbers_of(y, "y", matrix.rows),
            numbers_of(sample_weight, "sample_weight", matrix.rows),
            numbers_of(offsets, "offsets", matrix.rows),
            numbers_of(group_sizes, "group_sizes"),
            title,
            threads,
        )
        return Report(page)

    def __repr__(self) -> str:
        return f"Model(features={self.features}, outputs={self.outputs}, rounds={self.rounds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def _columns(self, frame: Table) -> _core.Columns:
        return columns_of(frame, self._core.columns_in(header_of(frame)))

    def _matrix(self, X: Table) -> _core.Matrix:
        if isinstance(X, _core.Matrix):
            return X
        if not is_frame(X):
            return matrix_of(X, min_rows=0)
        values, warnings = self._core.read(self._columns(X))
        warn(warnings)
        return _core.Matrix.dense(values)

    def _class_numbers(self, y: ArrayLike) -> list[int]:
        labels = [label_of(label) for label in np.ravel(y)]
        numbers = []
        for label, number in zip(labels, self._core.find_classes(labels), strict=True):
            if number is None:
                raise ValueError(f"y holds {label!r}, which is none of the model's classes")
            numbers.append(number)
        return numbers
