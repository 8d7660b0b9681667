"""Claims as printed or pasted, turned into numbered claims that know their parents."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.patents import limits
from cspc_jax.patents.claim_wording import OWN_NUMBER
from cspc_jax.patents.numbering import CANCELED, split_claims
from cspc_jax.patents.references import STRUCK_OUT, referenced_claims


class Claim(NamedTuple):
    number: int
    text: str
    parents: tuple[int, ...] = ()  # Numbers of earlier live claims.


class Claims(NamedTuple):
    live: tuple[Claim, ...]
    canceled: tuple[Claim, ...]
    empty: tuple[int, ...]
    breaks: tuple[tuple[int, int], ...]  # A gap or a repeat: the number before, and the next.
    stray: tuple[tuple[int, int], ...]  # A claim, and a missing or later one that it cites.


class PrintedClaim(NamedTuple):
    """A claim with what its markup says of it; its wording is yet to be read."""

    text: str
    number: int | None = None
    tagged: Sequence[int] = ()


def clean_text(text: str) -> str:
    return " ".join(text.split())


def parse_claims(claims: str | Iterable[str | Mapping[str, Any] | Claim | PrintedClaim]) -> Claims:
    items = split_claims(claims) if isinstance(claims, str) else list(claims)
    if len(items) == 1 and isinstance(items[0], str):
        items = split_claims(items[0])
    if len(items) > limits.CLAIMS:
        raise CspcError(f"more than {limits.CLAIMS} claims")
    live, canceled, empty, breaks = [], [], [], []
    stray: list[tuple[int, int]] = []
    earlier: set[int] = set()
    last = 0
    for item in items:
        claim = item if isinstance(item, (PrintedClaim, Claim)) else _as_claim(item)
        text = clean_text(claim.text)
        opening = text[:50].lower()
        if "amended" in opening and "[[" in text:  # Chemistry has such brackets too.
            text = re.sub(r" (?=[,.;]|$)", "", STRUCK_OUT.sub("", text))
        may_be_canceled = len(text) < 200 or "cancel" in opening or "deleted" in opening
        cancellation = CANCELED.match(text) if may_be_canceled else None
        printed = OWN_NUMBER.match(text)
        if cancellation:
            number = int(cancellation["first"] or claim.number or last + 1)
        else:
            number = claim.number or (int(printed[1]) if printed else last + 1)
        # Claims that were read before have lost their canceled ones.
        if number != last + 1 and not isinstance(claim, Claim):
            breaks.append((last, number))
        last = number
        if cancellation:
            canceled.append(Claim(number, text))
            last = int(cancellation["last"] or number)
            continue
        body = text[printed.end() :] if printed else text
        if not body:
            empty.append(last)
            continue
        if isinstance(claim, Claim):
            cited = set(claim.parents)
        else:
            cited = referenced_claims(body, earlier).union(claim.tagged)
        live.append(Claim(last, text, tuple(sorted((cited & earlier) - {last}))))
        stray += [(last, other) for other in sorted(cited - earlier)]
        earlier.add(last)
    return Claims(tuple(live), tuple(canceled), tuple(empty), tuple(breaks), tuple(stray))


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
