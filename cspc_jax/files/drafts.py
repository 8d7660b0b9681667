"""A plain-text draft: a title, an abstract and claims, with or without headings."""

import itertools
import re

from cspc_jax.errors import CspcError
from cspc_jax.patents.record import Patent

_HEADINGS = {
    "title": r"title(?: of (?:the )?invention)?",
    "abstract": r"abstract(?: of the (?:disclosure|invention))?",
    "claims": r"(?:the |patent )?claims|what (?:is claimed|(?:i|we) claim)(?: is)?"
    r"|(?:i|we|i/we) claim|the invention claimed is",
    "description": r"(?:detailed |brief )?description(?: of [a-z ]{1,50})?|technical field"
    r"|(?:background|summary|field)(?: of the (?:invention|disclosure)| art)?",
    "ipc": r"ipc",
    "cpc": r"cpc",
}
_NAMED = "|".join(f"(?P<{part}>{words})" for part, words in _HEADINGS.items())
_HEADING = re.compile(rf"(?:\(\d\d\) |\d\. |[#*_ ]*)(?:{_NAMED})[*_ ]*(?::[*_ ]*|\.?$)", re.I)
_FIRST_CLAIM = re.compile(r"(?:claim )?1(?:\.?\s?[-–]\s?\d+)?\s?[.):]\s*[^\d\s]", re.IGNORECASE)
_LONGEST_TITLE = 250


def parse_draft(text: str, name: str = "", descriptions: bool = False) -> Patent:
    parts: dict[str, list[str]] = {part: [] for part in ("opening", *_HEADINGS)}
    lines = [" ".join(line.split()) for line in text.splitlines()]
    has_claims_heading = any((h := _HEADING.match(line)) and h["claims"] for line in lines)
    part = "opening"
    for previous, line in itertools.pairwise(["", *lines]):
        # A wrapped line of a claim may read "field." or "title: a text".
        in_a_sentence = line[:1].islower() and parts[part] and previous[-1:] not in ("", ".")
        heading = None if part == "claims" and in_a_sentence else _HEADING.match(line)
        if heading:
            part, line = str(heading.lastgroup), line[heading.end() :]
            if part in ("title", "abstract") and parts[part]:
                raise CspcError(f"it has a second {part}; put each draft in a file of its own")
        elif not has_claims_heading and _FIRST_CLAIM.match(line) and not _opens_list(previous):
            part = "claims"
        if line:
            parts[part].append(line)
        elif part in ("title", "ipc", "cpc") and parts[part]:
            part = "opening"
    if len(parts["title"]) > 2 and not (parts["abstract"] or parts["claims"]):
        raise CspcError(
            "one long title, or a list of titles? For a list, give --column title=title"
        )
    opening = parts["opening"]
    if opening and not parts["title"] and len(opening[0]) <= _LONGEST_TITLE:
        parts["title"].append(opening.pop(0).strip("#* "))
    return Patent(
        id=name,
        title=" ".join(parts["title"]),
        # Where there is no abstract, all that precedes the claims is the next best summary.
        abstract=" ".join(parts["abstract"] or opening + parts["description"]),
        claims="\n".join(parts["claims"]),
        description=" ".join(parts["description"]) if descriptions else "",
        ipc=parts["ipc"],
        cpc=parts["cpc"],
    )


def _opens_list(line: str) -> bool:
    return line.endswith(":") and "claim" not in line.lower()
