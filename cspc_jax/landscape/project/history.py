"""Every label that a row has had, and the categories."""

import collections
import dataclasses
import datetime
import functools
from collections.abc import Container, Iterable
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.landscape.labels.categories import (
    Category,
    Label,
    by_spelling,
    checked_name,
    spelling,
    text_of,
)

PAGE, UNDO = "the page", "undo"
EXAMPLE, REPLACED = "--example", "--replace-labels"
REMOVED = "a file that was taken out"
FORMAT_1 = "labelled.jsonl"  # The source of labels whose sheets were not recorded.
ROUND_ON_PAGE = 20  # Labels.


class Event(NamedTuple):
    key: str  # Of a row.
    label: Label | None
    source: str  # A file's name, PAGE or UNDO.
    typed: bool = True  # False where an empty cell was read as none.
    time: str = ""
    round: int = 0  # The labels of one command, or of one key press, share one.
    arrival: str = ""  # Empty unless that file also brought rows.
    confirms: bool = False  # The label stays, although the model doubts it.

    def __str__(self) -> str:
        label = f"{text_of(self.label) or 'no label'}{', confirmed' * self.confirms}"
        return f"{label} ({self.source}, {self.time[:10]})"


@dataclasses.dataclass(frozen=True)
class History:
    events: tuple[Event, ...] = ()
    known: tuple[Category, ...] = ()

    @functools.cached_property
    def by_row(self) -> dict[str, list[Event]]:
        events: dict[str, list[Event]] = {}
        for event in self.events:
            events.setdefault(event.key, []).append(event)
        return events

    @functools.cached_property
    def row_labels(self) -> dict[str, Label]:
        latest = {key: events[-1].label for key, events in self.by_row.items()}
        return {key: label for key, label in latest.items() if label is not None}

    @functools.cached_property
    def categories(self) -> list[Category]:
        used = {name for label in set(self.row_labels.values()) for name in label}
        return [each for each in self.known if each.is_declared or each.name in used]

    @property
    def next_round(self) -> int:
        return self.events[-1].round + 1 if self.events else 0

    def resolved(self, names: Iterable[str] | None) -> Label | None:
        """With today's names for the categories."""
        today = {old: category.name for category in self.known for old in category.former}
        return None if names is None else frozenset(today.get(name, name) for name in names)

    def recording(self, events: Iterable[Event], round: int | None = None) -> "History":
        time = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        round = self.next_round if round is None else round
        new = (event._replace(time=time, round=round) for event in events)
        return History((*self.events, *new), self.known)

    def undoable(self) -> list[int]:
        """The page's rounds whose labels still stand, since the last sheet. The oldest first."""
        stacks = collections.defaultdict[str, list[int]](list)
        for event in self.events:
            if event.source == PAGE:
                stacks[event.key].append(event.round)
            elif event.source == UNDO:
                del stacks[event.key][-1:]
            else:
                stacks.clear()
        return sorted({stack[-1] for stack in stacks.values() if stack})

    def undoing(self, round: int) -> "History":
        before = {event.key: event for event in self.events if event.round < round}
        undone = (event for event in self.events if event.round == round)
        olds = (before.get(event.key, Event(event.key, None, UNDO)) for event in undone)
        return self.recording(Event(x.key, x.label, UNDO, confirms=x.confirms) for x in olds)

    def without(self, arrival: str, rows: Container[str], kept: Container[str]) -> "History":
        """Of these `rows` alone, and with the arrival's labels taken back but for those `kept`.

        Its events stay in their places, since sheets count a row's events.
        """
        events = [
            x._replace(source=REMOVED, arrival="")
            if x.arrival == arrival and x.key not in kept
            else x
            for x in self.events
            if x.key in rows
        ]
        left = History(tuple(event for event in events if event.source != REMOVED))
        used = {name for event in left.events for name in event.label or ()}
        whole = History(
            tuple(events), tuple(x for x in self.known if x.is_declared or x.name in used)
        )
        return whole.recording(
            Event(key, left.row_labels.get(key), REMOVED)
            for key in whole.by_row
            if whole.row_labels.get(key) != left.row_labels.get(key)
        )

    def before_last_round(self) -> tuple["History", int]:
        """Without the last command's labels, or the page's last few; and how many those are.

        A label that was given again, confirmed or undone taught nothing, and does not count.
        """
        events, standing = list[Event](), dict[str, Label | None]()
        for event in self.events:
            if standing.get(event.key) != event.label:
                events.append(event)
                standing[event.key] = event.label
        start, rounds = len(events), set[int]()
        for event in reversed(events):
            rounds.add(event.round)
            is_on_page = {event.source, events[-1].source} <= {PAGE, UNDO}
            if len(rounds) > (ROUND_ON_PAGE if is_on_page else 1):
                break
            start -= 1
        before = History(tuple(events[:start]), self.known)
        return before, sum(label != before.row_labels.get(key) for key, label in standing.items())

    def named(self, name: str) -> Category | None:
        """In any spelling, or by a former name."""
        return by_spelling(self.known).get(spelling(checked_name(name)))

    def declaring(self, name: str, description: str = "") -> "History":
        old = self.named(name) or Category(checked_name(name))
        new = dataclasses.replace(old, description=description or old.description, is_declared=True)
        known = {each.name: each for each in self.known} | {old.name: new}
        return History(self.events, tuple(known.values()))

    def renaming(self, old: Category, name: str, description: str) -> "History":
        """To the name of another category, this joins the two."""
        name, new = checked_name(name), self.named(name) or old
        if new != old:
            self.refuse_former_name(name)
        names = dict.fromkeys([*old.former, old.name, *new.former, new.name])
        if new == old or new not in self.categories:
            new = dataclasses.replace(old, name=name, description=description)
        new = dataclasses.replace(new, former=tuple(each for each in names if each != new.name))
        place = self.named(name) or old
        known = [new if x == place else x for x in self.known if x == place or x != old]
        return History(self.events, tuple(known)).with_todays_names()

    def deleting(self, old: Category) -> "History":
        """One that was ever given stays known, for older sheets and for undo."""
        if count := sum(old.name in label for label in self.row_labels.values()):
            raise CspcError(f"{count} row(s) still have the label “{old.name}”, so it stays.")
        was_given = any(old.name in (event.label or ()) for event in self.events)
        hidden = dataclasses.replace(old, description="", is_declared=False)
        known = (hidden if x == old else x for x in self.known if x != old or was_given)
        return History(self.events, tuple(known))

    def refuse_former_name(self, name: str) -> None:
        if (other := self.named(name)) and spelling(other.name) != spelling(checked_name(name)):
            raise CspcError(f"In older sheets, {name!r} means {other.name!r}. Choose another name.")

    def with_todays_names(self) -> "History":
        today = {label: self.resolved(label) for label in {event.label for event in self.events}}
        return History(tuple(x._replace(label=today[x.label]) for x in self.events), self.known)
