"""Which claims a claim's wording refers to."""

import re
from collections.abc import Collection

_THROUGH = r"(?:[-‐‑–—−~]|to|through|thru)"
_NOT_A_QUANTITY = r"(?![.,]?\d|\s?(?:%|°|(?:wt|vol|mol|[mcnkµμ]?[mgl]|ppm|percent|parts)\b))"
_LIST_GOES_ON = rf"(?=\s?(?:[,;:.)]|$|{_THROUGH}|or\b|and\b|where|further|compris|charact|in wh))"
_NUMBER = r"\d{1,5}(?!\d)"
_NUMBERED = re.compile(
    rf"""claims?(?:\(s\))?\s?(?:nos?\.?\s?|numbers?\s|from\s|\#)?
    (?P<list>{_NUMBER}(?:
        \s?(?:,\s?)?(?:{_THROUGH}|and/or|or|and|&)\s?(?:(?:of\s|to\s|in\s)?claims?\s?)?
            {_NUMBER}{_NOT_A_QUANTITY}
      | \s?,\s?(?:claim\s)?{_NUMBER}{_NOT_A_QUANTITY}{_LIST_GOES_ON}
    ){{0,200}})""",
    re.VERBOSE,
)
_ITEM = re.compile(rf"(\d+)(?:\s?{_THROUGH}\s?(?:claims?\s?)?(\d+))?")
_LINKING_WORD = re.compile(
    r"\b(?:of|to|in|with|by|per|as|on|under|from|according|any|one|either|or|claimed|preceding)"
    r"[\s,]*(?:the\s)?$"
)
_EARLIER = r"(?:preceding|previous|foregoing|above|prior|earlier|aforementioned|proceeding)"
_PRECEDING = re.compile(
    rf"\b(?:of|to|in|with|by)\s(?P<which>the|any|any one|anyone|a|one)"
    rf"\s{_EARLIER}\sclaim(?P<s>s)?\b"
    rf"|\bof\s{_EARLIER}\sclaims\b|\b(?:any|one)\sof\sthe\sclaims\sabove\b"
)
_MISSPELT = re.compile(r"the\s[^,;:]{1,100}?\s(?:of|according to)\s(?:cl\w{2,4}\s)?(\d{1,4}),\s")
_MOST_RANGES = 50  # Bounds the work on absurd input.
_QUOTED = re.compile(r"""(?<=\s)(?:"\S[^"]{0,100}"|“[^”]{0,100}”)""")


def referenced_claims(body: str, earlier: Collection[int]) -> set[int]:
    """The numbers among `earlier` that a claim cites. `body` lacks the claim's own number."""
    text = body.lower()
    if '"' in text or "“" in text:
        text = _QUOTED.sub("", text)
    spans: set[tuple[int, int]] = set()
    for match in _NUMBERED.finditer(text):
        start = match.start()
        if (text.startswith("the ") and not spans) or _LINKING_WORD.search(
            text, max(0, start - 20), start
        ):
            for first, last in _ITEM.findall(match["list"]):
                spans.add((int(first), int(last or first)))
    if not spans:
        if "claim" in text and (preceding := _PRECEDING.search(text)) and earlier:
            only_the_last = preceding["which"] == "the" and not preceding["s"]
            return {max(earlier)} if only_the_last else set(earlier)
        if misspelt := _MISSPELT.match(text):
            spans.add((int(misspelt[1]),) * 2)
    cited = {first for first, _ in spans if first in earlier}
    for first, last in sorted(spans)[:_MOST_RANGES]:
        if last > first:
            cited.update(number for number in earlier if first <= number <= last)
    return cited
