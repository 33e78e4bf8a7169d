"""Show advice at a prompt as the command prints it, and in a notebook as its page."""

import html
from dataclasses import dataclass
from functools import cached_property

from metaselect.advice.advice import Advice
from metaselect.advice.text import as_text
from metaselect.data.dataset import Dataset


@dataclass(frozen=True, eq=False, repr=False)
class Recommendation(Advice):
    """This is `Advice` that can show itself. It has all the same attributes."""

    dataset: Dataset | None = None  # A fitted selector leaves it out, and so has no page.
    source: str = "the data"  # The page's name for it.
    seed: int = 0

    @cached_property
    def page(self) -> str:
        """The HTML that `report` writes."""
        if self.dataset is None or self.evidence is None:
            return f"<pre>{html.escape(str(self))}</pre>"
        from metaselect.report.advice.page import render_page

        return render_page(self, self.dataset, self.evidence, self.source, self.seed)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        if self.dataset is None:
            return self.page
        # The frame keeps the page's styles from the notebook. In it, a link to a section needs a
        # base of its own, or it would open the notebook's address.
        page = self.page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe sandbox title="Advice from metaselect" srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 640px; border: 0"></iframe>'
        )
