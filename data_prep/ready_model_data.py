"""Sorts the ready model's patents into what each head trains on, and what is kept from both.

    python data_prep/ready_model_data.py DATA OUT

cspc_jax/ready/README.md says what DATA holds. OUT gets a folder for each source, with its splits.
`words` is a further split: patents that only the word model and the groups learn from.
"""

import collections
import hashlib
import json
import lzma
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cspc_jax import Patent
from cspc_jax.labels.editions import RETIRED, is_in_force
from cspc_jax.patents.symbols import main_group_of
from cspc_jax.patents.twins import groups_of
from cspc_jax.storage.outputs import Output

Record = dict[str, Any]


class Source(NamedTuple):
    name: str
    file: str
    parts: Sequence[str] = ()  # Of a file with a `source` field. Empty: all of it.
    validation: float = 0.05
    test: float = 0.1
    # The most training patents that a subclass gets from it: for the network, and in all.
    for_network: int = 10**6
    for_words: int = 10**6
    is_titles: bool = False


_TOPICS = (
    "google_mixed nus_course_patsnap aviation food_companies wips_stem_cells_3d_printing "
    "lens_medical vehicles_2024_2025"  # Not `nuclear`, which lists its G21 codes alone.
).split()
SOURCES = [
    Source("us_grants_2018", "more-english/us_grants_2018", (), 0.04, 0.08),
    Source("us_grants_1976_2021", "more-english/us_grants_1976_2021", (), 0.03, 0.08, 120),
    Source("us_abstracts_2006_2018", "more-english/us_abstracts_2006_2018", (), 0.03, 0.09),
    Source("worldwide_1965_2015", "more-english/worldwide_1965_2015", (), 0.03, 0.2, 60),
    Source("topics", "more-english/topics", _TOPICS, 0.02, 0, 40, 200),
    Source("nuclear", "more-english/topics", ["nuclear"], 0, 0, 20, 60),
    Source("us_titles", "more-english/us_titles_2021_2025", (), 0.001, 0.1, 100, 400, True),
    Source("topic_titles", "more-english/topic_titles", (), 0, 0, 10, 60, True),
    Source("worldwide_2024_2026", "more-english/worldwide_2024_2026", (), 0, 1),
    Source("pt", "languages/pt", (), 0.2, 0.8),
    Source("zh", "languages/zh", (), 0.3, 0.7),
    Source("ko", "languages/ko", (), 0.15, 0.35),
    Source("more_pt", "more-languages/pt", ["brcris"], 0, 0, 80),
    Source("pt_titles", "more-languages/pt", ["pt_inpi_titles"], 0.03, 0.15),
    Source("more_zh", "more-languages/zh", ["cnki"], 0, 0, 60),
    Source("zh_aviation", "more-languages/zh", ["zh_aviation"], 0.2, 0, 0, 0),
    Source("zh_titles", "more-languages/zh", ["zh_sipo_titles"], 0.06, 0, 40),
    Source("zh_companies", "more-languages/zh", ["zh_cnipa_companies"], 0, 1),
    Source("more_ko", "more-languages/ko", ["ko_kipris_shoes"], 0, 0, 60),
    Source("ko_topics", "more-languages/ko", ["wips_stem_cells_3d_printing"], 0, 1),
    Source("ja_titles", "more-languages/ja", (), 0, 0, 40),
]
PARTS = ("title", "abstract", "claims", "date")
SPLITS = ("test", "validation", "train")  # The strictest first.


def read(file: Path) -> Iterator[Record]:
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def lot(text: str) -> float:
    """At random between 0 and 1, but the same in every run."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) / 2**64


def text_keys(record: Record) -> set[str]:
    """Its title, and the start of its abstract. Sharing either one makes twins here."""
    texts = (record.get(part) or "" for part in ("title", "abstract"))
    return {re.sub(r"\W", "", text.lower())[:120] for text in texts} - {""}


def drawn(source: Source, record: Record) -> str:
    draw = lot(min(text_keys(record), default=record["id"]))
    return SPLITS[(draw >= source.test) + (draw >= source.test + source.validation)]


def splits_of(
    fixed: Sequence[tuple[str, Record]], rows: Sequence[tuple[Source, Record]]
) -> list[str]:
    """Twins share a split: the week's, or else the strictest that any of them drew.

    Titles are too often alike to make twins of two abstracts, so a bare title only follows.
    """
    wanted = [*fixed, *((drawn(s, record), record) for s, record in rows if not s.is_titles)]
    groups = groups_of([text_keys(record) for _, record in wanted])
    order = [(row >= len(fixed), SPLITS.index(split)) for row, (split, _) in enumerate(wanted)]
    of_group: dict[int, str] = {}
    for row in sorted(range(len(wanted)), key=order.__getitem__):
        of_group.setdefault(groups[row], wanted[row][0])
    of_key = {
        key: of_group[group]
        for group, (_, record) in zip(groups, wanted, strict=True)
        for key in text_keys(record)
    }
    return [of_key.get(min(text_keys(r), default="")) or drawn(source, r) for source, r in rows]


def rationed(source: Source, patents: Sequence[Patent]) -> Iterator[tuple[str, Patent]]:
    """A patent is taken while any of its subclasses is short of patents, so rare ones keep all."""
    taken = collections.Counter[str]()
    for patent in sorted(patents, key=lambda patent: lot(patent.id)):
        fewest = min(taken[subclass] for subclass in patent.subclasses)
        if fewest < source.for_words:
            taken.update(patent.subclasses)
            yield "train" if fewest < source.for_network else "words", patent


def patent_of(record: Record, ipc_of: Mapping[str, str]) -> Patent:
    """Where it has only CPC codes, those that the IPC has a place for stand in."""
    cpc = record.get("cpc") or []
    stand_ins = (ipc_of.get(code, code) for code in cpc if is_in_ipc(code[:4]))
    ipc = record.get("ipc") or [code for code in stand_ins if code != "CPCONLY"]
    parts = {part: record[part] for part in PARTS if record.get(part)}
    return Patent(record["id"], ipc=ipc, cpc=cpc, **parts)


def is_in_ipc(subclass: str) -> bool:
    return is_in_force(subclass, "ipc") or subclass in RETIRED


def korean_titles(data: Path) -> Iterator[Patent]:
    """The Korean IPC, a main group a text. It gives words to fields that have no Korean patent."""
    titles = collections.defaultdict(list)
    with lzma.open(data / "scheme/ipc_2026_01_titles.tsv.xz", "rt", encoding="utf-8") as lines:
        for symbol, _, title in (line.rstrip("\n").split("\t") for line in lines):
            if title and is_in_force(symbol, "ipc"):
                titles[main_group_of(symbol) or symbol].append(re.sub(r"\(.*\)", "", title))
    return (Patent(abstract="; ".join(own), ipc=symbol[:4]) for symbol, own in titles.items())


def main(data: Path, out: Path) -> None:
    week = [
        (split, record)
        for split in SPLITS
        for record in read(data / f"uspto-week/{split}.jsonl.xz")
    ]
    rows = [
        (source, record)
        for source in SOURCES
        for record in read(data / f"{source.file}.jsonl.xz")
        if not source.parts or record["source"] in source.parts
    ]
    with lzma.open(data / "scheme/cpc_to_ipc_2019_08.tsv.xz", "rt") as lines:
        ipc_of = dict(line.rstrip("\n").split("\t") for line in lines)
    found = collections.defaultdict[tuple[str, str], list[Patent]](list)
    for (source, record), split in zip(rows, splits_of(week, rows), strict=True):
        share = {"test": source.test, "validation": source.validation}
        is_wanted = share.get(split, 1 - source.test - source.validation) > 0
        if is_wanted and (patent := patent_of(record, ipc_of)).ipc:
            found[source.name, split].append(patent)
    for source in SOURCES:
        for split, patent in rationed(source, found.pop((source.name, "train"), [])):
            found[source.name, split].append(patent)
    found["ko_scheme", "words"] = list(korean_titles(data))
    for (name, split), patents in sorted(found.items()):
        text = "".join(json.dumps(patent.to_dict()) + "\n" for patent in patents)
        Output(out / name / f"{split}.jsonl", overwrite=True).write(text.encode())
        print(f"{len(patents):6} {name}/{split}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
