"""What is asked of a classifier: codes of one scheme, down to one level."""

from collections.abc import Iterable
from typing import NamedTuple

from cspc_jax.patents.symbols import GROUP, LEVELS, SUBCLASS, SUBGROUP, at_level

_NOUNS = {SUBCLASS: "subclass", GROUP: "main group", SUBGROUP: "subgroup"}


class Target(NamedTuple):
    scheme: str
    level: str = SUBCLASS

    @property
    def name(self) -> str:
        """As stored: "ipc subgroup"."""
        return f"{self.scheme} {self.level}"

    @classmethod
    def named(cls, name: str) -> "Target":
        return cls(*name.split())

    @property
    def noun(self) -> str:
        return _NOUNS[self.level]

    @property
    def path(self) -> list["Target"]:
        """From the subclass down to this level."""
        return [Target(self.scheme, level) for level in LEVELS[: LEVELS.index(self.level) + 1]]

    def truths(self, codes: Iterable[Iterable[str]]) -> list[tuple[str, ...]]:
        return [at_level(own, self.level) for own in codes]
