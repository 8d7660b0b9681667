"""What a column's cells look like: codes, numbers, dates, claims and prose each have a look."""

import collections
import enum
import re
import statistics
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from cspc_jax.files.cells import is_placeholder, without_markup
from cspc_jax.patents.claim_wording import CITES, FIRST_CLAIM, FORMAL_TRANSITION, claim_number_of
from cspc_jax.patents.dates import DATE_IN_CELL, YEAR
from cspc_jax.patents.language import UNSPACED
from cspc_jax.patents.symbols import is_indexing_code, parse_codes


class Kind(enum.Enum):
    EMPTY = enum.auto()
    FLAG = enum.auto()  # Yes or no.
    MARK = enum.auto()  # A language, a country.
    LINK = enum.auto()
    COUNT = enum.auto()  # Or a row's number.
    YEAR = enum.auto()
    DATE = enum.auto()
    DIGITS = enum.auto()  # Too many for a count.
    KEY = enum.auto()  # Letters and digits, as in a docket number.
    NUMBER = enum.auto()  # An office's.
    DATED_NUMBER = enum.auto()
    SUBCLASSES = enum.auto()
    CODES = enum.auto()
    FILE_INDEX = enum.auto()  # The JPO's FI, which extends the IPC's codes.
    COMPANY = enum.auto()
    WORDS = enum.auto()  # A name, a category, or a very short title.
    PHRASE = enum.auto()
    PROSE = enum.auto()
    CLAIMS = enum.auto()


class Content(NamedTuple):
    """Of a column's first cells."""

    kind: Kind = Kind.EMPTY
    words: int = 0  # In a usual cell.
    filled: float = 0  # As a share of the rows.
    distinct: int = 0
    has_digits: bool = False
    is_serial: bool = False  # Whether all could be a spreadsheet's days, from 1982 on.
    is_latin: bool = True
    is_cpc: bool = False  # Whether it has a code that the IPC lacks.


CODED = frozenset({Kind.CODES, Kind.SUBCLASSES})
SENTENCES = frozenset({Kind.PROSE, Kind.CLAIMS})
TEXTS = SENTENCES | {Kind.WORDS, Kind.PHRASE}

SAMPLE_ROWS = 100  # That are looked at.
LONGEST_TITLE = 20  # Words, in a usual cell.
_START = 1500  # Characters of a cell that are looked at.
_PROSE_WORDS, _PHRASE_WORDS = 35, 5
_NUMBER = (
    r"(?:(?:[A-Z]{2}[ -]?[A-Z]{0,2}|PCT/[A-Z]{2}|[特実再][開表願公許登][平昭]?第?)"
    r"[ -]?\d[\d ,./-]{3,16}[\dX]"
    r"|[12]0-\d{4}-?\d{3,7}|\d{8,12}\.[\dX]|\d\d/\d{3},?\d{3}|\d\d?,\d{3},\d{3})"
    r"(?:[ -]{0,6}\(?[A-Z]\d?\)?)?号?"
)
_SHAPES = {
    kind: re.compile(pattern, re.DOTALL)
    for kind, pattern in {
        Kind.YEAR: YEAR,
        Kind.COUNT: r"-?\d{1,5}(?:[.,]\d{1,2})?\.?",
        Kind.FLAG: r"(?i:y|n|yes|no|true|false|nein|oui|non|sí|sim|não|да|нет|[是否有無无])",
        Kind.MARK: r"(?i:[a-z]{1,2}|\W)",
        Kind.LINK: r"(?:https?://|www\.)\S+",
        Kind.DATE: rf"{DATE_IN_CELL}(?: ?\.)?(?:[T ]\d\d?:.*|\s*[;|\n(].*)?",
        Kind.DIGITS: r"\d+(?:[.,]\d+E\+\d+)?",
        Kind.DATED_NUMBER: rf"{_NUMBER}\s+{DATE_IN_CELL}.*",
        Kind.NUMBER: rf"{_NUMBER}(?:\s*[;|,\n].*)?",
    }.items()
}
_KEY = re.compile(rf"(?=.*\d)[^\s{UNSPACED}]{{1,40}}|[A-Z\d /.,-]*\d{{3}}[A-Z\d /.,-]*")
_WORD = re.compile(rf"[\u3041-\u9fff]{{1,2}}|[^\W{UNSPACED}]+|[\uac00-\ud7a3]+")
_SERIAL = re.compile(r"[34]\d{4}")
_DIGIT = re.compile(r"\d")
_MORE_THAN_A_TAG = re.compile(r"[^\W\d]{4}|\d{3}")
_FILE_INDEX = re.compile(r"/\d+(?:@[A-Z]|[ ,]\d{3}(?![\d/])| [A-Z](?![\w(]))")
_LEAD = re.compile(r"(?:[^:\n]{0,40}:\s*)?\W?")  # Such as "What is claimed is:".
_STOP_WITHIN = re.compile(r"[^\W\d]{3}\. +[A-ZА-Я]|。.")
_COMPANY = re.compile(
    r"\b(?:inc|corp|corporation|co|company|ltd|limited|llc|plc|gmbh|ag|kg|s\.?a|sas|sarl|s\.?l|ltda"
    r"|b\.?v|n\.?v|oy|ab|spa|kk|univ\w*|institut\w*|ооо|оао|пао)\b"
    r"|公司|大学|大學|研究[所院]|会社|\(株\)|회사|\(주\)|대학교|연구원",
    re.IGNORECASE,
)
# Neither a person's name nor a list of them has a word in lower case, or a long run of characters.
_AS_IN_A_TITLE = re.compile(
    r"\s(?!(?:van|von|der|de|da|et|al)\b)[a-zà-ÿа-я]{2}|(?i:\b(?:and|for|with|of|method|system|device)\b)"
    r"|[\u3041-\u9fff]{6}|[\u3041-\u3096]{2}|[\uac00-\ud7a3] [\uac00-\ud7a3]{2}"
)


def content_of(cells: Sequence[str]) -> Content:
    texts = [text for cell in cells if not is_placeholder(text := cell.strip())]
    if not texts:
        return Content()
    starts = [_start(text) for text in texts]
    kinds = collections.Counter(map(_kind, starts))
    kind = _usual(kinds)
    sizes = (_words(a) * max(1, len(b) / _START) for a, b in zip(starts, texts, strict=True))
    words = round(statistics.median(sizes))
    if kind == Kind.PHRASE and words > LONGEST_TITLE:  # Data sets often drop the punctuation.
        kind = Kind.PROSE
    codes = parse_codes(";".join(starts)) if kind in CODED else ()
    return Content(
        kind=kind,
        words=words,
        filled=len(texts) / len(cells),
        distinct=len(set(texts)),
        has_digits=any(map(_DIGIT.search, starts)),
        is_serial=all(map(_SERIAL.fullmatch, starts)),
        is_latin=2 * sum(max(text[:40], default="") < "\u0400" for text in starts) > len(starts),
        is_cpc=any(code[0] == "Y" or ("/" in code and is_indexing_code(code)) for code in codes),
    )


def kind_of(cell: str) -> Kind:
    return Kind.EMPTY if is_placeholder(cell.strip()) else _kind(_start(cell))


def _start(cell: str) -> str:
    return unicodedata.normalize("NFKC", without_markup(cell[:_START])).strip()


def _words(text: str) -> int:
    return len(_WORD.findall(text))


def _usual(kinds: collections.Counter[Kind]) -> Kind:
    """Where a look shows in some cells only, a few of them are enough."""
    for plain, telling, share in [
        (Kind.SUBCLASSES, Kind.CODES, 0.1),
        (Kind.CODES, Kind.FILE_INDEX, 0.1),
        (Kind.WORDS, Kind.COMPANY, 0.3),
        (Kind.PHRASE, Kind.COMPANY, 0.3),
        (Kind.WORDS, Kind.PHRASE, 0.3),
        (Kind.WORDS, Kind.PROSE, 0.5),
        (Kind.DATE, Kind.DIGITS, 0.3),
        (Kind.YEAR, Kind.COUNT, 0.3),
    ]:
        if kinds[telling] >= share * kinds.total():
            kinds[telling] += kinds.pop(plain, 0)
    return kinds.most_common(1)[0][0]


def _kind(text: str) -> Kind:
    if codes := _leading_codes(text):
        if _FILE_INDEX.search(text):
            return Kind.FILE_INDEX
        return Kind.CODES if any("/" in code for code in codes) else Kind.SUBCLASSES
    if kind := next((kind for kind, shape in _SHAPES.items() if shape.fullmatch(text)), None):
        return kind
    if len(text) < 60 and _KEY.fullmatch(text):
        return Kind.KEY
    words = _words(text)
    if words < _PROSE_WORDS and _COMPANY.search(text) and (words < 9 or ";" in text):
        return Kind.COMPANY
    is_worded = FORMAL_TRANSITION.search(text) or CITES.search(text)
    is_one_claim = is_worded and not _STOP_WITHIN.search(text)
    is_sentence = words >= _PROSE_WORDS or (words > 1 and re.search(r"\w\w[.。]$", text))
    if (words > 2 and _is_numbered(text)) or (is_one_claim and is_sentence):
        return Kind.CLAIMS
    if is_sentence:
        return Kind.PROSE
    is_long = words >= _PHRASE_WORDS and not re.search("[;,|、]", text)
    return Kind.PHRASE if is_long or _AS_IN_A_TITLE.search(text) else Kind.WORDS


def _is_numbered(text: str) -> bool:
    starts = text, _LEAD.sub("", text, count=1)
    return any(FIRST_CLAIM.match(start) or claim_number_of(start) for start in starts)


def _leading_codes(text: str) -> list[str]:
    """A code may have its title after it, but a text that mentions one does not start with it."""
    first = parse_codes(text[:30])
    before = text.upper().partition(first[0][:3])[0] if first else ""
    return parse_codes(text) if first and not _MORE_THAN_A_TAG.search(before) else []
