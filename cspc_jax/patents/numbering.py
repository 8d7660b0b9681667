"""Where the claims of one text begin: the best numbering of the whole, not line by line.

Every number that might begin a claim gets points for its surroundings. The chosen sequence has
the most points, less a cost for each break in the count and each change of style.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cspc_jax.patents.claim_wording import DELETED, FOREIGN_CLAIM, FOREIGN_HEADING, NOT_CITED

_RANGE = r"(?P<first>\d{1,5})(?:\.?\s?(?:[-‐‑–—]|to|through|and|,)\s?(?P<last>\d{1,5}))?"
CANCELED = re.compile(
    rf"[\[【]?(?:claims?\s|{FOREIGN_CLAIM}\s?)?(?:{_RANGE})?[\s.:)\]】、．-]{{0,6}}"
    r"(?:[(\[]{1,2}\s?(?:cancell?ed|deleted)\b"
    rf"|\W{{0,3}}(?:{DELETED}|withdrawn)\W*$)",
    re.IGNORECASE,
)
_MARKER = re.compile(
    r"(?<![^\s.。])(?P<open>[\[【(]?(?:Claim\s?|CLAIM\s?)|[\[【]claim\s?|Claims\s(?!\d+\.\s\D)"
    rf"|[\[【]?(?![a-z])(?i:{FOREIGN_CLAIM})\s?|[(\[])?"
    rf"{_RANGE}(?P<close>\s?[.):\]】、．]\)?|\s?[-–](?=\s)|(?=\s\([Cc]ancel|\s(?:An?|The)\s)|(?=\n)"
    rf"|(?:(?<=청구항 \d)|(?<=청구항 \d\d))(?= {NOT_CITED}))"
    r"\s{0,8}(?=(?P<next>[^\W\d]|[(\[“\"]|(?<=】)\d|(?<=\s)\d{1,2}(?:[A-Z]|[-,]\w)"
    r"|(?<=\. )\d{1,4}[ -]?[^\W\d]))"
)
_NUMBER_BELONGS_TO_IT = re.compile(
    rf"(?:\b(?:claims?|figs?\.?|figure|id nos?\.?)\s?|{FOREIGN_CLAIM} ?)\Z|\d\.\Z", re.I
)
_PREAMBLE = re.compile(
    r"\s*(?:[^.:\n]{0,60}\bclaim(?:s|ed)?\b[^.:\n\d]{0,30}[:.]?\s*){0,2}"
    rf"|\s*[\[【]?{FOREIGN_HEADING}[\]】:：]?\s*",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?:[.。][)\]”\"]?|ed\))\s*\Z")
_LIST_GOES_ON = re.compile(r"(?:[:;,]|\band|\bor)\s*\Z")
_CITES_A_CLAIM = re.compile(
    rf"[^.;:。]{{0,200}}(?:\bclaims?\b|{FOREIGN_CLAIM}|제 ?\d+ ?항)", re.IGNORECASE
)
_ARTICLE = re.compile(r"(?:An?|The)\s")
_BAR = re.compile(r" \|\s(?:(?<=[.。] \|\s)|(?=\d{1,5}(?:-\d{1,5})?\.\s))")  # Derwent's separator.

_BROKEN_COUNT = 4.5
_CHANGED_STYLE = 3


class _Start(NamedTuple):
    place: int
    first: int
    last: int  # Of a canceled range.
    style: str  # Such as "." or "()". Empty for canceled claims, which go with any.
    points: float


class _Numbering(NamedTuple):
    points: float
    last: _Start | None = None
    before: "_Numbering | None" = None


def split_claims(text: str) -> list[str]:
    text = "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
    text = re.sub(r"\n{3,}", "\n\n", _BAR.sub("\n", text))
    places = _best_numbering(_starts(text))
    if not places:  # Automatic numbering is lost in pasting; a claim is then one sentence.
        parts = re.split(r"(?<=[.。])\n", text[_heading_end(text) :])
        return [part for part in parts if not _PREAMBLE.fullmatch(part)]
    if not _is_preamble(text, places[0]):
        places.insert(0, 0)
    return [text[start:end] for start, end in zip(places, [*places[1:], None], strict=True)]


def _is_preamble(text: str, end: int) -> bool:
    return end < 200 and bool(_PREAMBLE.fullmatch(text, 0, end))


def _heading_end(text: str) -> int:
    end = text.find("\n") + 1
    return end if end < 40 and _is_preamble(text, end) else 0


def _markers(text: str) -> Iterator[re.Match[str]]:
    """In "of claim 1, 2. The lamp", the end of what looks like a range is one too."""
    position = 0
    while marker := _MARKER.search(text, position):
        yield marker
        is_range = marker["last"] and not _is_canceled(marker)
        position = marker.start("last") if is_range else marker.end()


def _is_canceled(marker: re.Match[str]) -> bool:
    line = marker.string[marker.start() : marker.end() + 12].partition("\n")[0]
    return bool(CANCELED.match(line))


def _starts(text: str) -> Iterator[_Start]:
    next_step: dict[str, int] = {}  # By style, in a list within a claim.
    for marker in _markers(text):
        place, first = marker.start(), int(marker["first"])
        before = text[max(0, place - 20) : place]
        opening = re.sub(FOREIGN_CLAIM, "claim", (marker["open"] or "").lower())
        style = opening + marker["close"].strip() or "bare"
        is_first = _is_preamble(text, place)
        if _NUMBER_BELONGS_TO_IT.search(before) and not is_first:
            continue
        if _is_canceled(marker):
            yield _Start(place, first, int(marker["last"] or first), "", 10)
        elif is_first and not marker["last"]:
            yield _Start(place, first, first, style, 10)
        elif not marker["last"]:
            points = _points(marker, before, style)
            if (first == 1 and before.rstrip().endswith(":")) or next_step.get(style) == first:
                next_step[style] = first + 1
                points -= 0 if _CITES_A_CLAIM.match(text, marker.end()) else 6
            elif points > _BROKEN_COUNT:
                next_step.clear()
            yield _Start(place, first, first, style, points)


def _points(marker: re.Match[str], before: str, style: str) -> float:
    text, starts_line = marker.string, before.endswith("\n")
    ends_sentence = bool(_SENTENCE_END.search(before))
    if not starts_line and "\n" in marker[0]:  # The end of a sentence, as in "from 1 to 4."
        return -20
    if not (starts_line or ends_sentence) and style != "." and "claim" not in style:
        return -20  # A reference sign or a quantity.
    cites = bool(_CITES_A_CLAIM.match(text, marker.end()))
    return (
        3 * ends_sentence
        + 2 * starts_line
        + 2 * cites
        + (2 if _ARTICLE.match(text, marker.end()) else _may_begin(marker["next"]))
        + 6 * style.startswith(("[claim", "【claim"))
        - 2 * (marker["next"].islower() and not cites)
        - 3.5 * bool(_LIST_GOES_ON.search(before))
        - 1.5 * (not (starts_line or ends_sentence or cites))
    )


def _may_begin(letter: str) -> bool:
    """A capital, or a letter of a script that has none."""
    return letter.isalpha() and not letter.islower()


def _best_numbering(starts: Iterator[_Start]) -> list[int]:
    """Viterbi's algorithm. Of the numberings that end alike, only the best is kept."""
    best_of_style = {"": _Numbering(0)}
    awaiting = {1: {"": _Numbering(0)}}  # By the number that should come next, then by style.
    for start in starts:
        options = [(n, s, 0.0) for s, n in awaiting.get(start.first, {}).items()]
        options += [(n, s, _BROKEN_COUNT) for s, n in best_of_style.items()]
        extended = [
            _Numbering(
                earlier.points
                + start.points
                - cost
                - _CHANGED_STYLE * bool(style and start.style and style != start.style),
                start,
                earlier,
            )
            for earlier, style, cost in options
        ]
        best = max(extended, key=_points_of)
        for kept in (best_of_style, awaiting.setdefault(start.last + 1, {})):
            kept[start.style] = max(kept.get(start.style, best), best, key=_points_of)
    places = []
    numbering: _Numbering | None = max(best_of_style.values(), key=_points_of)
    while numbering and numbering.last:
        places.append(numbering.last.place)
        numbering = numbering.before
    return places[::-1]


def _points_of(numbering: _Numbering) -> float:
    return numbering.points
