"""Patents that must stay on one side of a split: a family's members, and those with one text."""

import hashlib
import re
from collections.abc import Hashable, Iterable, Sequence

from cspc_jax.patents.identity import is_row_index, letters, number_of
from cspc_jax.patents.record import Patent


def members_of(family: str) -> list[str]:
    """A family's cell holds its id, or its members' numbers."""
    return [letters(each) for each in re.split(r"[;|,\n]", family) if re.search("[1-9]", each)]


def family_keys(patent: Patent, family: str) -> list[str]:
    members = members_of(family)
    numbers = [number for number in (number_of(patent), *members) if not is_row_index(number)]
    return [*numbers, *(f"family {member}" for member in members)]


def twin_keys(patent: Patent, family: str) -> list[str]:
    """Those of its family, and its abstract or else its title."""
    text = letters(patent.abstract or patent.title)
    return family_keys(patent, family) + [f"text {text}"] * bool(text)


def twin_hashes(patent: Patent, family: str = "") -> list[int]:
    """Its `twin_keys` in 64 bits each. Models and datasets store them."""
    digests = (hashlib.blake2b(key.encode(), digest_size=8) for key in twin_keys(patent, family))
    return [int.from_bytes(digest.digest()) for digest in digests]


def families_of(patents: Sequence[Patent], cells: Sequence[str]) -> list[int]:
    """Equal for the members of a family."""
    return groups_of(list(map(family_keys, patents, cells)))


def groups_of(keys: Sequence[Iterable[Hashable]]) -> list[int]:
    """Equal for rows that share a key, directly or through others. Numbered as they first come."""
    from scipy.sparse import coo_array  # `cspc read` should not wait for it.
    from scipy.sparse.csgraph import connected_components

    first: dict[Hashable, int] = {}
    links = [
        (row, other)
        for row, own in enumerate(keys)
        for key in own
        if (other := first.setdefault(key, row)) != row
    ]
    rows, others = zip(*links or [(0, 0)], strict=True)
    graph = coo_array(([True] * len(rows), (rows, others)), (max(len(keys), 1),) * 2)
    return connected_components(graph, directed=False)[1].tolist()[: len(keys)]
