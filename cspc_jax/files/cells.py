"""Users' text on its way out, kept from acting as a formula or a terminal command."""

import re

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """A CSV cell that a spreadsheet shows and does not evaluate."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def printable(line: str) -> str:
    return _CONTROL.sub(" ", line)
