"""Which split each patent goes to, where its file does not say."""

import collections
import dataclasses
import datetime
import functools
import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from cspc_jax.config_schema import DataSettings
from cspc_jax.errors import CspcError
from cspc_jax.files.sources import SPLITS
from cspc_jax.labels.editions import Editions
from cspc_jax.patents.dates import Days, days_of
from cspc_jax.patents.identity import identity_of, is_rounded, is_row_index
from cspc_jax.patents.record import UNNUMBERED, Patent, full_text_of
from cspc_jax.patents.twins import groups_of, twin_hashes


class Facts(NamedTuple):
    """All that splitting needs of a patent. Millions of them fit in memory."""

    identity: bytes
    lot: bytes  # At random, but the same in every run.
    twin_hashes: tuple[int, ...]
    days: Days
    named: str | None  # Its file's split.

    @classmethod
    def of(cls, patent: Patent, family: str, named: str | None) -> "Facts":
        twins = tuple(twin_hashes(patent, family))
        return cls(identity_of(patent), _lot(patent), twins, days_of(patent.date), named)

    @property
    def day(self) -> datetime.date | None:
        return self.days.in_order(None)

    def dated(self, is_day_first: bool | None) -> "Facts":
        return self._replace(days=_settled(self.days.in_order(is_day_first)))


@functools.cache
def _settled(day: datetime.date | None) -> Days:
    """One for all the patents of a day."""
    return Days(day, day)


def _lot(patent: Patent) -> bytes:
    """Published figures and stored runs depend on this very hash."""
    name = re.sub(r"[\s/,]|(?<=[A-Z])-|-(?=[A-Z])", "", patent.id.upper())
    if not name or name.startswith(UNNUMBERED):
        name = full_text_of(patent) + patent.description
    elif is_rounded(name) or (name.lstrip("-").isdecimal() and is_row_index(name)):
        name += full_text_of(patent)
    return hashlib.blake2b(name.encode(), digest_size=12).digest()


@dataclasses.dataclass(frozen=True)
class Splitting:
    by: str
    dates: str
    fraction: float
    scheme: str = "ipc"
    editions: Editions | None = None  # Those that codes are carried over to, if any.

    @classmethod
    def of(cls, settings: DataSettings, editions: Editions | None = None) -> "Splitting":
        by = "date" if settings.split_dates else settings.split
        splitting = cls(by, settings.split_dates, settings.fraction, settings.schemes[0], editions)
        splitting._stated_days()  # A mistyped date should not wait for the files to be read.
        return splitting

    def fault(self, patent: Patent, facts: Facts) -> str | None:
        """Why a patent takes no part."""
        if not patent.codes(self.scheme):
            return f"no {self.scheme.upper()} code"
        if int.from_bytes(facts.lot[:4]) >= self.fraction * 2**32:
            return "outside data.fraction"
        return None

    def lacks_date(self, facts: Facts) -> bool:
        return self.by == "date" and facts.named is None and not facts.day

    def splits(self, patents: Sequence[Facts]) -> tuple[list[str], list[str]]:
        """Each patent's, and a line for each held-out split that has twins in train."""
        groups = groups_of([facts.twin_hashes for facts in patents])
        members = collections.defaultdict(list)
        for group, facts in zip(groups, patents, strict=True):
            members[group].append(facts)
        has_validation = any(facts.named == "validation" for facts in patents)
        days = self._first_days(patents) if self.by == "date" else None
        drawn = {group: _drawn(each, days, has_validation) for group, each in members.items()}
        splits = [
            _split_of(facts, drawn[group], has_validation)
            for group, facts in zip(groups, patents, strict=True)
        ]
        return splits, _leaks(groups, splits)

    def _stated_days(self) -> list[datetime.date]:
        try:
            days = [datetime.date.fromisoformat(x.strip()) for x in self.dates.split(",") if x]
        except ValueError:
            days = []
        if self.dates and not (len(days) == 2 and days[0] <= days[1]):
            raise CspcError(
                "data.split_dates takes the first day of validation and that of test, in that "
                "order: 2023-09-01,2023-11-01."
            )
        return days

    def _first_days(self, patents: Sequence[Facts]) -> list[datetime.date]:
        """Of validation and of test. Unless they are stated, each gets about a tenth."""
        days = sorted(
            facts.day for facts in patents if facts.day and facts.named in (None, "train")
        )
        if self.dates:
            return self._stated_days()
        if len(set(days)) < 3:
            raise CspcError(f"data.split=date needs three different dates, not {len(set(days))}.")
        test = max(days[len(days) * 9 // 10], sorted(set(days))[2])
        earlier = [day for day in days if days[0] < day < test]
        return [min(max(days[len(days) * 8 // 10], earlier[0]), earlier[-1]), test]


def _drawn(twins: Sequence[Facts], days: list[datetime.date] | None, has_validation: bool) -> str:
    """Twins follow one whose file has a split, or else the oldest, or the one of the least hash."""
    if held_out := [facts.named for facts in twins if facts.named not in (None, "train")]:
        return max(held_out, key=SPLITS.index) or ""
    if days:
        oldest = min((facts.day for facts in twins if facts.day), default=datetime.date.min)
        split = SPLITS[sum(oldest >= day for day in days)]
    else:
        tenth = int.from_bytes(min(facts.lot for facts in twins)) % 10
        split = {8: "validation", 9: "test"}.get(tenth, "train")
    if any(facts.named for facts in twins):
        is_spared = split == "validation" or (split == "test" and bool(days))
        return "validation" if is_spared and not has_validation else "train"
    return split


def _split_of(facts: Facts, drawn: str, has_validation: bool) -> str:
    """Without a validation file, a file for training gives up some of its patents."""
    if facts.named == "train" and drawn == "validation" and not has_validation:
        return drawn
    return facts.named or drawn


def _leaks(groups: Sequence[int], splits: Sequence[str]) -> list[str]:
    trained = {group for group, split in zip(groups, splits, strict=True) if split == "train"}
    twinned = collections.Counter(s for g, s in zip(groups, splits, strict=True) if g in trained)
    return [
        f"Warning: {twinned[name]} of the {splits.count(name)} {name} patents have a twin in "
        "train (the same abstract or family), which flatters the figures."
        for name in SPLITS[1:]
        if twinned[name]
    ]
