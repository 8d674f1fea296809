"""A model's report, as a notebook shows it."""

import html
import os
from dataclasses import dataclass, field

from . import _core


@dataclass(frozen=True)
class Report:
    """One self-contained HTML page. As a cell's last value in a notebook, it shows itself."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page. If that fails, a file that was there stays whole."""
        _core.save_file(path, self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe title="Model report" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 80vh; border: 0"></iframe>'
        )
