"""Gradient boosting with spinney.

`Classifier`, `Regressor` and `Ranker` are scikit-learn estimators. `Model` is what they train, and
loads other libraries' models too.
"""

from ._auto import Blend, Member
from ._classifier import Classifier
from ._core import version as __version__
from ._cv import CrossValidation, cv
from ._model import Model
from ._plots import plot_importance, plot_metric, plot_tree
from ._ranker import Ranker
from ._regressor import Regressor, survival_labels
from ._report import Report
from ._rows import Rows
from ._warnings import SpinneyWarning
from ._watching import Round, early_stopping, log_evaluation

__all__ = [
    "Blend",
    "Classifier",
    "CrossValidation",
    "Member",
    "Model",
    "Ranker",
    "Regressor",
    "Report",
    "Round",
    "Rows",
    "SpinneyWarning",
    "__version__",
    "cv",
    "early_stopping",
    "log_evaluation",
    "plot_importance",
    "plot_metric",
    "plot_tree",
    "survival_labels",
]
