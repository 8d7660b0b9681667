"""What sheets change of a project's labels. A cell counts when it is new, not when it comes last.

The project remembers what each sheet said, so one that is passed again can't undo a correction.
"""

import collections
import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path

from cspc_jax.landscape.categories import IS_UNSURE, Label, text_of
from cspc_jax.landscape.project.history import Event, History
from cspc_jax.landscape.sorter import LABELLED

Said = dict[str, Label | None]  # By patent. None for an empty cell.


@dataclasses.dataclass
class Sheet:
    said: Said = dataclasses.field(default_factory=dict)
    before: Said = dataclasses.field(default_factory=dict)
    as_exported: set[str] = dataclasses.field(default_factory=set)  # By its own history column.
    outside: Label = frozenset()  # Categories for which it has no column.


@dataclasses.dataclass
class Reconciliation:
    latest: dict[str, Event]
    earlier: Mapping[str, set[Label]]  # All that each patent has been given.
    name_of: Callable[[str], str]
    changes: list[Event] = dataclasses.field(default_factory=list)
    conflicts: list[str] = dataclasses.field(default_factory=list)

    @classmethod
    def of(cls, history: History, name_of: Callable[[str], str]) -> "Reconciliation":
        """Version 1 knew no sheets. While its label stands, the last sheet counts, as it did."""
        earlier = collections.defaultdict(set)
        for event in history.events:
            if event.label is not None and history.latest[event.key].source != LABELLED:
                earlier[event.key].add(event.label)
        return cls(dict(history.latest), earlier, name_of)

    def hear(self, file: str, sheet: Sheet, empty_means_none: bool) -> None:
        for key, label in sheet.said.items():
            standing = self.latest.get(key) or Event(key, None, "")
            kept = (standing.label or frozenset()) & sheet.outside
            if label is None:
                was_erased = standing.label and sheet.before.get(key) == standing.label
                if empty_means_none and (standing.label is None or was_erased):
                    self._change(file, standing, kept, typed=False)
                elif was_erased:
                    self._keep(file, standing, "is empty now")
            elif (whole := label if label == IS_UNSURE else label | kept) == standing.label:
                continue
            elif standing.label is not None and self._is_outdated(file, sheet, standing):
                self._keep(file, standing, f"still says {text_of(label)}")
            else:
                self._change(file, standing, whole, typed=True)

    def _is_outdated(self, file: str, sheet: Sheet, standing: Event) -> bool:
        """An unknown sheet may be an old one under a new name, and a known one its own old copy."""
        key = standing.key
        if key in sheet.as_exported and standing.source != Path(file).name:
            return True
        olds = [sheet.before[key]] if key in sheet.before else self.earlier.get(key, ())
        return any(old is not None and old - sheet.outside == sheet.said[key] for old in olds)

    def _change(self, file: str, standing: Event, label: Label, typed: bool) -> None:
        key = standing.key
        if standing.label is not None and standing.typed:
            change = f"from {_origin(standing)} to {text_of(label)} ({file})"
            self.conflicts.append(f"{self.name_of(key)} changes {change}.")
        self.latest[key] = Event(key, label, Path(file).name, typed)
        self.changes.append(self.latest[key])

    def _keep(self, file: str, standing: Event, difference: str) -> None:
        self.conflicts.append(
            f"{self.name_of(standing.key)} stays {_origin(standing)}, although {file} {difference}."
        )


def _origin(event: Event) -> str:
    return f"{text_of(event.label)} ({event.source})"
