"""The main groups and subgroups that a model can give, in one tree for the IPC and the CPC."""

import bisect
import dataclasses
import functools
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from jaxtyping import Bool, Int

from cspc_jax.labels.titles import TitleList
from cspc_jax.patents.symbols import GROUP, at_level, is_indexing_code, main_group_of

Nodes = Int[np.ndarray, " nodes"]


@dataclasses.dataclass(frozen=True)
class GroupTree:
    symbols: list[str]  # Sorted, so that each main group is followed by its subgroups.
    parents: Int[np.ndarray, " G"]  # The group with one dot less; -1 for a main group.
    members: dict[str, Bool[np.ndarray, " G"]]  # Whether each scheme has it.
    titles: list[str]

    @classmethod
    def of(
        cls,
        lists: Mapping[str, TitleList | None],
        used: Mapping[str, Collection[str]],
        subclasses: Collection[str],
        level: str,
    ) -> "GroupTree":
        """For each scheme in `used`, the groups of its title list, or else those in use."""
        of_scheme = {}
        for scheme, codes in used.items():
            listed = at_level(getattr(lists[scheme], "titles", ()), level) or at_level(codes, level)
            own = {code for code in listed if code[:4] in subclasses and not is_indexing_code(code)}
            of_scheme[scheme] = own.union(at_level(own, GROUP))
        symbols = sorted(set().union(*of_scheme.values()))
        titles: dict[str, str] = {}
        above: dict[str, str] = {}
        for each in filter(None, (lists["cpc"], lists["ipc"])):
            titles |= each.titles
            above |= each.group_parents()
        nodes = {symbol: node for node, symbol in enumerate(symbols)}
        return cls(
            symbols,
            np.array([_parent(symbol, above, nodes) for symbol in symbols], np.int32),
            {name: np.array([s in own for s in symbols], bool) for name, own in of_scheme.items()},
            [titles.get(symbol, "") for symbol in symbols],
        )

    def main_groups(self, scheme: str, subclass: str = "") -> Nodes:
        nodes = self._starting_with(subclass)
        return nodes[(self.parents[nodes] < 0) & self.members[scheme][nodes]]

    def subgroups(self, scheme: str, main_group: str) -> Nodes:
        """With the main group itself, which is a whole code too."""
        nodes = self._starting_with(main_group.removesuffix("00"))
        return nodes[self.members[scheme][nodes]]

    @functools.cached_property
    def main_group_of(self) -> Int[np.ndarray, " G"]:
        return np.maximum.accumulate(np.where(self.parents < 0, np.arange(len(self.parents)), 0))

    def find(self, code: str) -> int | None:
        node = bisect.bisect_left(self.symbols, code)
        return node if self.symbols[node : node + 1] == [code] else None

    def nodes_of(self, codes: Iterable[str], scheme: str) -> set[int]:
        """A code that only the other scheme has counts for the nearest group above it."""
        found = set()
        for node in map(self.find, codes):
            while node is not None and node >= 0 and not self.members[scheme][node]:
                node = int(self.parents[node])
            if node is not None and node >= 0:
                found.add(node)
        return found

    def _starting_with(self, prefix: str) -> Nodes:
        ends = (bisect.bisect_left(self.symbols, prefix + last) for last in ("", "~"))
        return np.arange(*ends)


def _parent(symbol: str, above: Mapping[str, str], nodes: Mapping[str, int]) -> int:
    main_group = main_group_of(symbol) or ""
    if symbol == main_group:
        return -1
    while (symbol := above.get(symbol, main_group)) != main_group:
        if symbol in nodes and main_group_of(symbol) == main_group:
            break
    return nodes[symbol]
