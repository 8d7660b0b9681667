"""The summary of a run's input: what was read, what was skipped and why, and what looked odd."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator

from cspc_jax.files.cells import printable
from cspc_jax.files.entries import Entry
from cspc_jax.patents.language import is_foreign
from cspc_jax.patents.record import Patent, full_text_of, identity_of

_NAMED_PER_KIND = 20


@dataclasses.dataclass
class Tally:
    notes_duplicates: bool = True
    read: int = 0
    with_abstract: int = 0
    counts: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    examples: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    _seen: set[bytes] = dataclasses.field(default_factory=set)

    def watch(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Count entries as they pass. Those that are only a note go no further."""
        for entry in entries:
            for note in entry.notes:
                self.note(note, entry.place)
            if entry.patent:
                self._count(entry.patent, entry.place)
            elif entry.reason:
                self.skip(entry.reason, f"{entry.place} ({entry.id})" if entry.id else entry.place)
            else:
                continue
            yield entry

    def _count(self, patent: Patent, place: str) -> None:
        self.read += 1
        self.with_abstract += bool(patent.abstract)
        if self.notes_duplicates:
            if (identity := identity_of(patent)) in self._seen:
                self.note(f"duplicate: {patent.id}", place)
            self._seen.add(identity)
        for number in patent.empty_claims:
            self.note(f"empty claim: claim {number} of {patent.id}", place)
        if is_foreign(patent.abstract or patent.title or full_text_of(patent)):
            self.note(f"not English, so results will be unreliable: {patent.id}", place)

    def skip(self, reason: str, place: str) -> None:
        self.note(f"skipped, {reason}", place)

    def drop(self, reason: str, place: str) -> None:
        """Skip a patent that was already counted as read."""
        self.read -= 1
        self.skip(reason, place)

    def note(self, message: str, place: str) -> None:
        kind, _, details = message.partition(": ")
        self.counts[kind] += 1
        if len(examples := self.examples.setdefault(kind, [])) < _NAMED_PER_KIND:
            examples.append(": ".join(filter(None, (place, details))))

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.with_abstract += other.with_abstract
        self.counts += other.counts
        for kind, examples in other.examples.items():
            self.examples[kind] = (self.examples.get(kind, []) + examples)[:_NAMED_PER_KIND]

    def __str__(self) -> str:
        skipped = sum(count for kind, count in self.counts.items() if kind.startswith("skipped"))
        noun = "patent" if self.read == 1 else "patents"
        lines = [f"Read {self.read} {noun}, skipped {skipped}."]
        for kind, count in sorted(self.counts.items()):
            lines.append(f"  {count} × {kind}")
            lines += [f"      {example}" for example in self.examples[kind]]
            if count > _NAMED_PER_KIND:
                lines.append(f"      and {count - _NAMED_PER_KIND} more")
        if self.read and not self.with_abstract:
            lines.append("  Warning: every abstract is empty.")
        return "\n".join(map(printable, lines))
