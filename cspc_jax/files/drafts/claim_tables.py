"""A table of claims, such as a claim chart: one column has their words, the others remarks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cspc_jax.files.drafts.wording import ends_sentence, has_words, width_of
from cspc_jax.patents.claim_wording import CITES, CLAIM, DELETED, TRANSITION

Row = Sequence[str]  # A cell may have several paragraphs.

_NUMBER = re.compile(  # A claim's, or a feature's: "1", "Claim 1", "1[a]", "[1.2]", "M1.2", "(b)".
    rf"(?:[\[(【]?(?:{CLAIM}|M)? ?(?P<claim>\d{{1,4}})"
    r"(?:[.-]\d\d?|(?:[. ]{0,2}[\[(]|[.-]?)(?:pre\w*|(?-i:[a-z]))\b)?"
    r"[.:)\]】、]{0,2}|[\[(](?:pre\w*|[a-z])[)\]])"
    r"(?:\s+|$|(?<=[.、】])(?=\D))",
    re.IGNORECASE,
)
_OF_CLAIMS = re.compile(rf"{CLAIM}|limitation|merkmal", re.IGNORECASE)
_LATEST = re.compile(r"amended|revised|proposed|geändert|修改后|補正後|보정 ?후", re.IGNORECASE)
_CANCELED = re.compile(rf"\W*{DELETED}\W*", re.IGNORECASE)
_A_FEATURES_END = re.compile(r"(?:[;:,；：，、]|\band|\bund)\Z")
_LONGEST_HEADER = 80


class ClaimTable(NamedTuple):
    claims: list[str]
    unread: list[str]  # The other columns that have words.


def claim_table(table: Sequence[Row]) -> ClaimTable | None:
    width = max(map(len, table), default=0)
    rows = [[*(x.strip() for x in row), *[""] * (width - len(row))] for row in table]
    rows = [list(row) for row in zip(*filter(any, zip(*rows, strict=True)), strict=True)]
    top = next((at for at, row in enumerate(rows[:3]) if _NUMBER.match(row[0])), None)
    if top is None or len(rows[0]) < 2:
        return None
    header, body = rows[top - 1] if top else [""] * len(rows[0]), rows[top:]
    columns = list(zip(*body, strict=True))

    def likeness(at: int) -> tuple[bool, int, int]:
        signs = sum(map(_signs_of_a_claim, columns[at]))
        return bool(signs and _LATEST.search(header[at])), signs, len("".join(columns[at]))

    own = max(range(len(columns)), key=likeness)
    cells = columns[own]
    is_named = any(map(_OF_CLAIMS.search, header)) and any(map(ends_sentence, cells))
    has_dependents = any(CITES.search(x) and not (own and _NUMBER.match(x)) for x in cells)
    # A form numbers its rows too, but has questions before its answers.
    is_asked = any(has_words(x) for column in columns[1:own] for x in column)
    is_header = all(width_of(x) < _LONGEST_HEADER and not ends_sentence(x) for x in header[1:])
    is_worded = has_dependents or (TRANSITION.search(cells[0]) and not is_asked)
    if not (is_header and (is_named or is_worded)):
        return None
    unread = [
        header[at] or next(filter(has_words, column))
        for at, column in enumerate(columns)
        if at not in (0, own) and any(map(has_words, column))
    ]
    return ClaimTable(list(_claims(body, own)), unread)


def _signs_of_a_claim(cell: str) -> int:
    return sum(bool(sign.search(cell)) for sign in (TRANSITION, CITES, _A_FEATURES_END))


def _claims(rows: Sequence[Row], column: int) -> Iterator[str]:
    """A row without a new number goes on with the claim above it."""
    last = ""
    for row in rows:
        mark = _NUMBER.match(row[0])
        text = row[column]
        if own_mark := _NUMBER.match(text):
            is_repeated = not column or (mark and mark["claim"] == own_mark["claim"])
            text = text[own_mark.end() :] if is_repeated else text
        if mark and mark["claim"] not in (None, last):
            last = mark["claim"]
            yield f"{last}. {'(canceled)' if any(map(_CANCELED.fullmatch, row)) else text}"
        elif text:
            yield text
