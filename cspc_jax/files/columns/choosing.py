"""A table's layout: the user's choices first, then the columns' names, then their cells alone."""

import collections
import functools
from collections.abc import Iterator, Mapping, Sequence

from cspc_jax.files.columns.content import CODED, SENTENCES, Content, Kind
from cspc_jax.files.columns.guessing import Guesses, guess
from cspc_jax.files.columns.layout import TEXT_FIELDS, Layout, place_name, shown
from cspc_jax.files.columns.meaning import ENGLISH, NO_SCHEME, Meaning, meaning_of
from cspc_jax.files.columns.names import column_key, parse_name
from cspc_jax.files.columns.vocabulary import OTHERS, STAGES
from cspc_jax.patents.symbols import SCHEMES

_LONGEST_ABSTRACT = 300  # Words.
_CODE_FIELDS = ("ipc", "cpc", "main_ipc", "main_cpc")

Ranked = list[tuple[Meaning, int]]  # A field's columns, the best first.
_NO_LOOK_UP = "Patents are not looked up, so if none holds text, export them again with abstracts"


def layout_of(
    names: Sequence[str],
    chosen: Mapping[str, str],
    contents: Sequence[Content] = (),
    label_columns: Sequence[str] = (),
) -> Layout:
    """Without `contents`, it goes by the names alone."""
    labels = frozenset(map(column_key, label_columns))
    return _layout_of(tuple(names), tuple(chosen.items()), tuple(contents), labels)


@functools.lru_cache(maxsize=64)
def _layout_of(
    names: tuple[str, ...],
    chosen: tuple[tuple[str, str], ...],
    contents: Sequence[Content],
    labels: frozenset[str],
) -> Layout:
    keys = [column_key(name) or column_key(place_name(at)) for at, name in enumerate(names)]
    own = {f: [keys.index(column_key(name))] for f, name in chosen if column_key(name) in keys}
    taken = {column_key(name) for _, name in chosen}
    free = [at for at, key in enumerate(keys) if key not in taken]
    columns, spares = {}, {}
    for field, ranked in _by_field(names, free, contents).items():
        if field not in own:
            columns[field], spares[field] = _best(field, ranked, names, contents)
    columns |= own
    guesses, doubtful = Guesses({}, {}), list[int]()
    if contents:
        if "description" not in own and _is_summary(columns, contents):
            columns["abstract"] = columns.pop("description")
        free = [at for at in free if keys[at] not in labels]
        guesses = guess(names, contents, columns, free, is_id_chosen="id" in own)
        columns |= guesses.columns
        read = {at for each in (*columns.values(), *spares.values()) for at in each}
        read |= {at for at, key in enumerate(keys) if key in labels}
        doubtful = [at for at in _doubtful(names, contents, columns) if at not in read]
    missing = [name for _, name in chosen if column_key(name) not in keys]
    fault = _fault(names, columns, missing, guesses.rivals)
    return Layout(
        names, columns, spares, tuple(guesses.columns), tuple(doubtful), fault, tuple(own)
    )


def _by_field(
    names: Sequence[str], free: Sequence[int], contents: Sequence[Content]
) -> dict[str, Ranked]:
    found = collections.defaultdict(list)
    most_distinct = max((x.distinct for x in contents if x.kind != Kind.COUNT), default=0)
    for at in free:
        meaning = meaning_of(names[at], contents[at] if contents else None)
        if meaning and contents and meaning.field == "id" and meaning.doubts:
            # Patents that shared a client's or a batch's number would count as duplicates.
            is_shared = contents[at].distinct < 0.9 * most_distinct
            if is_shared and parse_name(names[at]).senses.isdisjoint(STAGES):
                continue
        if meaning:
            found[meaning.field].append((meaning, at))
    if contents and found.keys() >= {"id", "title"}:
        found["id"] = _telling_apart(found["id"], found["title"], contents) or found["id"]
    return {field: sorted(ranked, key=_order) for field, ranked in found.items()}


def _telling_apart(numbers: Ranked, titles: Ranked, contents: Sequence[Content]) -> Ranked:
    """Without the numbers that most titles share, as India's "Publication Number" is a week's."""
    count = max(contents[at].distinct for _, at in titles)
    return [x for x in numbers if 2 * contents[x[1]].distinct >= count * contents[x[1]].filled]


def _order(candidate: tuple[Meaning, int]) -> tuple[int, ...]:
    (field, doubts, rank, version), column = candidate
    if field in ("id", "date"):
        return rank, doubts, column
    return doubts > 0, rank, doubts, version, column


def _best(
    field: str, ranked: Ranked, names: Sequence[str], contents: Sequence[Content]
) -> tuple[list[int], list[int]]:
    """The columns to read, and the spare ones."""
    (best, first), *others = ranked
    if field in ("ipc", "cpc"):  # Such as the inventive codes, and the additional ones.
        named = [at for meaning, at in ranked if meaning.rank < NO_SCHEME or meaning == best]
        kinds = {at: contents[at].kind if contents else Kind.EMPTY for at in named}
        if Kind.CODES in kinds.values():  # A column of classes or subclasses only repeats them.
            return [
                at for at in named if kinds[at] not in (Kind.SUBCLASSES, Kind.KEY, Kind.MARK)
            ], []
        return named, []
    if field == "claims":  # Claim 1, Claim 2, ...
        stem = column_key(names[first]).rstrip("0123456789")
        parts = [at for _, at in ranked if column_key(names[at]).rstrip("0123456789") == stem]
        parts = [at for meaning, at in ranked if at in parts and meaning == best]
        return parts, [at for meaning, at in others if at not in parts and not meaning.doubts]
    if field in TEXT_FIELDS:
        versions = [at for meaning, at in others if meaning.doubts <= best.doubts]
        return (
            ([first, *versions[:1]], versions[1:])
            if best.version == ENGLISH
            else ([first], versions)
        )
    if field in ("id", "date"):  # A patent may have been published, or granted, or neither.
        last = 6 if field == "id" else 2
        return [first], [
            at for meaning, at in others if not meaning.doubts and meaning.rank <= last
        ]
    return [first], [at for meaning, at in others if not meaning.doubts and field != "family"]


def _is_summary(columns: Mapping[str, list[int]], contents: Sequence[Content]) -> bool:
    """People head a few sentences on an invention "Description", too."""
    if "description" not in columns or columns.keys() & {"abstract", "claims"}:
        return False
    return 0 < contents[columns["description"][0]].words <= _LONGEST_ABSTRACT


def _doubtful(
    names: Sequence[str], contents: Sequence[Content], columns: Mapping[str, list[int]]
) -> Iterator[int]:
    """The columns that look like a field which the table otherwise lacks."""
    has = {f for f, own in columns.items() if any(contents[at].filled for at in own)}
    has |= {"id", "date"} if "publication" in has else set()
    has |= set(_CODE_FIELDS) if has.intersection(_CODE_FIELDS) else set()
    looks = {
        "id": {Kind.NUMBER},
        "title": {Kind.PHRASE},
        "abstract": SENTENCES,
        "claims": {Kind.CLAIMS},
        "ipc": CODED | {Kind.FILE_INDEX},
        "date": {Kind.DATE},
        "applicant": {Kind.COMPANY},
    }
    for at, (name, content) in enumerate(zip(names, contents, strict=True)):
        senses, meaning = parse_name(name).senses, meaning_of(name)
        fitting = {field for field, kinds in looks.items() if content.kind in kinds} - has
        if senses & OTHERS:
            fitting &= {"ipc", *senses}.difference(["id", "date"])
        is_named = meaning and meaning.field in looks.keys() - has
        is_part_of_a_code = "ipc" not in has and not senses.isdisjoint(SCHEMES)
        if fitting or is_part_of_a_code or (is_named and content.kind == Kind.EMPTY):
            yield at


def _fault(
    names: Sequence[str],
    columns: Mapping[str, list[int]],
    missing: Sequence[str],
    rivals: Mapping[str, list[int]],
) -> tuple[str, str] | None:
    present = ", ".join(shown(names, at) for at, name in enumerate(names[:60]) if name) or "none"
    if missing:
        return f"no column {missing[0]!r}", f"the columns are {present}"
    for field, candidates in rivals.items():
        which = " or ".join(shown(names, at) for at in candidates[:10])
        return f"several columns could be the {field}", which
    if columns.keys().isdisjoint(TEXT_FIELDS):
        return "no title, abstract or claims column", f"the columns are {present}. {_NO_LOOK_UP}"
    return None
