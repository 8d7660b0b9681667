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
    is_dependent = text.startswith("the ")
    spans: set[tuple[int, int]] = set()
    for match in _NUMBERED.finditer(text):
        before = text[max(0, match.start() - 20) : match.start()]
        if (is_dependent and not spans) or _LINKING_WORD.search(before):
            spans.update((int(a), int(b or a)) for a, b in _ITEM.findall(match["list"]))
    if not spans:
        if "claim" in text and (preceding := _PRECEDING.search(text)) and earlier:
            only_the_last = preceding["which"] == "the" and not preceding["s"]
            return {max(earlier)} if only_the_last else set(earlier)
        if misspelt := _MISSPELT.match(text):
            spans.add((int(misspelt[1]),) * 2)
    ranges = [range(first, last + 1) for first, last in spans if last > first][:_MOST_RANGES]
    cited = {first for first, _ in spans if first in earlier}
    return cited.union(number for span in ranges for number in earlier if number in span)
