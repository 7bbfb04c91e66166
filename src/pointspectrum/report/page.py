"""Filling a template into one self-contained page."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from pointspectrum.files import atomic
from pointspectrum.report import wording

REPORT = "report.html"
_TEMPLATES = Path(__file__).with_name("templates")


def write_page(folder: Path, template: str, scripts: tuple[str, ...] = (), **context: Any) -> Path:
    """Write `report.html`. Every value is escaped, and the page's policy lets no other script run and nothing load."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    for helper in (wording.number, wording.percent, wording.counted, wording.value_name):
        environment.filters[helper.__name__] = helper
    environment.filters["commas"] = "{:,}".format
    script = "\n".join((_TEMPLATES / name).read_text("utf-8") for name in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(template).render(script=Markup(script), script_digest=digest, **context)
    with atomic(folder / REPORT) as draft:
        draft.write_text(page, "utf-8", newline="\n")
    return folder / REPORT
