"""Plots of importances, curves and one tree. They need matplotlib, and return its axes."""

import textwrap
from typing import Any

import numpy as np

from ._cv import CrossValidation
from ._estimator import Estimator
from ._model import Model
from ._usual_calls import IMPORTANCE_KINDS


def plot_importance(
    model: Model | Estimator,
    ax: Any = None,
    *,
    importance_type: str = "gain",
    max_num_features: int | None = 20,
    figsize: tuple[float, float] | None = None,
    title: str | None = None,
) -> Any:
    """A bar for each of the most important features, by a kind of `Model.importances`."""
    kind = IMPORTANCE_KINDS.get(importance_type, importance_type)
    importances = _model_of(model).importances(kind)
    names = sorted(importances, key=importances.__getitem__, reverse=True)[:max_num_features][::-1]
    ax = _axes(ax, figsize or (6.4, 1.2 + 0.3 * len(names)), title)
    ax.barh(range(len(names)), [importances[name] for name in names])
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_xlabel(kind.replace("_", " "))
    return ax


def plot_metric(
    fitted: Estimator | CrossValidation,
    metric: str | None = None,
    ax: Any = None,
    *,
    figsize: tuple[float, float] | None = None,
    title: str | None = None,
) -> Any:
    """One metric after each round, by default the first: on each validation set, or over folds."""
    if isinstance(fitted, CrossValidation):
        sets, best = {"mean of the folds": fitted.history}, fitted.best_rounds
    else:
        sets = dict(zip(fitted._set_names(), fitted.history_, strict=True))
        best = fitted.best_rounds_
    if not sets:
        raise ValueError("there are no curves to plot; fit with an eval_set")
    measured = list(next(iter(sets.values())))
    metric = metric or measured[0]
    if metric not in measured:
        raise ValueError(f"{metric!r} was not measured, but only {', '.join(measured)}")
    ax = _axes(ax, figsize, title)
    for name, curves in sets.items():
        rounds = np.arange(1, len(curves[metric]) + 1)
        ax.plot(rounds, curves[metric], label=name)
    if isinstance(fitted, CrossValidation):
        mean, deviation = fitted.history[metric], fitted.deviation[metric]
        ax.fill_between(rounds, mean - deviation, mean + deviation, alpha=0.2)
    ax.axvline(best, color="grey", linestyle=":", label="best round")
    ax.set_xlabel("round")
    ax.set_ylabel(metric, parse_math=False)
    for text in ax.legend().get_texts():
        text.set_parse_math(False)
    return ax


def plot_tree(
    model: Model | Estimator,
    ax: Any = None,
    *,
    tree_index: int = 0,
    max_depth: int | None = None,
    figsize: tuple[float, float] | None = None,
    title: str | None = None,
) -> Any:
    """One tree, with its root at the left. Nodes at `max_depth` are drawn as leaves."""
    nodes = _model_of(model)._nodes(tree_index)
    drawn, waiting = [], [nodes[0]]  # parents come first, and "yes" before "no"
    while waiting:
        drawn.append(node := waiting.pop())
        node["is_open"] = "left" in node and node["depth"] != max_depth
        waiting += [nodes[node["right"]], nodes[node["left"]]] if node["is_open"] else []
    ends = [node for node in drawn if not node["is_open"]]
    depth = max(node["depth"] for node in ends)
    ax = _axes(ax, figsize or (2.2 * (depth + 1), 0.6 + 0.45 * len(ends)), title)
    for line, node in enumerate(ends):
        node["line"] = line
    for node in reversed(drawn):
        if node["is_open"]:
            yes, no = nodes[node["left"]]["line"], nodes[node["right"]]["line"]
            node["line"] = (yes + no) / 2
            _draw_branches(ax, node["depth"], yes, no)
        _draw_box(ax, node)
    ax.set(xlim=(-0.5, depth + 0.5), ylim=(len(ends) - 0.5, -0.5))
    ax.set_axis_off()
    return ax


def _draw_branches(ax: Any, depth: int, yes: float, no: float) -> None:
    ax.plot([depth + 1, depth, depth, depth + 1], [yes, yes, no, no], color="grey", linewidth=0.8)
    ax.text(depth + 0.5, yes, "yes", fontsize=7, ha="right", va="bottom")
    ax.text(depth + 0.5, no, "no", fontsize=7, ha="right", va="top")


def _draw_box(ax: Any, node: dict[str, Any]) -> None:
    values = np.array2string(np.asarray(node["value"]), precision=4, threshold=6, edgeitems=2)
    cover = f"{node['rows']} rows" if node["rows"] else f"H {node['hessian']:.4g}"
    text = textwrap.fill(node["question"], 26, max_lines=3) if node["is_open"] else values
    box = {"boxstyle": "round", "facecolor": "white" if node["is_open"] else "#e3edf9"}
    style = {"fontsize": 8, "ha": "center", "va": "center", "bbox": box, "parse_math": False}
    ax.text(node["depth"], node["line"], f"{text}\n{cover}", **style)


def _model_of(given: Model | Estimator) -> Model:
    return given if isinstance(given, Model) else given.booster_


def _axes(ax: Any, size: tuple[float, float] | None, title: str | None) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    if title is not None:
        ax.set_title(title, parse_math=False)
    return ax
