"""The arguments, methods and attributes by which LightGBM's and XGBoost's users know estimators."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ._model import Model
from ._tables import Table

# Arguments of `fit` that stand for one of our own.
FIT_ARGUMENTS = {
    **dict.fromkeys(["init_score", "base_margin"], "offsets"),
    **dict.fromkeys(["init_model", "xgb_model"], "start_from"),
    "group": "group_sizes",
}
# Those that list something for each validation set.
EVAL_LISTS = {
    **dict.fromkeys(["eval_sample_weight", "sample_weight_eval_set"], "sample_weight"),
    **dict.fromkeys(["eval_init_score", "base_margin_eval_set"], "offsets"),
    "eval_group": "group_sizes",
    "eval_qid": "qid",
    "eval_names": "name",
}
# Those that are also parameters of the estimator.
FIT_PARAMETERS = ("categorical_feature", "early_stopping_rounds", "eval_at")

PREDICT_ARGUMENTS = {
    **dict.fromkeys(["raw_score", "output_margin"], "raw"),
    **dict.fromkeys(["num_iteration", "iteration_range"], "rounds"),
    "base_margin": "offsets",
    "pred_leaf": "leaves",
    "pred_contrib": "shap",
    "validate_features": "validate",
}

IMPORTANCE_KINDS = {
    **dict.fromkeys(["split", "weight"], "splits"),
    "total_gain": "gain",
    "total_cover": "cover",
}


def renamed(
    own: dict[str, Any], usual: Mapping[str, Any], names: Mapping[str, str]
) -> dict[str, Any]:
    """`own`, with those of the `usual` arguments that `names` translates."""
    merged = dict(own)
    spellings: dict[str, str] = {}
    for name, value in usual.items():
        if name in names and value is not None:
            if merged.get(names[name]) is not None:
                raise ValueError(
                    f"give {name} or {spellings.get(names[name], names[name])}, not both"
                )
            merged[names[name]], spellings[names[name]] = value, name
    return merged


def first_rounds(model: Model, given: int | tuple[int, int] | None) -> Model:
    """For `num_iteration` or `iteration_range`, where 0 stands for all the rounds."""
    first, last = given if isinstance(given, tuple | list) else (0, given or 0)
    if first != 0:
        raise ValueError("iteration_range must start at 0; subtract two raw scores for another")
    return model.first_rounds(int(last)) if 0 < last < model.rounds else model


@dataclass(frozen=True)
class Evaluation:
    """How to read `history_`."""

    # Of the validation sets.
    names: list[str] = field(default_factory=list)
    # The places of the set and the metric that stopping follows, and of the last round kept.
    followed_set: int = 0
    followed_metric: int = 0
    last_round: int = -1
    # Whether the metric is the loss's own, which each library calls by its own name.
    is_default: bool = False


class UsualCalls:
    """Views of `model_` and `history_`."""

    model_: Model
    history_: list[dict[str, NDArray[np.float64]]]
    _evaluation = Evaluation()

    @property
    def booster_(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def get_booster(self) -> Model:
        """The same as `model_`."""
        return self.booster_

    @property
    def best_iteration_(self) -> int:
        """The number of rounds kept, which after early stopping are those up to the best."""
        return self.booster_.rounds

    n_estimators_ = best_iteration_

    @property
    def best_iteration(self) -> int:
        """The last round kept, counted from 0."""
        return self.booster_.rounds - 1

    @property
    def n_features_(self) -> int:
        return self.booster_.features

    @property
    def feature_name_(self) -> list[str]:
        return self.booster_._column_names[: self.n_features_]

    @property
    def evals_result_(self) -> dict[str, dict[str, list[float]]]:
        """`history_`, with LightGBM's names for the sets and for the default metric."""
        classes = "binary" if self.booster_.outputs == 1 else "multi"
        sets = self._curves({"log-loss": f"{classes}_logloss", "mae": "l1", "pinball": "quantile"})
        for curves in sets:
            if self._evaluation.is_default and "rmse" in curves:
                curves["l2"] = np.square(curves["rmse"]).tolist()
        return dict(zip(self._set_names(), sets, strict=True))

    def evals_result(self) -> dict[str, dict[str, list[float]]]:
        """`history_`, with XGBoost's names for the sets and for the default metric."""
        sets = self._curves({"log-loss": "logloss" if self.booster_.outputs == 1 else "mlogloss"})
        return {f"validation_{place}": curves for place, curves in enumerate(sets)}

    @property
    def best_score_(self) -> dict[str, dict[str, float]]:
        """The metrics of the model that was kept, by set and by name."""
        return {
            name: {metric: curve[self._evaluation.last_round] for metric, curve in curves.items()}
            for name, curves in self.evals_result_.items()
        }

    @property
    def best_score(self) -> float:
        """The metric that stopping follows, of the model that was kept."""
        check_is_fitted(self)
        if not self.history_:
            raise AttributeError("there is no best_score without a validation set")
        at = self._evaluation
        return float([*self.history_[at.followed_set].values()][at.followed_metric][at.last_round])

    def apply(self, X: Table) -> NDArray[np.int32]:
        """The same as `model_.predict_leaves`."""
        leaves: NDArray[np.int32] = self._predict_as_usual(X, None, {"pred_leaf": True}, None)
        return leaves

    def save_model(self, path: str | os.PathLike[str]) -> None:
        """Writes `model_` in spinney's format, whatever the file is called."""
        self.booster_.save(path)

    def load_model(self, path: str | os.PathLike[str]) -> None:
        """Makes this a fitted estimator of the model in a file, which `Model.load` reads."""
        self._adopt(Model.load(path))

    def _set_names(self) -> list[str]:
        return self._evaluation.names or [f"valid_{place}" for place in range(len(self.history_))]

    def _curves(self, default_names: dict[str, str]) -> list[dict[str, list[float]]]:
        names = default_names if self._evaluation.is_default else {}
        return [
            {names.get(name, name): curve.tolist() for name, curve in curves.items()}
            for curves in self.history_
        ]

    def _predict_as_usual(self, X: Table, offsets: Any, usual: dict[str, Any], own: Any) -> Any:
        raise NotImplementedError

    def _adopt(self, model: Model) -> None:
        raise NotImplementedError
