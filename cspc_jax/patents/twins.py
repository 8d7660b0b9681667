"""Patents that must stay on one side of a split: a family's members, and those with one text."""

import re
from collections.abc import Hashable, Iterable, Sequence

from cspc_jax.patents.record import SHORTEST_NUMBER, UNNUMBERED, Patent

# Excel turns a long number into 2.0211E+11, so neither form can tell patents apart.
_NO_NUMBER = re.compile(rf"{UNNUMBERED}.*|\d{{12,}}|\d([.,]\d+)?E\+\d+", re.IGNORECASE)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def number_of(patent: Patent) -> str:
    return "" if _NO_NUMBER.fullmatch(patent.id) else letters(patent.id).lstrip("0")


def members_of(family: str) -> list[str]:
    """A family's cell holds its id, or its members' numbers."""
    return [letters(each) for each in re.split(r"[;|,\n]", family) if re.search("[1-9]", each)]


def family_keys(patent: Patent, family: str) -> list[str]:
    members = members_of(family)
    numbers = [number for number in (number_of(patent), *members) if _is_no_row_index(number)]
    return [*numbers, *(f"family {member}" for member in members)]


def twin_keys(patent: Patent, family: str) -> list[str]:
    """Those of its family, and its abstract or else its title."""
    text = letters(patent.abstract or patent.title)
    return family_keys(patent, family) + [f"text {text}"] * bool(text)


def groups_of(keys: Sequence[Iterable[Hashable]]) -> list[int]:
    """Equal for rows that share a key, directly or through others. Numbered as they first come."""
    from scipy.sparse import coo_array  # `cspc read` should not wait for it.
    from scipy.sparse.csgraph import connected_components

    first: dict[Hashable, int] = {}
    links = [(row, first.setdefault(key, row)) for row, own in enumerate(keys) for key in own]
    rows, others = zip(*links or [(0, 0)], strict=True)
    graph = coo_array(([True] * len(rows), (rows, others)), (max(len(keys), 1),) * 2)
    return connected_components(graph, directed=False)[1].tolist()[: len(keys)]


def _is_no_row_index(number: str) -> bool:
    return len(number) >= (SHORTEST_NUMBER if number.isdecimal() else 5)
