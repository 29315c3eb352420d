"""Charts that display themselves in a notebook."""

import base64
import tempfile
from pathlib import Path

from ksweep.program import PathLike, output_of


class Chart(str):
    """The text of an SVG file."""

    def _repr_svg_(self) -> str:
        return str(self)


class Charts(dict[str, Chart]):
    def _repr_html_(self) -> str:
        # As images, so that one chart's styles and ids reach neither the others nor the page.
        encoded = (base64.b64encode(chart.encode()).decode() for chart in self.values())
        return "".join(f'<p><img src="data:image/svg+xml;base64,{one}"></p>' for one in encoded)


def charts(campaign: str = "latest", *, db: PathLike | None = None) -> Charts:
    """The SVG text of each chart of `ksweep report`, by its file's name. Rankings come first."""
    with tempfile.TemporaryDirectory() as folder:
        output_of("report", campaign, "--svg", folder, db=db)
        files = sorted(Path(folder).glob("*.svg"))
        files.sort(key=lambda file: not file.name.startswith("ranking"))
        return Charts({file.name: Chart(file.read_text("utf-8")) for file in files})
