"""Checks on what was read from a document, which hold whichever rule has erred."""

import re
from collections.abc import Iterator, Sequence

from cspc_jax.files.drafts.lines import Line
from cspc_jax.files.drafts.wording import ends_sentence
from cspc_jax.files.entries import Issue
from cspc_jax.patents.claim_wording import CITES, TRANSITION, claim_number_of
from cspc_jax.patents.identity import letters, publication_of
from cspc_jax.patents.record import Patent

_SOUNDS_DEPENDENT = re.compile(r"\W*\d+\W+The [^,;:]{1,100}\bclaims?\b")
_NEXT_SENTENCE = re.compile(  # Or a heading in capitals, where the full stop was lost.
    r"(?:(?<=[a-zß-ÿ]{4}\.)|(?<=[\d)가-힣]\.)) (?=[A-ZÀ-Þ가-힣]\w* |\d+\. \w)"
    r"|(?<=。)(?!步骤|其中|式中| ?S\d)(?=.{4})"
    r"|(?<=[^A-Z]{2}) (?=(?:[A-ZÀ-Þ]{2,} ){3,9}[A-ZÀ-Þ][a-z])"
)
_DEPENDS = re.compile(rf"\b2\W[^.。]{{0,80}}?(?:{CITES.pattern})", re.IGNORECASE)
_PAST_ITS_NUMBER = 20  # Characters, as in "Revendication 12. ".
_QUOTED = 60


def doubts_about(patent: Patent, lines: Sequence[Line]) -> list[Issue]:
    """The first of each kind."""
    found: dict[str, str] = {}
    for kind, text in (*_missed_claims(patent, lines), *_odd_claims(patent), *_strays(patent)):
        found.setdefault(kind, text[:_QUOTED])
    return [Issue(*each) for each in found.items()]


def _missed_claims(patent: Patent, lines: Sequence[Line]) -> Iterator[Issue]:
    """A translation has the same numbers as the claims that were read."""
    read = {claim.number for claim in patent.claims + patent.canceled_claims}
    after_last = max(read, default=-1) + 1
    for at, line in enumerate(lines):
        if (number := claim_number_of(line.text)) and number not in read:
            following = [x.text for x in lines[at + 1 : at + 2] if not claim_number_of(x.text)]
            text = " ".join([line.text, *following * (not ends_sentence(line.text))])
            is_like_one = CITES.search(text) or (number == after_last and TRANSITION.search(text))
            if is_like_one and not (number < after_last and patent.canceled_claims):
                yield Issue("reads like a claim, but is not among the claims", text)


def _odd_claims(patent: Patent) -> Iterator[Issue]:
    has_full_stops = any(ends_sentence(claim.text) for claim in patent.claims)
    for number, text, parents in patent.claims:
        if not parents and _SOUNDS_DEPENDENT.match(text):
            yield Issue("claim whose parent was not found", text)
        if letters(text) == letters(patent.title) or text.endswith(("?", "？")):
            yield Issue("a claim that does not read like one", text)
        elif more := _NEXT_SENTENCE.search(text, _PAST_ITS_NUMBER):
            yield Issue("a claim goes on after its full stop", f"{number}: {text[more.end() :]}")
        elif has_full_stops and not (ends_sentence(text) or text.endswith(":")):
            # After a colon, only a formula is lost.
            yield Issue("a claim may be cut short or run on", f"{number} ends in “{text[-40:]}”")


def _strays(patent: Patent) -> Iterator[Issue]:
    if not patent.claims and (cited := _DEPENDS.search(patent.abstract)):
        yield Issue("claims may be in the abstract", patent.abstract[cited.start() :])
    if publication := publication_of(patent):
        digits = re.sub(r"\D", "", publication[0].removesuffix(publication["kind"] or ""))
        for number, text, _ in patent.claims:
            if digits in letters(text):
                yield Issue("a page's header may be in a claim", f"claim {number}")
