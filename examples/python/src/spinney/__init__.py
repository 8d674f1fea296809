"""Gradient boosting with spinney.

`Classifier` and `Regressor` are scikit-learn estimators. `Model` is what they train, and loads
other libraries' models too.
"""

from ._auto import Blend, Member
from ._classifier import Classifier
from ._core import version as __version__
from ._model import Model
from ._regressor import Regressor, survival_labels
from ._report import Report
from ._rows import Rows
from ._warnings import SpinneyWarning

__all__ = [
    "Blend",
    "Classifier",
    "Member",
    "Model",
    "Regressor",
    "Report",
    "Rows",
    "SpinneyWarning",
    "__version__",
    "survival_labels",
]
