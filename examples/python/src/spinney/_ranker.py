"""The estimator that orders the rows of each query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import _core
from ._estimator import completed
from ._numbers import NumberEstimator
from ._parameters import assign, listed
from ._usual_names import means, only


@completed
@dataclass(kw_only=True, eq=False, repr=False)
class Ranker(NumberEstimator):
    """Gradient-boosted trees that order the rows of each query by their relevance, `y`.

    Parameters
    ----------
    loss
        "lambdamart", which is the default. Or a function `f(y, raw_scores, weights, group_sizes)`
        that returns the gradients and the hessians.
    rank_top, linear_relevance
        The ranks that count, and whether the gain of a label y is y, and not 2 ** y - 1.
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

    eval_at: int | Sequence[int] | None = None
    lambdarank_truncation_level: int | None = means("rank_top")
    lambdarank_num_pair_per_sample: int | None = means("rank_top")
    lambdarank_pair_method: str | None = only("topk", instead="the nearest is a greater rank_top")
    ndcg_exp_gain: bool | None = means(lambda given, _: {"linear_relevance": not given})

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
