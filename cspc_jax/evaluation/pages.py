"""The one maker of reports: a self-contained HTML file, with everything in it escaped."""

from collections.abc import Mapping
from typing import Any

import jinja2


def render_page(template: str, content: Mapping[str, Any]) -> bytes:
    """`template` is a path within the package, and extends `evaluation/page.html`."""
    pages = jinja2.Environment(loader=jinja2.PackageLoader("cspc_jax", ""), autoescape=True)
    return pages.get_template(template).render(content).encode(errors="replace")
