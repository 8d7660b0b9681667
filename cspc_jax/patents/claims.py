"""Claims as printed or pasted, turned into numbered claims that know their parents."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.patents import limits
from cspc_jax.patents.references import referenced_claims


class Claim(NamedTuple):
    number: int
    text: str
    parents: tuple[int, ...] = ()  # Numbers of earlier live claims.


class Claims(NamedTuple):
    live: tuple[Claim, ...]
    canceled: tuple[Claim, ...]
    empty: tuple[int, ...]


class PrintedClaim(NamedTuple):
    """A claim with what its markup says of it; its wording is yet to be read."""

    text: str
    number: int | None = None
    tagged: Sequence[int] = ()


_RANGE = r"(?P<first>\d{1,5})(?:\.?\s?(?:[-‐‑–—]|to|through|and|,)\s?(?P<last>\d{1,5}))?"
_CANCELED = re.compile(
    rf"(?:claims?\s)?(?:{_RANGE})?[\s.:)-]{{0,6}}"
    r"(?:[(\[]{1,2}\s?(?:cancell?ed|deleted)\b|\W{0,3}(?:cancell?ed|deleted|withdrawn)\W*$)",
    re.IGNORECASE,
)
_OWN_NUMBER = re.compile(
    r"(?:\[?claim\s|\(|\[)?(\d{1,5})(?:\s?(?:[.:](?!\d)|[)\]]|-\s)[\s.)]*|\s(?=(?:An?|The)\s)|$)"
    r"(?:\((?:[a-z]+\s)?(?:original|amended|new|presented|withdrawn)\)\s?)?",
    re.IGNORECASE,
)
_MAY_START_CLAIM = re.compile(
    rf"(?<![^\s.])(?:Claim\s|CLAIM\s|Claims\s(?!\d+\.\s\D)|\()?{_RANGE}"
    r"(?:\s?[.):]\)?\s{0,8}|\s(?=\([Cc]ancel))(?=(?P<next>[^\W\d]|[(\[“\"]|(?<=\s)\d[A-Z]))"
)
_NUMBER_BELONGS_TO_IT = re.compile(r"\b(?:claims?|figs?\.?|figure|id nos?\.?|formula) ?\Z", re.I)
_PREAMBLE = re.compile(r"\s*(?:[^.:\n]{0,60}\bclaim(?:s|ed)?\b[^.:\n\d]{0,30}[:.]?\s*){0,2}", re.I)


def clean_text(text: str) -> str:
    return " ".join(text.split())


def split_claims(text: str) -> list[str]:
    """Cut one cell or text box at the claim numbers, which run upward and follow a full stop."""
    text = "\n".join(clean_text(line) for line in text.splitlines() if line.strip())
    starts: list[int] = []
    last = 0
    for match in _MAY_START_CLAIM.finditer(text):
        number, before = int(match["first"]), text[max(0, match.start() - 12) : match.start()]
        if number <= last or (before[-2:-1].isdigit() and before[-1:] == "."):
            continue
        is_next, is_capital = number == last + 1, not match["next"].islower()
        starts_line = before.endswith("\n") and not before.endswith((":\n", ";\n"))
        line = text[match.end() : match.end() + 200].partition("\n")[0]
        if not starts and match.start() < 200 and _PREAMBLE.fullmatch(text, 0, match.start()):
            text_before_is_preamble = True
        elif not _NUMBER_BELONGS_TO_IT.search(before) and (
            (before.rstrip().endswith((".", "ed)")) and (is_next or is_capital))
            or (starts_line and (is_capital or (is_next and "claim" in line.lower())))
            or _CANCELED.match(text[match.start() : match.end() + 12])
            or (is_next and text.startswith(("The ", "A ", "An "), match.end()))
        ):
            text_before_is_preamble = False
        else:
            continue
        starts += [match.start()] if starts or text_before_is_preamble else [0, match.start()]
        last = int(match["last"] or number)
    if not starts:  # Automatic numbering is lost in pasting; a claim is then one sentence.
        return [part for part in re.split(r"(?<=\.)\n", text) if not _PREAMBLE.fullmatch(part)]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def parse_claims(claims: str | Iterable[str | Mapping[str, Any] | Claim | PrintedClaim]) -> Claims:
    items = split_claims(claims) if isinstance(claims, str) else list(claims)
    if len(items) == 1 and isinstance(items[0], str):
        items = split_claims(items[0])
    if len(items) > limits.CLAIMS:
        raise CspcError(f"more than {limits.CLAIMS} claims")
    live, canceled, empty = [], [], []
    earlier: set[int] = set()
    last = 0
    for item in items:
        claim = item if isinstance(item, (PrintedClaim, Claim)) else _as_claim(item)
        text = clean_text(claim.text)
        if cancellation := _CANCELED.match(text):
            number = int(cancellation["first"] or claim.number or last + 1)
            canceled.append(Claim(number, text))
            last = int(cancellation["last"] or number)
            continue
        printed = _OWN_NUMBER.match(text)
        last = claim.number or (int(printed[1]) if printed else last + 1)
        body = text[printed.end() :] if printed else text
        if not body:
            empty.append(last)
            continue
        if isinstance(claim, Claim):
            cited = set(claim.parents)
        else:
            cited = referenced_claims(body, earlier).union(claim.tagged)
        live.append(Claim(last, text, tuple(sorted((cited & earlier) - {last}))))
        earlier.add(last)
    return Claims(tuple(live), tuple(canceled), tuple(empty))


def _as_claim(claim: str | Mapping[str, Any]) -> Claim | PrintedClaim:
    """Stated parents stand, so that what `cspc read` prints reads back unchanged."""
    if isinstance(claim, str):
        return PrintedClaim(claim)
    try:
        text, number, parents = claim["text"], int(claim.get("number") or 0), claim.get("parents")
        if not isinstance(text, str) or not isinstance(parents, list | tuple | None):
            raise TypeError
        if parents is None:
            return PrintedClaim(text, number)
        return Claim(number, text, tuple(map(int, parents)))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise CspcError("a claim must be text or {number, text, parents}") from None
