"""What `Regressor` and `Ranker` share: both predict numbers, and both can rank."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import d2_pinball_score, r2_score

from . import _core
from ._estimator import Estimator
from ._parameters import listed
from ._queries import in_queries
from ._rows import Rows, numbers_of, read_numbers
from ._tables import Table


@dataclass(kw_only=True, eq=False, repr=False)
class NumberEstimator(Estimator):
    rank_top: int | None = None
    linear_relevance: bool = False

    def predict(
        self, X: Table, offsets: ArrayLike | None = None, **usual: Any
    ) -> NDArray[np.float64]:
        """A vector, or a column for each of several targets or quantiles.

        In ranking, the highest number of a query ranks first. `usual` are LightGBM's and XGBoost's
        arguments, such as `num_iteration` and `pred_leaf`.
        """
        if usual:
            return np.asarray(self._predict_as_usual(X, offsets, usual, NumberEstimator.predict))
        predictions = self._predict(X, offsets)
        return predictions[:, 0] if self.model_._core.has_interval else predictions

    def score(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offsets: ArrayLike | None = None,
        qid: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        group_sizes: ArrayLike | None = None,
    ) -> float:
        """How well the model does its task, where 1 is best.

        This is R², but for these losses:
        quantiles: the share of the best constant's pinball error that the model saves;
        survival: the concordance, which is 0.5 by chance;
        ranking: the mean NDCG of the queries, which are given as to `fit`.
        """
        model = self.booster_._core
        if model.loss_name == "lambdamart" or self._ranks():
            rows = Rows(X, y, sample_weight, offsets, group_sizes)
            return self._mean_ndcg(in_queries(rows, groups if qid is None else qid)[0])
        predictions, parameters = self.predict(X, offsets), model.loss_parameters()
        weights = numbers_of(sample_weight, "sample_weight", len(predictions))
        is_survival = model.loss_name in ("aft", "cox")
        y = read_numbers(y, model.loss_name if is_survival else "l2")
        if is_survival:
            labels = numbers_of(y, "y", len(predictions))
            concordance = _core.Metric.named("concordance", parameters)
            assert concordance is not None
            return concordance.of(predictions[:, None], labels, weights, _core.Numbers())
        levels = parameters.quantiles or listed(parameters.quantile)
        if model.has_interval or not levels:
            return float(r2_score(y, predictions, sample_weight=sample_weight))
        columns = predictions.T if len(levels) > 1 else [predictions]
        shares = [
            d2_pinball_score(y, column, sample_weight=sample_weight, alpha=level)
            for column, level in zip(columns, levels, strict=True)
        ]
        return float(np.mean(shares))

    def _mean_ndcg(self, rows: Rows) -> float:
        scores = self._predict(rows.X, rows.offsets)
        parameters = self.model_._core.loss_parameters()
        # The model does not note this one.
        parameters.linear_relevance = bool(self._settings(None, {})[0].linear_relevance)
        return _core.Loss.named("lambdamart", parameters).metric.of(
            scores[:, np.newaxis],
            numbers_of(rows.y, "y", len(scores)),
            numbers_of(rows.sample_weight, "sample_weight", len(scores)),
            numbers_of(rows.group_sizes, "group_sizes"),
        )
