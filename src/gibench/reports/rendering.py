"""Writing pages, with their charts and other files, as a site that works from disk."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gibench.reports import charts, markup
from gibench.reports.blocks import Chart, Page, Section, is_shown
from gibench.reports.exports import LATEX_ESCAPES
from gibench.reports.plots import WIDTH

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.tests["shown"] = is_shown
_TEMPLATES.filters |= {
    "kind": lambda block: type(block).__name__,
    "prose": markup.prose,
    "table_head": markup.table_head,
    "table_body": markup.table_body,
}
_TEMPLATES.globals |= {"chart_width": WIDTH, "heat_steps": markup.HEAT_STEPS}


def write_site(pages: Sequence[Page], folder: Path, footer: str = "") -> None:
    """Write the pages into a folder. One of them must be `index.html`."""
    figures = [chart for page in pages for chart in page.find(Chart)]
    with ThreadPoolExecutor(1) as pool:
        drawn = pool.submit(charts.render, [chart.plot for chart in figures])
        bar = [page for page in pages if page.nav]
        for page in pages:
            html = _TEMPLATES.get_template(page.template).render(
                page=page,
                root="../" * page.path.count("/"),
                bar=bar,
                contents=[section for section in page.find(Section) if section.anchor],
                footer=footer,
            )
            _place(folder, page.path).write_text(html, encoding="utf-8")
            for path, write in page.files.items():
                write(_place(folder, path))
        style, script = ((_HERE / "static" / f"report.{e}").read_bytes() for e in ("css", "js"))
        _place(folder, "static/report.css").write_bytes(style)
        escapes = f"const LATEX_ESCAPES = {json.dumps(LATEX_ESCAPES)};\n"
        _place(folder, "static/report.js").write_bytes(escapes.encode() + script)
        for chart, file in zip(figures, drawn.result(), strict=True):
            _place(folder, chart.path).write_bytes(file)


def _place(folder: Path, path: str) -> Path:
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    return folder / path
