"""Every label that a patent has had, and the categories. Nothing is ever taken out."""

import dataclasses
import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.landscape.categories import Category, Label, by_spelling, checked_name, spelling
from cspc_jax.landscape.project.store import Store

PAGE, UNDO = "the page", "undo"
ROUND_ON_PAGE = 20  # Labels.


class Event(NamedTuple):
    key: str
    label: Label | None
    source: str  # A file's name, PAGE or UNDO.
    typed: bool = True  # False where an empty cell was read as none.
    time: str = ""
    round: int = 0  # The labels of one command share one.


class History:
    def __init__(self, store: Store):
        self._store = store
        self.known = [
            Category(**each | {"former": tuple(each["former"])})
            for each in store["project"].get("categories", [])
        ]
        self._resolve_all(Event(**each) for each in store["events"].values())

    def labels(self, events: int | None = None) -> dict[str, Label]:
        """By patent: as they stand, or as they stood after so many events."""
        latest = self.latest if events is None else {e.key: e for e in self.events[:events]}
        return {key: event.label for key, event in latest.items() if event.label is not None}

    def categories(self) -> list[Category]:
        used = {name for label in set(self.labels().values()) for name in label}
        return [each for each in self.known if each.is_declared or each.name in used]

    def resolved(self, names: Iterable[str] | None) -> Label | None:
        """With today's names for the categories."""
        return None if names is None else frozenset(self._names.get(n, n) for n in names)

    def record(self, events: Iterable[Event]) -> None:
        time = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        round = self.events[-1].round + 1 if self.events else 0
        for event in (each._replace(time=time, round=round) for each in events):
            names = None if event.label is None else sorted(event.label)
            self._store.put("events", str(len(self.events)), event._asdict() | {"label": names})
            self.events.append(event)
            self.latest[event.key] = event

    def undo(self) -> str | None:
        """Take back the page's last label that still stands, and return its patent."""
        undone = 0
        for place in reversed(range(len(self.events))):
            event = self.events[place]
            if event.source not in (PAGE, UNDO):
                break
            if event.source == PAGE and not undone:
                self.record([Event(event.key, self.labels(place).get(event.key), UNDO)])
                return event.key
            undone += 1 if event.source == UNDO else -1
        return None

    def last_round(self) -> int:
        """The count of events before the last command's labels, or before the page's last few."""
        start = len(self.events)
        while start and self._in_last_round(start - 1):
            start -= 1
        return start

    def _in_last_round(self, place: int) -> bool:
        event, last = self.events[place], self.events[-1]
        if last.source not in (PAGE, UNDO):
            return event.round == last.round
        return event.source in (PAGE, UNDO) and len(self.events) - place <= ROUND_ON_PAGE

    def keep(self, categories: Sequence[Category]) -> None:
        self.known = list(categories)
        self._store.put("project", "categories", list(map(dataclasses.asdict, categories)))

    def declare(self, name: str, description: str = "") -> str:
        """Return the name under which the project knows it."""
        name = checked_name(name)
        old = by_spelling(self.known).get(spelling(name)) or Category(name)
        new = dataclasses.replace(old, description=description or old.description, is_declared=True)
        self.keep(list(({each.name: each for each in self.known} | {old.name: new}).values()))
        return new.name

    def rename(self, name: str, new_name: str, description: str) -> None:
        """To the name of another category, this joins the two."""
        known, new_name = by_spelling(self.known), checked_name(new_name)
        if not (old := known.get(spelling(name))):
            raise CspcError(f"There is no category {name!r}. Reload the page.")
        new = known.get(spelling(new_name), old)
        if new is not old and spelling(new.name) != spelling(new_name):
            raise CspcError(self.taken(new_name))
        names = dict.fromkeys([*old.former, old.name, *new.former, new.name])
        if new is old:
            new = dataclasses.replace(old, name=new_name, description=description)
        new = dataclasses.replace(new, former=tuple(each for each in names if each != new.name))
        kept = (new if each.name in names else each for each in self.known)
        self.keep(list(dict.fromkeys(kept)))
        self._resolve_all(self.events)

    def taken(self, name: str) -> str | None:
        """Why a new category can't have this name."""
        if not (other := by_spelling(self.known).get(spelling(name.strip()))):
            return None
        if spelling(other.name) != spelling(name.strip()):
            return f"In older sheets, {name!r} means {other.name!r}. Choose another name."
        return (
            f"There is a category {other.name!r} already." if other in self.categories() else None
        )

    def _resolve_all(self, events: Iterable[Event]) -> None:
        self._names: Mapping[str, str] = {old: c.name for c in self.known for old in c.former}
        self.events = [event._replace(label=self.resolved(event.label)) for event in events]
        self.latest = {event.key: event for event in self.events}
