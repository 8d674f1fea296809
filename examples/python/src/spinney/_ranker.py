"""The estimator that orders the rows of each query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._estimator import Estimator, completed
from ._parameters import assign, listed
from ._queries import in_queries
from ._rows import Rows, numbers_of
from ._tables import Table
from ._usual_names import means, only


@completed
@dataclass(kw_only=True, eq=False, repr=False)
class Ranker(Estimator):
    """Gradient-boosted trees that order the rows of each query by their relevance, `y`.

    Parameters
    ----------
    loss
        "lambdamart", which is the default. Or a function `f(y, raw_scores, weights, group_sizes)`
        that returns the gradients and the hessians.
    rank_top, linear_relevance
        The ranks that count, and whether a label is worth itself and not 2 ** label - 1.
    eval_at
        The ranks at which the metrics "ndcg" and "map" are cut.
    lambdarank_truncation_level, lambdarank_num_pair_per_sample, lambdarank_pair_method
        LightGBM's and XGBoost's names for `rank_top`; the method must be "topk".
    ndcg_exp_gain
        XGBoost's name for the opposite of `linear_relevance`.
    """

    # The groups that a splitter keeps whole are the queries.
    __metadata_request__fit = {"groups": True, "qid": True}
    __metadata_request__score = {"groups": True, "qid": True}

    rank_top: int | None = None
    linear_relevance: bool = False
    eval_at: int | Sequence[int] | None = None
    lambdarank_truncation_level: int | None = means("rank_top")
    lambdarank_num_pair_per_sample: int | None = means("rank_top")
    lambdarank_pair_method: str | None = only("topk", instead="the nearest is a greater rank_top")
    ndcg_exp_gain: bool | None = means(lambda given, _: {"linear_relevance": not given})

    def predict(
        self, X: Table, offsets: ArrayLike | None = None, **usual: Any
    ) -> NDArray[np.float64]:
        """A score for each row. Within a query, the highest ranks first.

        `usual` are LightGBM's and XGBoost's arguments, such as `num_iteration` and `pred_leaf`.
        """
        if usual:
            return np.asarray(self._predict_as_usual(X, offsets, usual, Ranker.predict))
        return self._predict(X, offsets)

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
        """The mean NDCG of the queries, which are given as to `fit`."""
        rows = Rows(X, y, sample_weight, offsets, group_sizes)
        return mean_ndcg(self, rows, groups if qid is None else qid)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _ranks(self) -> bool:
        return True

    def _metrics(self) -> list[Any]:
        given, tops = listed(self.metrics), listed(self.eval_at)
        metrics = []
        for metric in given or (["ndcg"] if tops else []):
            is_cut = tops and metric in ("ndcg", "map")
            metrics += [f"{metric}@{top}" for top in tops] if is_cut else [metric]
        return metrics

    def _describe_task(self, options: _core.TaskOptions, y: Any) -> None:
        if isinstance(self.loss, str) and _core.short_loss_name(self.loss) != "lambdamart":
            raise ValueError(f"option loss cannot be {self.loss!r}; a Ranker takes lambdamart")
        options.loss, options.labels = "lambdamart", _core.LabelKind.amounts
        assign(options.parameters, "rank_top", self.rank_top)
        assign(options.parameters, "linear_relevance", self.linear_relevance)


def mean_ndcg(estimator: Estimator, rows: Rows, qid: ArrayLike | None) -> float:
    """By the metric of the estimator's own loss."""
    rows, _ = in_queries(rows, qid)
    scores = estimator._predict(rows.X, rows.offsets)
    parameters = estimator.model_._core.loss_parameters()
    settings: Any = estimator._settings(None, {})[0]
    parameters.linear_relevance = bool(settings.linear_relevance)  # which the model does not note
    return _core.Loss.named("lambdamart", parameters).metric.of(
        scores[:, np.newaxis],
        numbers_of(rows.y, "y", len(scores)),
        numbers_of(rows.sample_weight, "sample_weight", len(scores)),
        numbers_of(rows.group_sizes, "group_sizes"),
    )
