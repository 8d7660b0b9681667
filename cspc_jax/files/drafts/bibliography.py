"""A published patent's number, date and codes, from its front page or a search service's."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Sequence

from cspc_jax.files.drafts.blocks import Block, of_part
from cspc_jax.files.drafts.lines import Line
from cspc_jax.files.drafts.wording import PUBLICATION_NUMBER
from cspc_jax.files.entries import Issue
from cspc_jax.patents.dates import DATE_IN_TEXT

_OFFICES = {
    "US": r"united ?states|\bu\.?s\.? ?patent",
    "EP": r"europ",
    "FR": r"fran[cç]aise",
    "DE": r"deutsch",
    "JP": r"日本|特[開許表]",
    "KR": r"대한민국|번호",
    "CN": r"知识产权",
    "TW": r"中華民國",
    "ES": r"españ",
    "CA": r"canad",
    "AU": r"australia",
}
_BARE_NUMBER = re.compile(r"(?:RE|D|PP|I|M)?\d(?:[,/ -]?\d){5,13}(?!\d)")
_KIND = re.compile(r"(?<![A-Za-z])[ABCEPSUY]\d?(?![A-Za-z.\d])")
_DIGITS = str.maketrans("OoIlSZB", "0011528")
_MISREAD = re.compile(  # Not the B of a kind, nor the I of a series.
    r"(?<![A-Za-z])(?:[Ool]|(?<=[\d,/.-])[IS])+(?=[\d,.]?\d)|(?<=\d)[OoIlS]+(?![a-z])|(?<=\d)[BZ](?=\d\d)"
)
_STRAY_SPACE = re.compile(  # "A 1", "2023 .06 .09"
    r"(?<=\d [AB]) (?=[1-9lI]\b(?![./]| [A-Z][a-z]))|(?<=\d) (?=\. ?\d)|(?<=\d\.) (?=\d)"
)
_LETTERS = str.maketrans("8601", "BGDL")
_CODE = re.compile(  # With the letters that OCR takes for digits, and the reverse.
    r"(?<![A-Za-z\d])(?P<section>[A-HY8]) ?(?P<class>[\dOoIlSZB]{2}) ?(?P<subclass>[A-Z]"
    r"|[8601](?= ))"
    r" *(?:(?P<group>[\dOIl]{1,4}) ?/ ?(?P<subgroup>[\dOIl]{2,6})|\d{4,8}(?= ?\())"
    r"(?P<version> ?\( ?(?:19|2[0O]))?"
)
_VERSION = re.compile(r"\( ?20\d\d\. ?\d\d ?\)")
_OF_OTHERS = re.compile(r"published as|versions|priorit|^application|cit(?:ed|ations)", re.I)
_PRIOR_ART = ("56", "58")  # What the examiner cited, and where they searched.
_FRONT_LINES = 200
_FRONT = ("opening", "number", "kind", "office", "date", "other", "title", "ipc", "cpc")


def numbers_of(blocks: Sequence[Block]) -> list[str]:
    """Those that may be its own, such as US10123456B2, the likeliest first.

    A label names it, or it begins a line. Other patents' are in a sentence or under other labels.
    """
    blocks = _before_citations(blocks)
    uncoded = [x for x in blocks if x.part in _FRONT and not x.name.isdecimal()]
    front = [
        text
        for block in uncoded
        if not _OF_OTHERS.search(block.name)
        for text in [block.name, *block.texts[:40]]
        if text
    ][:_FRONT_LINES]
    # Brazil publishes under the application's number.
    texts = [*_texts(blocks, "application")[:2], *front, *(block.name for block in blocks)]
    leading = (
        PUBLICATION_NUMBER.match(x.removeprefix("Abstract of ").lstrip("☆★ ")) for x in texts
    )
    numbers = [_labelled_number(blocks, front), *(_spelt(x) for x in leading if x and x["kind"])]
    first, *others = [*filter(None, numbers)] or [""]
    return [first, *dict.fromkeys(x for x in others if not x.startswith(first))]


def _labelled_number(blocks: Sequence[Block], front: Sequence[str]) -> str:
    own = _with_digits(" ".join(_texts(blocks, "number")))
    if not _BARE_NUMBER.search(own):
        own += " " + DATE_IN_TEXT.sub("", _beside(blocks, "date", "kind", "office"))
    if found := PUBLICATION_NUMBER.search(own):
        return _spelt(found)
    about = " ".join([*_texts(blocks, "office", "kind", "number"), *front[:8]])
    countries = (code for code, words in _OFFICES.items() if re.search(words, about, re.IGNORECASE))
    codes = (text for text in _texts(blocks, "office") if re.fullmatch("[A-Z]{2}", text))
    if (bare := _BARE_NUMBER.search(own)) and (country := next(codes, "") or next(countries, "")):
        kind = _KIND.search(" ".join([own[bare.end() :][:6], *_texts(blocks, "kind")]))
        return country + re.sub(r"\W", "", bare[0]) + (kind[0] if kind else "")
    return ""


def running_number(lines: Sequence[Line]) -> str:
    """The one that heads its pages."""
    found = (PUBLICATION_NUMBER.match(re.sub(r"^\(\d+\) ", "", line.text)) for line in lines)
    counts = collections.Counter(_spelt(number) for number in found if number and number["kind"])
    return next((number for number, count in counts.most_common(1) if count > 1), "")


def date_of(blocks: Sequence[Block]) -> str:
    blocks = _before_citations(blocks)
    own = _with_digits(" ".join(_texts(blocks, "date")))
    texts = (own, _beside(blocks, "number", "kind", "office"), _beside(blocks, "ipc"))
    found = re.fullmatch(r"\d{8}", own) or next(filter(None, map(DATE_IN_TEXT.search, texts)), None)
    return found[0] if found else ""


def running_date(lines: Sequence[Line]) -> str:
    """China prints it under the number in the margin, which is all that a copy may have of it."""
    pairs = itertools.pairwise(_with_digits(line.text) for line in lines[:_FRONT_LINES])
    return next(
        (b for a, b in pairs if PUBLICATION_NUMBER.fullmatch(a) and DATE_IN_TEXT.fullmatch(b)), ""
    )


def codes_of(blocks: Sequence[Block], scheme: str) -> tuple[list[str], list[Issue]]:
    text = " ".join(_texts(blocks, scheme))
    found = [x for x in _CODE.finditer(text) if x["group"] or any(map(str.isdigit, x[0][1:5]))]
    if scheme == "ipc":
        found += _codes_run_on(blocks)
    # Japan prints its own codes beside the IPC's, but without a version.
    if re.search(r"\bF ?I\b", text):
        found = [code for code in found if code["version"]] or found
    whole = sum(bool(code["group"]) for code in found)
    is_short = whole < max(len(found), len(_VERSION.findall(text)))
    notes = [Issue("unreadable code", f"among {text[:80]}")] if is_short else []
    return list(map(_code, found)), notes


def has_code(text: str) -> bool:
    return bool(_CODE.search(text))


def _codes_run_on(blocks: Sequence[Block]) -> list[re.Match[str]]:
    """A list that goes on at the top of the right column comes out beside the fields above it."""
    above = itertools.takewhile(lambda x: x.part != "ipc" and x.name not in _PRIOR_ART, blocks)
    fields = [x for x in above if x.part == "application" or x.name.isdecimal()]
    text = " ".join(_texts(fields, "application", "other"))
    return [code for code in _CODE.finditer(text) if code["version"]]


def _before_citations(blocks: Sequence[Block]) -> list[Block]:
    """After its claims, a web page lists other patents under the same labels."""
    return list(itertools.takewhile(lambda x: not (x.part == "claims" and x.lines), blocks))


def _beside(blocks: Sequence[Block], *parts: str) -> str:
    """A masthead's labels stand side by side, so that a value may follow the label of another."""
    return _with_digits(" ".join(_texts([x for x in blocks if not x.name], *parts)))


def _with_digits(text: str) -> str:
    """In place of the letters that OCR has made of them, and closed up."""
    text = _MISREAD.sub(lambda run: run[0].translate(_DIGITS), re.sub(r"\bW0", "WO", text))
    return _STRAY_SPACE.sub("", text)


def _texts(blocks: Sequence[Block], *parts: str) -> list[str]:
    return [
        unicodedata.normalize("NFKC", x) for block in of_part(blocks, *parts) for x in block.texts
    ]


def _spelt(number: re.Match[str]) -> str:
    digits = re.sub(r"\W", "", number["digits"]).translate(_DIGITS)
    kind = number["kind"] or ""
    series = number["series"] or ""
    return number["country"] + series + digits + kind[:1] + kind[1:].translate(_DIGITS)


def _code(code: re.Match[str]) -> str:
    """Without its slash, only the subclass is sure."""
    section, subclass = (code[name].translate(_LETTERS) for name in ("section", "subclass"))
    place = f" {code['group']}/{code['subgroup']}" if code["group"] else ""
    return f"{section}{code['class'].translate(_DIGITS)}{subclass}{place.translate(_DIGITS)}"
