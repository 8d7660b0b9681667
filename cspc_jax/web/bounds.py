"""What one request may ask for. Some replies grow with the square of what was sent."""

from collections.abc import Sequence

from fastapi import HTTPException

from cspc_jax.patents.record import Patent

MOST_PATENTS, MOST_EXPLAINED = 1000, 20
MOST_CLAIMS_EXPLAINED = 300  # Of one patent.
MOST_FIGURES = 100_000  # In a reply: scores, or the numbers of claims' parents.


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise HTTPException(
            413, f"At most {most:,} {things} at once. For more, use the command cspc predict."
        )


def count_parents(patents: Sequence[Patent]) -> int:
    return sum(len(claim.parents) for patent in patents for claim in patent.claims)


def check_reply(patents: Sequence[Patent], labels: int, explain: bool) -> None:
    scores = len(patents) * labels
    if explain:
        claims = [len(patent.claims) for patent in patents]
        check_count(max(claims, default=0), MOST_CLAIMS_EXPLAINED, "claims are explained")
        check_count(count_parents(patents), MOST_FIGURES, "references between claims")
        scores += 2 * sum(claims) * labels + 20 * scores  # For each part and each word.
    check_count(scores, MOST_FIGURES, "scores")
