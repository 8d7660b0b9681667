"""A start without labels: categories by name, known patents as examples, and the file's topics."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cspc_jax.errors import CspcError
from cspc_jax.landscape.active import cluster_distances
from cspc_jax.landscape.categories import Label, is_relevant
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.identity import publication_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.history import Event
from cspc_jax.landscape.statistics import distinctive_terms, words_of
from cspc_jax.patents.twins import letters, number_of

_MOST_TOPICS, _MOST_CLUSTERED = 12, 5000


class Topic(NamedTuple):
    share: float  # Of the patents.
    terms: list[str]
    typical: str  # A title.


def topics_of(project: Project) -> list[Topic]:
    """Clusters of a random sample, the largest first."""
    catalogue = project.catalogue.patents
    patents = [catalogue[key] for key in sorted(catalogue)[:_MOST_CLUSTERED]]
    count = min(_MOST_TOPICS, max(1, round((len(patents) / 2) ** 0.5)))
    distances = cluster_distances(project.learner.method.resources.summary_vectors(patents), count)
    members = distances.argmin(1)[:, None] == np.arange(count)
    terms = distinctive_terms(
        Labelled(patents, members, list(map(str, range(count))), []), words_of
    )
    topics = [
        Topic(float(share), list(words), patents[row].title or patents[row].abstract[:100])
        for share, words, row in zip(
            members.mean(0), terms.values(), distances.argmin(0), strict=True
        )
        if share
    ]
    return sorted(topics, reverse=True)


def declare_categories(project: Project, categories: Sequence[str]) -> None:
    """Each is "NAME" or "NAME: DESCRIPTION"."""
    for name, _, description in (text.partition(":") for text in categories):
        project.history.declare(name, description.strip())
    project.house_categories()


def label_examples(project: Project, examples: Sequence[tuple[str, Sequence[str]]]) -> None:
    """Each is a category's name, which may be empty, and the keys of its patents."""
    history, given = project.history, collections.defaultdict[str, Label](frozenset)
    for name, keys in examples:
        known = [each.name for each in history.categories()] or ["relevant"]
        if not name and len(known) > 1:
            raise CspcError(f"Say which category an example is of: --example '{known[0]}=NUMBER'.")
        name = history.declare(name or known[0])
        for key in keys:
            given[key] |= {name}
    old = {key: label for key, label in history.labels().items() if is_relevant(label)}
    history.record(
        Event(key, label | old.get(key, frozenset()), "--example")
        for key, label in given.items()
        if not label <= old.get(key, frozenset())
    )
    project.house_categories()


def keys_numbered(project: Project, number: str) -> list[str]:
    """In any spelling, with or without the kind code."""
    wanted, found = letters(number).lstrip("0"), []
    for key, patent in project.catalogue.patents.items():
        own = number_of(patent)
        kind = (publication := publication_of(patent)) and publication["kind"]
        if wanted and wanted in (own, own.removesuffix(kind or "")):
            found.append(key)
    if not found:
        raise CspcError(
            f"{number} is neither a file nor the number of one of the project's patents. Give a "
            "number as the export has it, or a file with the patent's text."
        )
    return found
