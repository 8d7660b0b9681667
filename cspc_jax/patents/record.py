"""The patent record that every reader makes and every model takes."""

import copy
import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.patents.claims import Claim, PrintedClaim, clean_text, parse_claims
from cspc_jax.patents.symbols import is_spelt_out, parse_codes, subclasses_of

UNNUMBERED = "#"  # Starts the id that a reader gives to a patent without one.
_LONGEST_STAND_IN = 10_000  # Characters.


@dataclasses.dataclass(frozen=True, init=False)
class Patent:
    """A patent or a draft.

    `claims` may be given as one pasted text or as a list, and is kept as the live claims.
    Codes may be given in any spelling, the primary one first.
    """

    id: str
    title: str
    abstract: str
    claims: tuple[Claim, ...]
    ipc: tuple[str, ...]
    cpc: tuple[str, ...]
    description: str
    date: str
    canceled_claims: tuple[Claim, ...] = dataclasses.field(init=False, compare=False, repr=False)
    empty_claims: tuple[int, ...] = dataclasses.field(init=False, compare=False, repr=False)
    numbering_breaks: tuple[tuple[int, int], ...] = dataclasses.field(
        init=False, compare=False, repr=False
    )
    stray_references: tuple[tuple[int, int], ...] = dataclasses.field(
        init=False, compare=False, repr=False
    )

    def __init__(
        self,
        id: str = "",
        title: str = "",
        abstract: str = "",
        claims: str | Iterable[str | Mapping[str, Any] | Claim | PrintedClaim] = (),
        ipc: str | Iterable[str] = (),
        cpc: str | Iterable[str] = (),
        description: str = "",
        date: str = "",
    ):
        live, canceled, empty, breaks, stray = parse_claims(() if is_missing(claims) else claims)
        given = dict(id=id, title=title, abstract=abstract, description=description, date=date)
        texts = {name: "" if is_missing(text) else str(text) for name, text in given.items()}
        try:
            "".join([*texts.values(), *(claim.text for claim in live + canceled)]).encode()
        except UnicodeEncodeError:
            raise CspcError("text that is not UTF-8; save the file as UTF-8") from None
        vars(self).update(
            {name: clean_text(text) for name, text in texts.items()},
            claims=live,
            canceled_claims=canceled,
            empty_claims=empty,
            numbering_breaks=breaks,
            stray_references=stray,
            ipc=_codes(ipc),
            cpc=_codes(cpc),
        )

    @property
    def subclasses(self) -> tuple[str, ...]:
        """The IPC subclasses, the primary one first."""
        return subclasses_of(self.ipc)

    def codes(self, scheme: str) -> tuple[str, ...]:
        return self.cpc if scheme == "cpc" else self.ipc

    def to_dict(self) -> dict[str, Any]:
        """What `cspc read` prints. `Patent(**patent.to_dict())` equals `patent`."""
        optional = {"date": self.date, "description": self.description}
        return {
            "id": self.id,
            "title": self.title,
            "abstract": self.abstract,
            "ipc": list(self.ipc),
            "cpc": list(self.cpc),
            "claims": [
                {"number": number, "text": text, "parents": list(parents)}
                for number, text, parents in self.claims
            ],
        } | {name: value for name, value in optional.items() if value}


def with_codes(patent: Patent, ipc: tuple[str, ...], cpc: tuple[str, ...]) -> Patent:
    """Unlike `dataclasses.replace`, it keeps the canceled claims, and parses nothing again."""
    changed = copy.copy(patent)
    vars(changed).update(ipc=ipc, cpc=cpc)
    return changed


def with_abstract(patent: Patent) -> Patent:
    """Where it has neither an abstract nor claims, its description's start stands in."""
    if patent.abstract or patent.claims or not patent.description:
        return patent
    changed = copy.copy(patent)
    vars(changed).update(abstract=patent.description[:_LONGEST_STAND_IN])
    return changed


def is_missing(value: Any) -> bool:
    """None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def has_text(patent: Patent) -> bool:
    return bool(patent.title or patent.abstract or patent.claims or patent.description)


def summary_of(patent: Patent) -> str:
    """Title and abstract as one text."""
    return ". ".join(filter(None, (patent.title, patent.abstract)))


def full_text_of(patent: Patent) -> str:
    return " ".join([summary_of(patent), *(claim.text for claim in patent.claims)]).strip()


def _codes(codes: str | Iterable[str]) -> tuple[str, ...]:
    if is_missing(codes):
        return ()
    listed = [codes] if isinstance(codes, str) else list(codes)
    if all(map(is_spelt_out, listed)):  # As all that were stored are.
        return tuple(dict.fromkeys(listed))
    return tuple(parse_codes(";".join(listed)))
