"""When two rows are the same patent, or of one family."""

import re
from collections.abc import Sequence

from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import Entry
from cspc_jax.patents.record import Patent
from cspc_jax.patents.twins import family_keys, groups_of, letters, number_of

_PUBLICATION = re.compile(r"(?P<country>[a-z]{2})[a-z]{0,2}\d{5,}(?P<kind>[a-z]\d?)?")
_PLACE_IN_FILE = re.compile(r"(?:, sheet .*)?(?:, (?:row|line|item|record|document) \d+)+$")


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


def families_of(patents: Sequence[Patent], cells: Sequence[str]) -> list[int]:
    """Equal for the members of a family."""
    return groups_of(list(map(family_keys, patents, cells)))
