"""A trained model, from spinney or from another library."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._parameters import threads_of
from ._report import Report
from ._rows import are_records, labels_of, numbers_of, read_numbers
from ._tables import Table, features_of
from ._warnings import warn


class Model:
    """An immutable model. Get one from `Model.load`, or from a fitted estimator's `model_`.

    Where a method takes `X`, a frame's columns are found by name, and others are ignored. An array
    or a sparse matrix has the features in the model's order, with categories as their codes.
    `threads=0` takes OMP_NUM_THREADS, or else all the cores; results never depend on it.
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
        format: Literal["spinney", "lightgbm", "onnx", "c"] = "spinney",
        *,
        prefix: str = "spinney",
    ) -> None:
        """Writes the model. If that fails, a file that was there stays whole.

        Parameters
        ----------
        prefix
            For "c": what the names in the file begin with, as in `spinney_predict`.
        """
        warn(self._core.save(path, format, prefix))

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
            Added to the raw scores, as in training: one for each row, rows x outputs, or one number
            for all. A model that was trained with offsets needs them, unless the scores are `raw`.
        """
        threads = threads_of(threads)
        matrix = features_of(X, self._core, threads)
        scores = self._core.predict(matrix, raw, _offsets_of(offsets), threads)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_leaves(self, X: Table, *, threads: int = 0) -> NDArray[np.int32]:
        """Rows x trees: the leaf that each row reaches, numbered as by the model's own library."""
        return self._core.predict_leaves(self._matrix(X, threads), threads_of(threads))

    def shap_values(self, X: Table, *, threads: int = 0) -> NDArray[np.float64]:
        """Exact SHAP values: rows x (features + 1), or rows x outputs x (features + 1).

        The last of each line is the base value, and a line sums to the raw score.
        """
        values = self._core.shap_values(self._matrix(X, threads), threads_of(threads))
        if self.outputs == 1:
            return values
        return values.reshape(len(values), self.outputs, self.features + 1)

    def explain(self, X: Table, *, threads: int = 0) -> Any:
        """`shap_values` as a `shap.Explanation`, which the plots of the `shap` package take.

        It is rows x features, or rows x features x outputs. Categories are shown by their labels.
        """
        import shap

        matrix = self._matrix(X, threads)
        values = self.shap_values(matrix, threads=threads)
        data = self._core.feature_values(matrix)
        shown = data.astype(object)
        for feature, labels in enumerate(self._core.category_labels):
            is_code = np.isin(data[:, feature], np.arange(len(labels)))
            shown[is_code, feature] = np.array(labels, object)[data[is_code, feature].astype(int)]
        outputs = self.output_names or self.class_labels or list(map(str, range(self.outputs)))
        return shap.Explanation(
            np.moveaxis(values[..., :-1], -1, 1),
            base_values=values[..., -1],
            data=data,
            display_data=shown,
            feature_names=self._column_names[: self.features],
            output_names=outputs if self.outputs > 1 else None,
        )

    def importances(self, kind: str = "gain") -> dict[str, float]:
        """By the name of each feature, in their order. A derived column counts for its sources.

        Parameters
        ----------
        kind
            "gain" or "cover", summed over the splits on the feature; "mean_gain" or "mean_cover",
            for each split; or "splits", their number. Cover is the hessian of the rows.
        """
        names = self._column_names[: self.features]
        return dict(zip(names, self._core.importances(kind), strict=True))

    def trees_frame(self) -> Any:
        """A pandas frame with a row for each node and leaf of each tree.

        `node` numbers them within a `tree`, for `parent`, `left` and `right`. A split sends a row
        left if `question` holds: the `feature` is at most `threshold`, or among `categories`, or is
        missing and `missing_left`. `leaf` is as in `predict_leaves`. `value` is added to the raw
        score of `output`; with vector leaves it is a list, for the outputs from that one on.
        """
        nodes = [node for tree in range(self._core.trees) for node in self._nodes(tree)]
        return _frame_of(nodes, _NODE_COLUMNS)

    def audit(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offsets: ArrayLike | None = None,
        threads: int = 0,
    ) -> Any:
        """A pandas frame of each split's `gain`, beside the true fall in loss on these rows.

        `gain`, less the seven causes that end the row, is `fall_together`. Each tree has one more
        row, with no node or feature, for the step that its root takes.
        """
        rows = self._rows(X, y, sample_weight, offsets, None, threads)
        splits = self._with_features(self._core.audit(rows, threads_of(threads)))
        return _frame_of(splits, _AUDIT_COLUMNS)

    def refit(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offsets: ArrayLike | None = None,
        group_sizes: ArrayLike | None = None,
        learning_rate: float | None = None,
        l2: float | None = None,
        threads: int = 0,
    ) -> Self:
        """A model with the same splits, whose leaves are solved on these rows.

        `learning_rate` and `l2` are by default those with which the model was trained. Where it has
        no one rate, as a blend has not, the rate is chosen on a share of the rows.
        """
        rows = self._rows(X, y, sample_weight, offsets, group_sizes, threads)
        return type(self)(self._core.refit(rows, learning_rate, l2, threads_of(threads)))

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
        rows = self._rows(X, y, sample_weight, offsets, group_sizes, threads)
        return Report(self._core.report(rows, title, threads_of(threads)))

    def __repr__(self) -> str:
        return f"Model(features={self.features}, outputs={self.outputs}, rounds={self.rounds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def _matrix(self, X: Table, threads: int) -> _core.Matrix:
        return features_of(X, self._core, threads_of(threads))

    def _rows(
        self,
        X: Table,
        y: ArrayLike | None,
        sample_weight: ArrayLike | None,
        offsets: ArrayLike | None,
        group_sizes: ArrayLike | None,
        threads: int,
    ) -> _core.LabelledRows:
        matrix = self._matrix(X, threads)
        if y is not None and self.class_labels:
            y = _core.read_classes(labels_of(y, as_classes=True), self.class_labels)
        elif are_records(y):
            y = read_numbers(y, self._core.loss_name)
        if offsets is not None and np.ndim(offsets) == 0:
            offsets = np.full(matrix.rows, offsets)
        return _core.LabelledRows(
            matrix,
            numbers_of(y, "y", matrix.rows),
            numbers_of(sample_weight, "sample_weight", matrix.rows),
            numbers_of(offsets, "offsets", matrix.rows),
            numbers_of(group_sizes, "group_sizes"),
        )

    def _nodes(self, tree: int) -> list[dict[str, Any]]:
        """The rows of `trees_frame` for one tree, in which a parent comes before its children."""
        if not 0 <= tree < self._core.trees:
            raise ValueError(f"there is no tree {tree}: the model has {self._core.trees}")
        nodes = self._with_features(self._core.nodes(tree))
        nodes[0]["depth"] = 0
        for node in nodes:
            for child in (node[side] for side in ("left", "right") if side in node):
                nodes[child] |= {"parent": node["node"], "depth": node["depth"] + 1}
        return nodes

    def _with_features(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for row in rows:
            if "column" in row:
                row["feature"] = self._column_names[row["column"]]
        return rows

    @cached_property
    def _column_names(self) -> list[str]:
        return self._core.column_names()


_NO_OFFSETS = _core.Offsets()


def _offsets_of(given: Any) -> _core.Offsets:
    if given is None:
        return _NO_OFFSETS
    if np.ndim(given) == 0:
        return _core.Offsets(float(given))
    return _core.Offsets(numbers_of(given, "offsets"))


# Each has the pandas type that can hold its gaps, or None to let pandas choose.
_PLACE_COLUMNS = dict.fromkeys(["tree", "round", "output", "node"], "Int64")
_NODE_COLUMNS = {
    **_PLACE_COLUMNS,
    **dict.fromkeys(["depth", "parent", "left", "right", "leaf"], "Int64"),
    **dict.fromkeys(["feature", "question", "threshold", "categories"]),
    "missing_left": "boolean",
    **dict.fromkeys(["gain", "value", "rows", "hessian"]),
}
_AUDIT_COLUMNS = {
    **_PLACE_COLUMNS,
    **dict.fromkeys(["feature", "gain", "gain_here", "estimate", "fall_alone", "fall_together"]),
    **dict.fromkeys(["half", "shrinkage", "data_size", "other_rows", "root_steps"]),
    **dict.fromkeys(["approximation", "overlap"]),
}


def _frame_of(rows: list[dict[str, Any]], columns: dict[str, str | None]) -> Any:
    import pandas as pd

    types = {name: own for name, own in columns.items() if own}
    return pd.DataFrame(rows, columns=list(columns)).astype(types)
