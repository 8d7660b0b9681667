"""The one writer of reports: a self-contained HTML file, with everything in it escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from cspc_jax.storage import replacing_file


def write_page(template: str, content: Mapping[str, Any], path: Path) -> None:
    """`template` is a path within the package, and extends `evaluation/page.html`."""
    pages = jinja2.Environment(loader=jinja2.PackageLoader("cspc_jax", ""), autoescape=True)
    with replacing_file(path) as scratch:
        scratch.write_text(pages.get_template(template).render(content), "utf-8", "replace")
