"""The parameters of LightGBM's and XGBoost's estimators, in terms of this package's own."""

import copy
import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._parameters import Features, Named, Parameters, listed, with_own_names

P = TypeVar("P", bound="UsualNames")

# From a value, and the estimator that has it, to the own parameters that say the same.
Meaning: TypeAlias = Callable[[Any, Any], dict[str, Any]]


def means(meaning: str | Meaning) -> Any:
    """A parameter that is another name for one of our own, or that a function translates."""
    return field(default=None, metadata={"means": meaning})


def only(*values: object, instead: str = "leave it out") -> Any:
    """A parameter that is accepted where it asks for what spinney does anyway."""
    return field(default=None, metadata={"only": values, "instead": instead})


_OBJECTIVES = {
    **dict.fromkeys(["regression_l2", "mean_squared_error", "rmse"], "l2"),
    "mean_absolute_error": "l1",
    "multiclass_ova": "one-against-all",
}
_NEAREST_LOSSES = {
    **dict.fromkeys(["fair", "reg:pseudohubererror"], '"huber"'),
    **dict.fromkeys(["rank:pairwise", "rank:map", "rank_xendcg"], '"lambdamart"'),
    **dict.fromkeys(["binary:logitraw", "binary:hinge"], '"binary", and decision_function'),
    "mape": '"l1", with sample_weight=1 / abs(y)',
    "reg:squaredlogerror": '"l2", on log1p(y)',
}


def _objective(objective: Any, estimator: Any) -> dict[str, Any]:
    if not isinstance(objective, str):
        return {"loss": objective}
    if objective not in _OBJECTIVES and _core.short_loss_name(objective) == "other":
        nearest = _NEAREST_LOSSES.get(objective, "a function of your own")
        raise ValueError(f"spinney has no objective {objective!r}; the nearest is {nearest}")
    meaning: dict[str, Any] = {"loss": _OBJECTIVES.get(objective, objective)}
    parameter = {"quantile": "quantile", "huber": "huber_delta"}.get(objective)
    spellings = (parameter, "alpha", "quantile_alpha", "interval")
    if parameter and all(getattr(estimator, str(name), 0) is None for name in spellings):
        meaning[parameter] = 0.9  # LightGBM's alpha
    return meaning


def _bagging(share: Any, estimator: Any) -> dict[str, Any]:
    if 0 in (estimator.subsample_freq, estimator.bagging_freq):
        return {}
    method = {} if estimator.sampling_method else {"sampling_method": "uniform"}
    return {"sampling_rows": share} | method


def _growth(policy: Any, _: Any) -> dict[str, Any]:
    return {"growth": {"depthwise": "depth_wise", "lossguide": "leaf_wise"}.get(policy, policy)}


def _list_in(given: Any) -> Any:
    """XGBoost also takes a list that is written out, such as "(1, 0, -1)"."""
    if not isinstance(given, str):
        return given
    return json.loads(given.replace("(", "[").replace(",)", ")").replace(")", "]"))


def _monotone(given: Any, _: Any) -> dict[str, Any]:
    signs = dict(given if isinstance(given, Mapping) else enumerate(listed(_list_in(given))))
    if any(sign not in (-1, 0, 1) for sign in signs.values()):
        raise ValueError(f"option monotone_constraints must hold -1, 0 or 1, not {given!r}")
    return {
        "increasing": [feature for feature, sign in signs.items() if sign == 1],
        "decreasing": [feature for feature, sign in signs.items() if sign == -1],
    }


def metrics_in(given: Any) -> list[Any]:
    """LightGBM's "None" and "custom" ask for no built-in metric."""
    names = given.split(",") if isinstance(given, str) else listed(given)
    return [name for name in names if name not in ("None", "custom", "")]


def _metrics(given: Any, _: Any) -> dict[str, Any]:
    return {"metrics": metrics_in(given)}


_EVERY_ROUND = "rows are drawn anew for each round, so give 1"


@dataclass(kw_only=True, eq=False, repr=False)
class UsualNames(Parameters):
    """
    n_estimators, num_leaves, objective, n_jobs, seed, verbosity, max_bin, min_data_in_bin
        These and the rest are LightGBM's and XGBoost's names for the parameters above, and mean
        what they do there. A parameter may be given by only one of its names.
    min_child_samples, min_data_in_leaf, min_child_weight, min_sum_hessian_in_leaf
        `min_rows` and `min_hessian`.
    min_split_gain, min_gain_to_split, gamma, reg_lambda, lambda_l2, reg_alpha, lambda_l1
        `min_gain`, `l2` and `l1`.
    max_delta_step, path_smooth, grow_policy, extra_trees
        `max_step`, `path_smoothing`, `growth` and `random_thresholds`.
    max_cat_to_onehot, max_cat_threshold, min_data_per_group, cat_smooth, cat_l2
        The five parameters of categorical splits.
    subsample, bagging_fraction, subsample_freq, bagging_freq
        The share of the rows that is drawn uniformly for each round; a frequency of 0 turns it off.
    colsample_bytree, feature_fraction, colsample_bynode, feature_fraction_bynode
        `features_per_tree` and `features_per_node`.
    monotone_constraints, interaction_constraints, categorical_feature
        `increasing` and `decreasing`, `interactions`, and `categorical`.
    eval_metric, metric, early_stopping_rounds, early_stopping_round
        `metrics` and `patience`. As in XGBoost, stopping then follows the last metric on the last
        set that is not the training set.
    importance_type
        "split", "gain" or another kind of `Model.importances`, for `feature_importances_`.
    boosting_type, booster, tree_method, device, enable_categorical, missing
        Accepted where they ask for what spinney does, such as "gbdt", "hist", "cpu" and NaN.
    """

    n_estimators: int | None = means("rounds")
    num_leaves: int | None = means("max_leaves")
    objective: Named | None = means(_objective)
    n_jobs: int | None = means("threads")
    seed: int | None = means("random_state")
    verbosity: int | None = means("verbose")
    max_bin: int | None = means("max_bins")
    min_data_in_bin: int | None = means("min_rows_per_bin")

    min_child_samples: int | None = means("min_rows")
    min_data_in_leaf: int | None = means("min_rows")
    min_child_weight: float | None = means("min_hessian")
    min_sum_hessian_in_leaf: float | None = means("min_hessian")
    min_split_gain: float | None = means("min_gain")
    min_gain_to_split: float | None = means("min_gain")
    gamma: float | None = means("min_gain")
    reg_lambda: float | None = means("l2")
    lambda_l2: float | None = means("l2")
    reg_alpha: float | None = means("l1")
    lambda_l1: float | None = means("l1")
    max_delta_step: float | None = means("max_step")
    path_smooth: float | None = means("path_smoothing")
    grow_policy: str | None = means(_growth)
    extra_trees: bool | None = means("random_thresholds")
    max_cat_to_onehot: int | None = means("categorical_max_one_against_rest")
    max_cat_threshold: int | None = means("categorical_max_categories")
    min_data_per_group: int | None = means("categorical_min_group_rows")
    cat_smooth: float | None = means("categorical_smoothing")
    cat_l2: float | None = means("categorical_l2")

    subsample: float | None = means(_bagging)
    bagging_fraction: float | None = means(_bagging)
    subsample_freq: int | None = only(0, 1, instead=_EVERY_ROUND)
    bagging_freq: int | None = only(0, 1, instead=_EVERY_ROUND)
    colsample_bytree: float | None = means("features_per_tree")
    feature_fraction: float | None = means("features_per_tree")
    colsample_bynode: float | None = means("features_per_node")
    feature_fraction_bynode: float | None = means("features_per_node")

    monotone_constraints: Sequence[int] | Mapping[str, int] | str | None = means(_monotone)
    interaction_constraints: Sequence[Features] | str | None = means(
        lambda given, _: {"interactions": _list_in(given)}
    )
    categorical_feature: Features | None = means(
        lambda given, _: (
            {} if isinstance(given, str) and given == "auto" else {"categorical": given}
        )
    )

    eval_metric: Named | Sequence[Named] | None = means(_metrics)
    metric: Named | Sequence[Named] | None = means(_metrics)
    early_stopping_rounds: int | None = means("patience")
    early_stopping_round: int | None = means("patience")
    importance_type: str | None = None

    boosting_type: str | None = only(
        "gbdt", instead='the nearest is sampling_rows, which samples by gradient as "goss" does'
    )
    booster: str | None = only("gbtree", instead="the nearest is derived_columns=True")
    tree_method: str | None = only("hist", "auto", instead="the nearest is a greater max_bins")
    device: str | None = only(
        "cpu", instead="spinney runs on the CPU, and fast=True is its fastest"
    )
    enable_categorical: bool | None = only(True, False)
    missing: float | None = only(np.nan, instead="the nearest is missing_marks")


def in_own_names(estimator: P, more: Mapping[str, Any]) -> tuple[P, dict[str, str]]:
    """A copy whose own parameters say it all, and the usual name by which each was given.

    `more` are parameters that were given to `fit`, as LightGBM takes some.
    """
    settings = copy.copy(estimator)
    spellings: dict[str, str] = {}
    defaults = {each.name: each.default for each in fields(estimator)}

    def give(own: str, value: object, name: str) -> None:
        held, default = getattr(settings, own), defaults[own]
        if own in spellings or not (held is default or (default == 0 and held == 0)):
            raise ValueError(f"give {name} or {spellings.get(own, own)}, not both")
        setattr(settings, own, value)
        spellings[own] = name

    for name, value in more.items():
        if getattr(settings, name) is not None:
            raise ValueError(f"give {name} to the estimator or to fit, not to both")
        setattr(settings, name, value)
    for each in fields(settings):
        name, value, rule = each.name, getattr(settings, each.name), each.metadata
        if value is None:
            continue
        # NaN equals nothing, so it is compared as text.
        if (
            "only" in rule
            and value not in rule["only"]
            and str(value) not in map(str, rule["only"])
        ):
            raise ValueError(f"spinney has no equal of {name}={value!r}; {rule['instead']}")
        if meaning := rule.get("means"):
            owns = {meaning: value} if isinstance(meaning, str) else meaning(value, settings)
            for own, own_value in owns.items():
                give(own, own_value, name)
    if settings.max_depth == -1:
        settings.max_depth = 0
    if str(settings.sampling_method) == "gradient_based":
        settings.sampling_method = "by_gradient"
    return settings, spellings


_NOTHING = "nothing, so leave it out"
_NEAREST = {
    "base_score": "offsets, in fit",
    "colsample_bylevel": "colsample_bynode",
    "data_sample_strategy": "sampling_rows",
    "eta": "learning_rate",
    "eval_class_weight": "class_weight, which validation rows get too",
    "feature_types": "categorical",
    "feature_weights": "colsample_bytree",
    "is_unbalance": 'class_weight="balanced"',
    "label_gain": "linear_relevance",
    "lambdarank_unbiased": "sample_weight, in fit",
    "linear_tree": "derived_columns",
    "multi_strategy": "vector_leaves",
    "nthread": "n_jobs",
    "num_boost_round": "n_estimators",
    "num_iterations": "n_estimators",
    "num_parallel_tree": "subsample",
    "num_threads": "n_jobs",
    "silent": "verbose",
    "start_iteration": "the difference of two raw scores, by num_iteration",
    "subsample_for_bin": "max_bin",
    "top_rate": "sampling_rows",
    "zero_as_missing": "absent_is_missing",
    **dict.fromkeys(["deterministic", "force_col_wise", "force_row_wise"], _NOTHING),
    **dict.fromkeys(["use_label_encoder", "validate_parameters"], _NOTHING),
}


def why_unknown(taker: str, given: Iterable[str], known: Iterable[str]) -> str:
    """Empty if all the names are known; otherwise a message with the nearest thing to the first."""
    known = list(known)
    for name in given:
        if name not in known:
            nearest = _NEAREST.get(name) or difflib.get_close_matches(name, known, 1, 0)[0]
            return f"{taker} has no parameter {name}; the nearest thing is {nearest}"
    return ""


@contextmanager
def errors_as_spelt(spellings: dict[str, str]) -> Iterator[None]:
    """Makes our errors name options as the user did. Those of the user's functions pass whole."""
    try:
        yield
    except ValueError as error:
        last = error.__traceback__
        while last is not None and last.tb_next is not None:
            last = last.tb_next
        if last and last.tb_frame.f_globals.get("__package__") == __package__ and error.args:
            error.args = (as_spelt(str(error), spellings),)
        raise


def as_spelt(message: str, spellings: dict[str, str]) -> str:
    name = r"(?<=option )\w+|(?<=`)\w+(?=`)"
    return re.sub(name, lambda own: spellings.get(own[0], own[0]), with_own_names(message))
