"""Assembles today's title lists, and from them the package's tables of the symbols in force.

    python data_prep/editions.py DATA OUT

OUT gets what the ready model learns of the schemes: the two lists, catchwords and usage counts.
"""

import collections
import lzma
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from cspc_jax.labels.captions import our_captions
from cspc_jax.labels.editions import TABLES
from cspc_jax.labels.titles import TitleList, read_title_list
from cspc_jax.patents.symbols import main_group_of, parse_codes
from cspc_jax.storage.outputs import Output

Titles = dict[str, str]


def rows_of(file: Path) -> list[list[str]]:
    with lzma.open(file, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n").split("\t") for line in lines][1:]


def todays_cpc(
    to_one_dot: Titles, earlier: TitleList, ipc: Titles, earlier_ipc: set[str]
) -> tuple[Titles, dict[str, str]]:
    """Titles and parents. No deeper list of this edition is at hand, so below one dot it has the
    earlier edition's groups whose parents live on, and those that are new in the IPC.
    """
    titles, above = dict(to_one_dot), earlier.group_parents()
    parents = {s: main for s in titles if (main := main_group_of(s)) and main != s}
    for symbol, parent in above.items():
        has_left_the_ipc = symbol in earlier_ipc and symbol not in ipc
        lives_on = symbol in ipc or (earlier.depths[symbol] > 1 and not has_left_the_ipc)
        if symbol not in titles and parent in titles and lives_on:
            titles[symbol], parents[symbol] = earlier.titles[symbol], parent
    one_dot = ""
    for symbol in sorted({*ipc, *to_one_dot}):
        if symbol in to_one_dot:
            one_dot = symbol
        is_new = symbol not in titles and symbol not in earlier_ipc
        if is_new and main_group_of(symbol) == main_group_of(one_dot):
            titles[symbol], parents[symbol] = ipc[symbol], one_dot
    return titles, parents


def with_dots(titles: Titles, parents: Mapping[str, str]) -> Iterator[str]:
    """Lines as in the CPC's own list: each group after its parent, with its number of dots."""
    children = collections.defaultdict(list)
    for symbol in sorted(parents):
        children[parents[symbol]].append(symbol)

    def lines(symbol: str, dots: int) -> Iterator[str]:
        yield f"{symbol}\t{dots if '/' in symbol else ''}\t{titles[symbol]}"
        for child in children[symbol]:
            yield from lines(child, dots + 1)

    return (line for symbol in titles if symbol not in parents for line in lines(symbol, 0))


def captioned(titles: Titles) -> Titles:
    """Our plain words are training text too."""
    captions = our_captions()
    return {s: f"{captions[s]}; {title}" if s in captions else title for s, title in titles.items()}


def catchwords(scheme: Path) -> Iterator[str]:
    for _, phrase, symbols in rows_of(scheme / "ipc_catchwords_2017_01.tsv.xz"):
        yield from (f"{symbol}\t{phrase.lower()}" for symbol in parse_codes(symbols))
    for symbol, _, text in rows_of(scheme / "cpc_definitions_2025_05.tsv.xz"):
        yield f"{symbol}\t{text}"


def write_in_force(scheme: str, symbols: Iterable[str]) -> None:
    endings = collections.defaultdict(list)
    for symbol in sorted(symbol for symbol in symbols if len(symbol) >= 4):
        stem, _, ending = symbol.partition("/")
        endings[stem].append(ending)
    table = "".join(f"{stem}\t{' '.join(own)}\n" for stem, own in endings.items())
    Output(TABLES / f"in_force_{scheme}.tsv.xz", overwrite=True).write(
        lzma.compress(table.encode())
    )


def main(data: Path, out: Path) -> None:
    scheme = data / "scheme"
    ipc = {row[0]: row[1] for row in rows_of(scheme / "ipc_2026_01_titles.tsv.xz")}
    cpc, parents = todays_cpc(
        {row[0]: row[1] for row in rows_of(scheme / "cpc_2026_05_titles_to_one_dot.tsv.xz")},
        read_title_list(scheme / "CPCTitleList202505.zip", with_section_y=True),
        ipc,
        {row[0] for row in rows_of(scheme / "ipc_ever_used_2025_01.tsv.xz")},
    )
    write_in_force("ipc", ipc)
    write_in_force("cpc", cpc)
    files = {
        "ipc_20260101.txt": (f"{symbol}\t{title}" for symbol, title in captioned(ipc).items()),
        "cpc_20260501.txt": with_dots(captioned(cpc), parents),
        "catchwords.txt": catchwords(scheme),
        "usage.txt": map("\t".join, rows_of(scheme / "ipc_usage_counts_patstat.tsv.xz")),
    }
    for name, lines in files.items():
        Output(out / name, overwrite=True).write("".join(f"{line}\n" for line in lines).encode())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
