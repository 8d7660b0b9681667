"""The figures of the HTML report. `report.html` draws them."""

import collections
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.manifold import TSNE

from cspc_jax.evaluation.pages import render_page
from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import Entry
from cspc_jax.landscape import quality
from cspc_jax.landscape.corpus import Labelled, row_key
from cspc_jax.landscape.features import code_levels
from cspc_jax.landscape.label_columns import NONE
from cspc_jax.landscape.metrics import Assignments, figures_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.statistics import distinctive_terms
from cspc_jax.patents.dates import year_of
from cspc_jax.patents.record import summary_of

_MOST_POINTS, _MOST_APPLICANTS, _MOST_DOUBTFUL = 2000, 15, 25
_STOP_WORDS = list(ENGLISH_STOP_WORDS - set("top bottom front back side thin thick fire".split()))


def report_page(project: Project, entries: Sequence[Entry]) -> bytes:
    return render_page("landscape/report.html", _landscape(project, entries) | _quality(project))


def _names(categories: Sequence[str], assigned: Assignments) -> list[list[str]]:
    return [np.compress(row, categories).tolist() or [NONE] for row in assigned]


def _landscape(project: Project, entries: Sequence[Entry]) -> dict[str, Any]:
    """The analyst's own label stands where there is one."""
    readable = [entry for entry in entries if entry.patent]
    patents, categories = [e.patent for e in readable if e.patent], project.rows.categories
    own = dict(zip(map(row_key, project.rows.patents), project.rows.truth, strict=True))
    keys = list(map(row_key, patents))
    said = project.predict(patents)[1]
    assigned = np.array([own.get(key, row) for key, row in zip(keys, said, strict=True)])
    names = _names(categories, assigned)
    years: dict[int, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    applicants: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for entry, patent, each in zip(readable, patents, names, strict=True):
        if year := year_of(patent.date):
            years[year].update(each)
        for applicant in _applicants(entry) if each != [NONE] else []:
            applicants[applicant].update(each)
    sorted_rows = Labelled(patents, assigned, categories, [])
    words = CountVectorizer(
        stop_words=_STOP_WORDS, ngram_range=(1, 2), token_pattern=r"[^\W\d_]{3,}"
    ).build_analyzer()
    counts = collections.Counter(name for each in names for name in each)
    return {
        "categories": [*categories, NONE] if NONE in counts else list(categories),
        "patents": len(patents),
        "skipped": len(entries) - len(patents),
        "labelled": sum(key in own for key in keys),
        "counts": counts,
        "years": {year: years[year] for year in range(min(years), max(years) + 1)} if years else {},
        "undated": sum(not year_of(patent.date) for patent in patents),
        "applicants": dict(
            sorted(applicants.items(), key=lambda a: -a[1].total())[:_MOST_APPLICANTS]
        ),
        "points": _map(project, sorted_rows, names),
        "terms": distinctive_terms(sorted_rows, lambda patent: words(summary_of(patent))),
        "codes": distinctive_terms(
            sorted_rows, lambda p: [c for c in code_levels(p) if c[-1] != "."]
        ),
    }


def _applicants(entry: Entry) -> set[str]:
    text = re.sub(r"\[[A-Z]{2}\]", "", cell_text(entry.fields.get("applicant")).upper())
    return {" ".join(name.split()) for name in re.split(r"[;|\n]", text)} - {""}


def _map(project: Project, rows: Labelled, names: list[list[str]]) -> list[dict[str, Any]]:
    shown = np.sort(np.random.default_rng(0).permutation(len(rows))[:_MOST_POINTS])
    vectors = project.method.resources.summary_vectors([rows.patents[row] for row in shown])
    if len(np.unique(vectors, axis=0)) < 5:
        return []
    places = TSNE(perplexity=min(30, len(shown) / 4), max_iter=500, random_state=0).fit_transform(
        vectors
    )
    places = (places - places.min(0)) / np.ptp(places, axis=0)
    return [
        {"x": float(x), "y": float(y), "patent": rows.patents[row], "names": names[row]}
        for row, (x, y) in zip(shown, places, strict=True)
    ]


def _quality(project: Project) -> dict[str, Any]:
    rows, estimate = project.rows, quality.out_of_fold(project)
    if estimate is None:
        return {}
    given, said = (_names(rows.categories, each) for each in (rows.truth, estimate.said))
    return {
        "method": project.method_name,
        "examples": len(rows),
        "figures": figures_of(estimate.said, rows.truth),
        "quality": quality.per_category(project, estimate),
        "curve": quality.learning_curve(project),
        "doubtful": [
            {"patent": rows.patents[row], "given": given[row], "said": said[row]}
            for row in quality.doubtful_rows(project, estimate)[:_MOST_DOUBTFUL]
        ],
    }
