"""From named cells, as in an export's row or a JSON object, to a patent."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import Uncomputed, cell_text, is_blank, is_placeholder, without_markup
from cspc_jax.files.columns.layout import Layout
from cspc_jax.files.columns.nested import contents, numbered, unpacked
from cspc_jax.files.columns.unpadded import with_slashes
from cspc_jax.files.debris import bare_abstract, bare_title, without_label
from cspc_jax.files.entries import Entry, Issue, Location, ReadOptions, Row
from cspc_jax.files.languages import untagged
from cspc_jax.patents.dates import DATE_IN_CELL, earliest_of, is_one_date
from cspc_jax.patents.identity import is_rounded
from cspc_jax.patents.record import UNNUMBERED, Patent
from cspc_jax.patents.symbols import parse_codes, subclasses_of, unreadable_codes

_NO_ABSTRACT = re.compile(  # SumoBrain's notice, which a family member's abstract may follow.
    r"\Aabstract not available for\W*[a-z]{0,2} ?\d*(?:[a-z]\d?\b)?\W*"
    r"(?:abstract of correspond\w+ document\W*[a-z]{2}\d+\W*)?",
    re.IGNORECASE,
)
_NUMBER = r"[A-Z]{2}[A-Z]{0,2}\d[\dA-Z/-]{3,20}"
# Orbit heads each text with the family member that it is from, and may give several.
_MEMBER = re.compile(rf"(?:\A|\n)\({_NUMBER}\)\s*")
_SOURCE = re.compile(rf"\ASource: ?{_NUMBER}\s*")  # PatBase's name for that member.
_PUBLICATION = re.compile(
    rf"(?P<number>{_NUMBER})(?:\s+(?P<kind>[A-Z]\d?))?\s+"
    rf"(?P<date>{DATE_IN_CELL})(?P<rest>[^;\n]*)"
)
_NEXT_NUMBER = re.compile(rf"[\r\n]|\s?[;|]\s*(?={_NUMBER})")
_OF_SERVICES_THAT_SORT = re.compile(r"\s*[A-H]\d\d[A-Z]-\d{3}/")  # Derwent's and Orbit's spelling.
_CUT_SHORT = "code without a slash, of which only the subclass is sure"


def entry_from_row(
    row: Row,
    cells: Sequence[Any],
    layout: Layout,
    location: Location,
    ordinal: int,
    options: ReadOptions,
) -> Entry:
    """`cells` has the row's cell for each of the layout's names."""
    fields = dict(_fields(layout, cells))
    number = _NEXT_NUMBER.split(cell_text(contents(fields.get("id"))).strip())[0]
    entry = Entry(
        location,
        id=number or f"{UNNUMBERED}{ordinal}",
        rows=(row,),
        fields=fields,
        layout=layout,
        unread=layout.unread(cells),
    )
    try:
        layout.check()
        (ipc, cut_ipc), (cpc, cut_cpc) = _codes("ipc", fields), _codes("cpc", fields)
        abstract, claims = _text(fields, "abstract"), _claims(fields)
        title = bare_title(_text(fields, "title"), abstract)
        abstract = bare_abstract(abstract, title)
        needs_description = options.descriptions or not (abstract or claims)
        description = without_label(_text(fields, "description")) if needs_description else ""
        patent = Patent(
            id=number or entry.id,
            title=title,
            abstract=abstract,
            claims=claims,
            ipc=ipc,
            cpc=cpc,
            description=description,
            date=earliest_of(_text(fields, "date")),
        )
    except CspcError as error:
        return entry.without_patent(Issue.of(error))
    notes = [Issue("unreadable code", code) for code in unreadable_codes(f"{ipc};{cpc}")]
    notes += [Issue(_CUT_SHORT, code) for code in dict.fromkeys(cut_ipc + cut_cpc)]
    if names := [name for name, cell in row.cells if isinstance(cell, Uncomputed)]:
        kind = "formula without a value (open the file in Excel, and save it)"
        notes.append(Issue(kind, ", ".join(names)))
    if patent.date and not is_one_date(patent.date):
        notes.append(Issue("unreadable date", patent.date[:60]))
    if is_rounded(patent.id):
        notes.append(Issue("number rounded by a spreadsheet (export it as text)", patent.id))
    if _has_no_primary(ipc, patent) and not fields.get("main_ipc"):
        notes.append(Issue("primary code unknown, since the codes are sorted", patent.id))
    return dataclasses.replace(entry, patent=patent, notes=tuple(notes))


def _fields(layout: Layout, cells: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """A later pair replaces an earlier one."""
    own = {field: _cell(field, layout, cells) for field in layout.columns}
    combined = cell_text(own.get("publication") or own.get("id")).strip()
    if found := _PUBLICATION.match(combined):
        yield from [("id", found["number"] + (found["kind"] or "")), ("date", found["date"])]
        yield "main_ipc", parse_codes(found["rest"])[:1]
    elif "publication" in own:
        yield "date", combined
    for field, cell in own.items():
        if field in ("applicant", "family"):
            yield field, cell_text([x for x in contents(cell) if not isinstance(x, Mapping)])
        elif not (field == "id" and _PUBLICATION.match(cell_text(cell).strip())):
            yield field, cell


def _cell(field: str, layout: Layout, cells: Sequence[Any]) -> Any:
    """Claims and codes may fill several columns. Of other fields the first filled one counts."""
    filled = [cells[at] for at in layout.columns[field] if not is_blank(cells[at])]
    if len(filled) > 1 and field in ("claims", "ipc", "cpc"):
        return filled
    spares = (cells[at] for at in layout.spares.get(field, ()) if not is_blank(cells[at]))
    return unpacked(filled[0] if filled else next(spares, ""))


def _text(fields: Mapping[str, Any], field: str) -> str:
    parts = contents(fields.get(field))
    if any(isinstance(part, Mapping) for part in parts):
        raise CspcError("a field is not text", field)
    if field == "title" and len(parts) > 1:
        raise CspcError("several titles in one record", "give one record per patent")
    return _plain("\n".join(map(cell_text, parts)))


def _plain(text: str) -> str:
    text = _NO_ABSTRACT.sub("", without_markup(text).strip())
    if _MEMBER.match(text):
        text = _MEMBER.split(text)[1]
    text = _SOURCE.sub("", text)
    return "" if is_placeholder(text) else text


def _claims(fields: Mapping[str, Any]) -> str | list[Any]:
    cell = fields.get("claims")
    if not isinstance(cell, list | Mapping):
        return numbered(without_label(_text(fields, "claims")), fields.get("claim_number"))
    if all(
        isinstance(c, Mapping) and "text" in c and c.keys() & {"number", "parents"} for c in cell
    ):
        return list(cell)  # As `cspc read` prints them.
    claims = contents(["" if c is None else c for c in cell] if isinstance(cell, list) else cell)
    return [untagged(_plain(claim)) if isinstance(claim, str) else claim for claim in claims]


def _codes(scheme: str, fields: Mapping[str, Any]) -> tuple[str, list[str]]:
    cells = (cell_text(contents(fields.get(field))) for field in (f"main_{scheme}", scheme))
    return with_slashes(without_markup(";".join(filter(None, cells))), scheme)


def _has_no_primary(cell: str, patent: Patent) -> bool:
    subclasses = list(subclasses_of(patent.ipc))
    is_sorted = len(subclasses) > 1 and subclasses == sorted(subclasses)
    return is_sorted and bool(_OF_SERVICES_THAT_SORT.match(cell))
