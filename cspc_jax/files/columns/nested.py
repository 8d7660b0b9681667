"""JSON as services nest it: fields at any depth, texts in several languages, codes as objects."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cspc_jax.files.cells import cell_text, list_literal
from cspc_jax.files.columns.choosing import layout_of
from cspc_jax.files.columns.content import SAMPLE_ROWS, content_of
from cspc_jax.files.columns.meaning import is_field, is_of_another_subject
from cspc_jax.files.columns.names import column_key

# Keys under which an object keeps what it stands for, the likeliest first.
_CONTENT = (
    "en english text value claimtext symbol code classificationsymbol name extractedname "
    "claims claim classifications paragraphs p familyid"
).split()
_DEEPEST = 20
_LANGUAGE = ("lang", "language")
_CODE_PARTS = ("section", "class", "subclass", "maingroup", "subgroup")
_PRIMARY = {"first", "primary", "isprimary", "main", "position", "symbolposition"}
_PRIMARY |= {"classificationsymbolposition"}


def records_within(wrapper: Mapping[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """The list of patents in a service's reply, if this is one and not itself a patent."""
    if isinstance(wrapper.get("patents"), list):
        return wrapper["patents"]
    if _is_keyed_by_number(wrapper, chosen):
        return [{"id": number, **(record or {})} for number, record in wrapper.items()]
    cells = flattened(wrapper, chosen.values())
    own = layout_of(list(cells), chosen)
    if own.is_usable and own.columns.keys() - {"title", "description", "date"}:
        return None
    for name, items in cells.items():
        if isinstance(items, list) and not is_field(name):
            is_other = is_of_another_subject(name)
            if not (own.is_usable and is_other) and _has_a_patent(items, chosen, not is_other):
                return items
    return None


def _is_keyed_by_number(wrapper: Mapping[str, Any], chosen: Mapping[str, str]) -> bool:
    return all(
        isinstance(record, Mapping | None) and any(map(str.isdecimal, key)) and not is_field(key)
        for key, record in wrapper.items()
    ) and _has_a_patent(wrapper.values(), chosen, by_content=False)


def _has_a_patent(records: Iterable[Any], chosen: Mapping[str, str], by_content: bool) -> bool:
    """One is enough, since a look-up that failed leaves an empty record among the others."""
    for record in itertools.islice(records, SAMPLE_ROWS):
        if isinstance(record, Mapping):
            cells = flattened(record, chosen.values())
            looks = [content_of([sample_text(x)]) for x in cells.values()] if by_content else []
            if layout_of(list(cells), chosen, looks).is_usable:
                return True
    return False


def flattened(record: Mapping[str, Any], chosen: Iterable[str]) -> dict[str, Any]:
    """Its fields by dotted path, and what the user's own paths lead to."""
    cells = dict(_leaves(record, ""))
    for path in chosen:
        if path not in cells and (found := _at(record, path.split("."))) not in (None, []):
            cells[path] = found
    return cells


def _leaves(record: Mapping[str, Any], path: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping) and not is_field(key) and path.count(".") < _DEEPEST:
            yield from _leaves(value, f"{path}{key}.")
        else:
            yield f"{path}{key}", value


def _at(value: Any, path: list[str]) -> Any:
    if not path:
        return value
    if isinstance(value, Mapping):
        return _at(_by_key(value).get(column_key(path[0])), path[1:])
    if isinstance(value, list) and path[0].isdecimal():
        return _at(value[int(path[0])], path[1:]) if int(path[0]) < len(value) else None
    if isinstance(value, list):
        return [found for item in _english(value) if (found := _at(item, path)) is not None]
    return None


def contents(value: Any) -> list[Any]:
    """The texts or codes in a cell: the English ones, and a primary code first.

    An object that holds none that we know of is kept, for the caller to refuse.
    """
    if isinstance(value, list):
        items = sorted(_english(value), key=_place_in_list)
        return [content for item in items for content in contents(item)]
    if not isinstance(value, Mapping):
        return [] if value is None else [value]
    keys = _by_key(value)
    if code := _code(keys):
        return [code]
    key = next((key for key in _CONTENT if key in keys), None)
    if key is None:
        return [value] if value else []
    found = contents(keys[key])
    is_one_claim = key == "claimtext" and all(isinstance(part, str) for part in found)
    return [numbered("\n".join(found), keys.get("claimnumber"))] if is_one_claim else found


def unpacked(cell: Any) -> Any:
    """A list that was written into a table's cell, as BigQuery and pandas do."""
    is_list = isinstance(cell, str) and cell.startswith(("['", '["', "[{"))
    return (is_list and list_literal(cell)) or cell


def sample_text(cell: Any) -> str:
    """What a cell shows of its kind. A list is no count, and an unknown object is no text."""
    if not isinstance(cell := unpacked(cell), list | Mapping):
        return cell_text(cell)
    return "; ".join(part for part in contents(cell) if isinstance(part, str))


def numbered(claim: str, number: Any) -> str:
    """With the number that stands in a cell of its own."""
    digits = cell_text(number).strip(" .").lstrip("0")
    return f"{digits}. {claim}" if digits.isdecimal() and claim[:1].isalpha() else claim


def _by_key(value: Mapping[str, Any]) -> dict[str, Any]:
    return {column_key(key): item for key, item in value.items()}


def _english(items: list[Any]) -> list[Any]:
    """Or else those in the first language."""
    languages = [
        next((cell_text(item[key])[:2].lower() for key in _LANGUAGE if key in item), "")
        if isinstance(item, Mapping)
        else ""
        for item in items
    ]
    wanted = "en" if "en" in languages else next(filter(None, languages), "")
    return [item for item, own in zip(items, languages, strict=True) if own in (wanted, "")]


def _place_in_list(item: Any) -> tuple[bool, int]:
    keys = _by_key(item) if isinstance(item, Mapping) else {}
    is_primary = any(keys[key] is True or keys[key] == "F" for key in _PRIMARY & keys.keys())
    stated = (cell_text(x) for key, x in keys.items() if key.endswith(("sequence", "claimnumber")))
    return not is_primary, next((int(x) for x in stated if x.isdecimal() and len(x) < 9), 0)


def _code(keys: Mapping[str, Any]) -> str:
    """From an object with a key for each part, such as `ipc_section` or `cpc_group_id`."""
    parts = {
        key.removeprefix("ipc").removeprefix("cpc").removesuffix("id"): cell_text(part)
        for key, part in keys.items()
    }
    section, class_, subclass, group, subgroup = (parts.get(name, "") for name in _CODE_PARTS)
    if whole := [
        part for part in (subgroup, parts.get("group", ""), subclass) if part[3:4].isalpha()
    ]:
        return whole[0]
    if not (section and class_ and subclass):
        return ""
    return f"{section}{class_.zfill(2)}{subclass} {group or parts.get('group', '')}/{subgroup}"
