"""Codes as a query for each of the free search services. docs/predicting.md has their syntax."""

import dataclasses
import re
from collections.abc import Iterable, Sequence

from cspc_jax.errors import CspcError
from cspc_jax.labels.editions import successors_of
from cspc_jax.patents.symbols import SCHEMES, parse_codes

_PHRASE_OR_WORD = re.compile(r'["“„«]([^"“”»]*)["“”»]|([^\s,;]+)')
_WORD = re.compile(r"[^\W_]+(?:[-.][^\W_]+)*")


@dataclasses.dataclass(frozen=True)
class Queries:
    """Each finds the patents that have any of the codes, and all of the user's words."""

    codes: tuple[str, ...]
    espacenet: str
    patentscope: str
    google_patents: str


def search_queries(
    codes: str | Iterable[str], scheme: str = "ipc", words: str | Iterable[str] = ""
) -> Queries:
    """`words` is a text with any phrases in quotes, or a list. None can act as an operator."""
    symbols = parse_codes(codes if isinstance(codes, str) else "; ".join(codes))
    if not symbols or (scheme := scheme.lower()) not in SCHEMES:
        raise CspcError("A query needs a code such as H01M 10/00, and the scheme ipc or cpc.")
    terms = _quoted_terms(words)
    in_cpc = dict.fromkeys(new for code in symbols for new in successors_of(code, "cpc"))
    field = "IC" if scheme == "ipc" else "CPC"
    return Queries(
        tuple(symbols),
        _query([_for_espacenet(code, scheme) for code in symbols], [f"ta={x}" for x in terms]),
        _query([f"{field}:{_bare(code)}" for code in symbols], [f"EN_ALLTXT:{x}" for x in terms]),
        _query([f"CPC={_bare(code)}/low" for code in in_cpc], [f"({x})" for x in terms]),
    )


def _query(any_of: Sequence[str], all_of: Sequence[str]) -> str:
    codes = " OR ".join(any_of)
    return " AND ".join([f"({codes})" if len(any_of) > 1 else codes, *all_of])


def _for_espacenet(code: str, scheme: str) -> str:
    """A main group stands for its subgroups too: with /low in the CPC, without /00 in the IPC."""
    if scheme == "ipc":
        return f'ipc="{_bare(code).removesuffix("/00")}"'
    return f'cpc="{_bare(code)}{"/low" if "/" in code else ""}"'


def _bare(code: str) -> str:
    return code.replace(" ", "")


def _quoted_terms(words: str | Iterable[str]) -> list[str]:
    if isinstance(words, str):
        words = [phrase or word for phrase, word in _PHRASE_OR_WORD.findall(words)]
    terms = (" ".join(_WORD.findall(each)) for each in words)
    return [f'"{term}"' for term in dict.fromkeys(terms) if term]
