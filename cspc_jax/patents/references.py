"""Which claims a claim's wording refers to."""

import re
from collections.abc import Collection

from cspc_jax.patents.foreign_references import foreign_references

_THROUGH = r"(?:[-‐‑–—−~～〜]|to|through|thru)"
_NOT_A_QUANTITY = r"(?![.,]?\d|\s?(?:%|°|(?:wt|vol|mol|[mcnkµμ]?[mgl]|ppm|percent|parts)\b))"
_LIST_GOES_ON = rf"(?=\s?(?:[,;:.)]|$|{_THROUGH}|or\b|and\b|where|further|compris|charact|in wh))"
_NUMBER = r"\d{1,5}(?!\d)"
_NUMBERED = re.compile(
    rf"""claim(?:(?P<plural>s)|\(s\))?\s?(?:nos?\.?\s?|numbers?\s|from\s|\#|\((?=\d+\)))?
    (?P<list>{_NUMBER}(?:
        \s?(?:,\s?)?(?:{_THROUGH}|and/or|or|and|&)\s?(?:(?:of\s|to\s|in\s)?claims?\s?)?
            {_NUMBER}{_NOT_A_QUANTITY}
      | \s?[,、]\s?(?:claim\s)?{_NUMBER}{_NOT_A_QUANTITY}(?(plural)|{_LIST_GOES_ON})
    ){{0,200}})""",
    re.VERBOSE,
)
_ENDS_THE_PHRASE = re.compile(r"\s?(?:[,;.]|$|where|further|compris|charact|in wh)")
_ITEM = re.compile(rf"(\d+)(?:\s?{_THROUGH}\s?(?:claims?\s?)?(\d+))?")
_LINKING_WORD = re.compile(
    r"\b(?:of|to|in|with|by|per|as|on|under|from|according|any|one|either|or|claimed|preceding)"
    r"[\s,]*(?:the\s)?$"
)
_EARLIER = (
    r"(?:preceding|previous|foregoing|prior|earlier|proceeding|aforesaid"
    r"|(?:above|afore|before)(?:[-\s]?(?:mentioned|described|stated|cited))?)"
)
_PRECEDING = re.compile(
    rf"\b(?:of|to|in|with|by)\s(?P<which>the|any|any one|anyone|a|one)"
    rf"\s{_EARLIER}\sclaim(?P<s>s)?\b"
    rf"|\bof\s{_EARLIER}\sclaims\b|\b(?:any|one)\sof\sthe\sclaims\sabove\b"
)
# Most claims begin so, and are spared the rest.
_USUAL = re.compile(r"the (?:(?!claim)[a-z-]+ ){1,12}?claim (\d{1,5}),? (?:wherein|further|where) ")
_MISSPELT = re.compile(r"the\s[^,;:]{1,100}?\s(?:of|according to)\s(?:cl\w{2,4}\s)?(\d{1,4}),\s")
_MOST_RANGES = 50  # Bounds the work on absurd input.
_QUOTED = re.compile(r"""(?<=\s)(?:"\S[^"]{0,100}"|“[^”]{0,100}”)""")
STRUCK_OUT = re.compile(r"\[\[[^\[\]]{0,200}\]\]\s?")  # How an amendment marks deleted words.
_HYPHENATED = re.compile(r"\b([a-zà-ü]{1,20})[-\xad] ?([a-zà-ü]{2,20})")
_OF_REFERENCES = re.compile(  # The words that a line's end must not hide.
    r"claims?|according|preceding|previous|foregoing|(?:patent)?anspr[uü]ch\w*|vor\w+(?:ge|ste)hend\w+"
    r"|re[iv]+e?n?[vd]i\w+|précédentes?|anteriore?s?"
)

# Older patents and translations write a claim's number in other ways.
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_CARDINALS = "one two three four five six seven eight nine ten".split()
_ROMAN = "i ii iii iv v vi vii viii ix x".split()
_VALUES = {
    word: str(value)
    for words in (_ORDINALS, _CARDINALS, _ROMAN)
    for value, word in enumerate(words, start=1)
}
_JOINED = rf"(?:,\s|,?\s(?:or|and|{_THROUGH})\s)(?:the\s)?"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d{{1,3}}(?:st|nd|rd|th))"
_WORD = rf"(?:{'|'.join(_CARDINALS + _ROMAN)})\b"
_OTHER_WORDINGS = re.compile(
    rf"""(?:(?<=\bto\s)|(?<=\bof\s)|(?<=\bin\s))(?:
        (?:the\s)?({_ORDINAL}(?:{_JOINED}{_ORDINAL}){{0,9}})\sclaims?(?={_ENDS_THE_PHRASE.pattern})
      | claims?\s({_WORD}(?:{_JOINED}{_WORD}){{0,9}})
      | (?:items?|paragraphs?)\s(\d[\d\s,~-]{{0,20}}(?:(?:or|to)\s\d+\s)?)
            (?=(?:of|in)\s(?:the\s)?(?:scope|patent|claim))
    )""",
    re.VERBOSE,
)


def referenced_claims(body: str, earlier: Collection[int]) -> set[int]:
    """The numbers that a claim cites: those that it names, and those of `earlier` between them.

    `body` lacks the claim's own number.
    """
    text = body.lower()
    if '"' in text or "“" in text:
        text = _QUOTED.sub("", text)
    text = STRUCK_OUT.sub("", text) if "[[" in text else text
    if (usual := _USUAL.match(text)) and "claim" not in text[usual.end() :]:
        return {int(usual[1])} - {0}
    spans = _numbered(text)
    if not spans and (whole := _without_broken_words(text)) != text:
        text, spans = whole, _numbered(whole)
    spans = spans or foreign_references(text, max(earlier, default=0))
    if not spans and ("claim" in text or "patent" in text):
        spans = _numbered(_OTHER_WORDINGS.sub(_in_digits, text))
    if not spans:
        if "claim" in text and (preceding := _PRECEDING.search(text)) and earlier:
            only_the_last = preceding["which"] == "the" and not preceding["s"]
            return {max(earlier)} if only_the_last else set(earlier)
        if misspelt := _MISSPELT.match(text):
            spans.add((int(misspelt[1]),) * 2)
    cited = {end for first, last in spans if last for end in (first, max(first, last))}
    for first, last in sorted(spans)[:_MOST_RANGES]:
        if last > first:
            cited.update(number for number in earlier if first <= number <= last)
    return cited


def _without_broken_words(text: str) -> str:
    """As in "preced- ing claims", where a line ended."""
    whole = text.replace("\xad", "-").replace("- ", "").replace("-", "")
    if not any(stem in whole for stem in ("claim", "anspr", "ndica")):  # Most claims stop here.
        return text
    return _HYPHENATED.sub(
        lambda x: x[1] + x[2] if _OF_REFERENCES.fullmatch(x[1] + x[2]) else x[0], text
    )


def _numbered(text: str) -> set[tuple[int, int]]:
    """The first and last number of each range in phrases like "of claims 1 to 3 or 5"."""
    spans: set[tuple[int, int]] = set()
    for match in _NUMBERED.finditer(text):
        before = text[max(0, match.start() - 20) : match.start()]
        is_likely = (
            not before or text.startswith("the ") or _ENDS_THE_PHRASE.match(text, match.end())
        )
        is_first = is_likely and not spans and not before.endswith("insurance ")
        if is_first or _LINKING_WORD.search(before):
            spans |= {(int(a), int(b or a)) for a, b in _ITEM.findall(match["list"])}
    return spans


def _in_digits(match: re.Match[str]) -> str:
    words = re.findall(r"\d+|[,~-]|\b[a-z]+", match[1] or match[2] or match[3])
    return f"claims {' '.join(_VALUES.get(word, word) for word in words if word != 'the')} "
