"""When two rows are the same patent, or of one family."""

import re
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import Entry
from cspc_jax.patents.record import UNNUMBERED, Patent

# Excel turns a long number into 2.0211E+11, so neither form can tell patents apart.
_NO_NUMBER = re.compile(rf"{UNNUMBERED}.*|\d{{12,}}|\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_PUBLICATION = re.compile(r"(?P<country>[a-z]{2})[a-z]{0,2}\d{5,}(?P<kind>[a-z]\d?)?")
_PLACE_IN_FILE = re.compile(r"(?:, sheet .*)?(?:, (?:row|line|item|record|document) \d+)+$")


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def number_of(patent: Patent) -> str:
    return "" if _NO_NUMBER.fullmatch(patent.id) else letters(patent.id).lstrip("0")


def publication_of(patent: Patent) -> re.Match[str] | None:
    """Its number, if that is an office's and so means the same in every file."""
    return _PUBLICATION.fullmatch(number_of(patent))


def row_key(patent: Patent) -> tuple[str, str]:
    """The same for a row and its copy in a sheet that we wrote and a person saved again."""
    text = patent.title + patent.abstract or "".join(claim.text for claim in patent.claims)
    return number_of(patent), letters(text or patent.description)[:1000]


def file_of(entry: Entry) -> str:
    return _PLACE_IN_FILE.sub("", entry.place)


def family_of(entry: Entry) -> str:
    return cell_text(entry.fields.get("family"))


def members_of(family: str) -> list[str]:
    """A family's cell holds its id, or its members' numbers."""
    return [
        letters(member) for member in re.split(r"[;|,\n]", family) if re.search("[1-9]", member)
    ]


def groups_of(
    patents: Sequence[Patent], families: Sequence[str], with_twins: bool
) -> Int[np.ndarray, " N"]:
    """Equal for the members of a family. Twins have the same abstract, or else the same title."""
    first: dict[str, int] = {}
    links = []
    for row, (patent, family) in enumerate(zip(patents, families, strict=True)):
        members = members_of(family)
        keys = [number for number in (number_of(patent), *members) if len(number) > 4]
        keys += [f"family {member}" for member in members]
        keys += [letters(patent.abstract or patent.title)] if with_twins else []
        links += [(row, first.setdefault(key, row)) for key in keys if key] or [(row, row)]
    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(patents),) * 2)
    return connected_components(graph, directed=False)[1]
