"""Labelling one patent at a time. A label is saved at once, and the model follows in a thread."""

import collections
import concurrent.futures
import logging
import re
import threading
from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple, TypeVar

import numpy as np

from cspc_jax.errors import CspcError, first_line
from cspc_jax.landscape import progress, quality
from cspc_jax.landscape.active import LIKELY, USEFUL
from cspc_jax.landscape.categories import IS_UNSURE, NONE, Category, Label
from cspc_jax.landscape.choosing import next_keys
from cspc_jax.landscape.corpus import labels_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.history import PAGE, Event
from cspc_jax.landscape.start import topics_of
from cspc_jax.landscape.statistics import distinctive_terms, words_of
from cspc_jax.patents.record import Patent, full_text_of

AUDIT: Final = "audit"
Result = TypeVar("Result")

_QUEUED = 20
_MOST_ROWS_FOR_TERMS, _TERMS = 1000, 20

_log = logging.getLogger(__name__)


class Advice(NamedTuple):
    """What the model makes of the labels that it last saw."""

    queues: dict[str, list[str]]  # By strategy.
    answers: dict[str, Label]
    terms: list[str]


class Desk:
    def __init__(self, project: Project):
        self.project, self.topics = project, topics_of(project)
        self.lock = threading.RLock()
        self._learner = concurrent.futures.ThreadPoolExecutor(1)
        self._is_due, self._offered = False, set[str]()
        self.advice = self._advise(project.frozen())

    def close(self) -> None:
        self._learner.shutdown(cancel_futures=True)

    def label(self, key: str, names: Sequence[str]) -> None:
        with self.lock:
            history, label = self.project.history, self.project.history.resolved(names)
            known = {each.name for each in history.known}
            if key not in self.project.catalogue.patents or not (
                label == IS_UNSURE or known.issuperset(label or ())
            ):
                raise CspcError("That patent or category is not in the project. Reload the page.")
            history.record([Event(key, label, PAGE)])
            self._changed()

    def undo(self) -> str:
        with self.lock:
            if not (key := self.project.history.undo()):
                raise CspcError("There is no label of this page to take back.")
            self._changed()
            return key

    def name_category(self, old_name: str, name: str, description: str) -> None:
        with self.lock:
            if old_name:
                self.project.history.rename(old_name, name, description)
            elif fault := self.project.history.taken(name):
                raise CspcError(fault)
            else:
                self.project.history.declare(name, description)
            self.project.house_categories()
            self.project.save()
            self._changed()

    def next_key(self, strategy: str) -> str | None:
        """Whoever is quicker than the model gets random patents: keys are hashes."""
        with self.lock:
            labels, audit = self.project.history.labels(), progress.audit_of(self.project)
            if strategy == AUDIT:
                return next(iter(audit.waiting(labels)), None) if audit else None
            queued = (key for key in self.advice.queues[strategy] if key not in labels)
            return next(queued, None) or min(
                self.project.catalogue.patents.keys() - labels, default=None
            )

    def search(self, query: str, given: str, answer: str, only_new: bool) -> list[str]:
        """`given` is a category, none, unsure, or "-" for no label. Empty filters pass all."""
        with self.lock:
            catalogue, labels = self.project.catalogue, self.project.history.labels()
        answers, words = self.advice.answers, query.casefold().split()
        keys = catalogue.newest() if only_new else catalogue.patents

        def has_words(key: str, patent: Patent) -> bool:
            number, applicant = (
                re.sub(r"\W", "", patent.id),
                catalogue.entry(key).fields.get("applicant", ""),
            )
            codes = (
                code.replace(" ", gap) for code in patent.ipc + patent.cpc for gap in ("", " ")
            )
            text = " ".join([patent.id, number, applicant, *codes, full_text_of(patent)]).casefold()
            return all(word in text for word in words)

        return [
            key
            for key, patent in catalogue.patents.items()
            if key in keys
            and _passes(labels.get(key), given)
            and _passes(answers.get(key), answer)
            and (not words or has_words(key, patent))
        ]

    def categories(self) -> list[Category]:
        """One that loses its last patent stays, so that no key changes its meaning."""
        self._offered |= {each.name for each in self.project.history.categories()}
        return [each for each in self.project.history.known if each.name in self._offered]

    def counts(self) -> collections.Counter[str]:
        labels = self.project.history.labels().values()
        return collections.Counter(name for label in labels for name in label or [NONE])

    def doubtful(self) -> dict[str, Label]:
        """Labels that look wrong, with what a model that had not seen them says."""
        return self._in_turn(_doubtful)

    def progress(self) -> dict[str, Any]:
        return self._in_turn(progress.progress_of)

    def start_audit(self, count: int) -> None:
        audit = self._in_turn(lambda project: progress.draw_audit(project, count))
        with self.lock:
            progress.keep_audit(self.project, audit)
            self._changed()

    def _changed(self) -> None:
        self.project.store.commit()
        if not self._is_due:
            self._is_due = True
            self._learner.submit(self._learn)

    def _in_turn(self, work: Callable[[Project], Result]) -> Result:
        """Methods keep caches, so one thread does all their work."""
        with self.lock:
            project = self.project.frozen()
        return self._learner.submit(work, project).result()

    def _learn(self) -> None:
        with self.lock:
            self._is_due, project = False, self.project.frozen()
        try:
            self.advice = self._advise(project)
        except Exception as error:  # Labelling goes on without fresh advice.
            _log.warning("Warning: the model failed to learn (%s).", first_line(error))

    def _advise(self, project: Project) -> Advice:
        labels, sorter = project.history.labels(), project.sorter()
        waiting = {key: x for key, x in project.catalogue.patents.items() if key not in labels}
        queues = {each: next_keys(project, waiting, _QUEUED, each) for each in (USEFUL, LIKELY)}
        answers = (
            dict(zip(waiting, sorter.answers([*waiting.values()]), strict=True)) if sorter else {}
        )
        return Advice(queues, answers, self._terms(project))

    def _terms(self, project: Project) -> list[str]:
        """The categories' words, and those that tell their patents apart; or else the topics'."""
        rows, categories = project.rows, project.history.categories()
        rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:_MOST_ROWS_FOR_TERMS])
        texts = (
            Patent(title=each.name.replace("_", " "), abstract=each.description)
            for each in categories
        )
        learned = [t for each in distinctive_terms(rows, words_of, _TERMS).values() for t in each]
        general = [term for topic in self.topics for term in topic.terms]
        return [*(term for text in texts for term in words_of(text)), *(learned or general)]


def _passes(label: Label | None, wanted: str) -> bool:
    return not wanted or wanted in (["-"] if label is None else label or [NONE])


def _doubtful(project: Project) -> dict[str, Label]:
    sorter = project.sorter()
    if not sorter or not (estimate := quality.out_of_fold(sorter)):
        return {}
    keys = {patent: key for key, patent in project.catalogue.patents.items()}
    said = labels_of(estimate.said, sorter.rows.categories)
    rows = quality.doubtful_rows(sorter, estimate)
    return {
        keys[sorter.rows.patents[row]]: said[row]
        for row in rows
        if sorter.rows.patents[row] in keys
    }
