"""A plain-text draft: a title, an abstract and claims, with or without headings."""

import re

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
    headings = [_HEADING.match(line) for line in lines]
    has_claims_heading = any(heading and heading["claims"] for heading in headings)
    part = "opening"
    for line, heading in zip(lines, headings, strict=True):
        if heading:
            part, line = str(heading.lastgroup), line[heading.end() :]
        elif not has_claims_heading and _FIRST_CLAIM.match(line):
            part = "claims"
        if line:
            parts[part].append(line)
        elif part in ("title", "ipc", "cpc") and parts[part]:
            part = "opening"
    opening = parts["opening"]
    if opening and not parts["title"] and len(opening[0]) <= _LONGEST_TITLE:
        parts["title"].append(opening.pop(0).strip("#* "))
    return Patent(
        id=name,
        title=" ".join(parts["title"]),
        # Where there is no abstract, the start of the description is the next best summary.
        abstract=" ".join(parts["abstract"] or opening or parts["description"]),
        claims="\n".join(parts["claims"]),
        description=" ".join(parts["description"]) if descriptions else "",
        ipc=parts["ipc"],
        cpc=parts["cpc"],
    )
