"""What sheets change of a project's labels. A cell counts when it is new, not when it comes last.

The project remembers what each sheet said, so one that is passed again can't undo a correction.
"""

import collections
import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path

from cspc_jax.landscape.categories import Label, text_of
from cspc_jax.landscape.project.history import Event, History

Said = dict[str, Label | None]  # By patent. None for an empty cell.


@dataclasses.dataclass
class Reconciliation:
    latest: dict[str, Event]
    earlier: Mapping[str, set[Label | None]]  # All that each patent has been given.
    name_of: Callable[[str], str]
    changes: list[Event] = dataclasses.field(default_factory=list)
    conflicts: list[str] = dataclasses.field(default_factory=list)

    @classmethod
    def of(cls, history: History, name_of: Callable[[str], str]) -> "Reconciliation":
        earlier = collections.defaultdict(set)
        for event in history.events:
            if event.typed:
                earlier[event.key].add(event.label)
        return cls(dict(history.latest), earlier, name_of)

    def hear(self, file: str, said: Said, before: Said, empty_means_none: bool) -> None:
        for key, label in said.items():
            standing = self.latest.get(key) or Event(key, None, "")
            was_erased = label is None and standing.label and before.get(key) == standing.label
            if label is None and empty_means_none and (standing.label is None or was_erased):
                self._change(file, standing, frozenset(), typed=False)
            elif was_erased:
                self._keep(file, standing, "is empty now")
            elif label is None or label == standing.label:
                continue
            elif standing.label is not None and self._is_outdated(key, label, before):
                self._keep(file, standing, f"still says {text_of(label)}")
            else:
                self._change(file, standing, label, typed=True)

    def _is_outdated(self, key: str, label: Label, before: Said) -> bool:
        """An unknown sheet may be an old one under a new name."""
        return before[key] == label if key in before else label in self.earlier.get(key, ())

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
