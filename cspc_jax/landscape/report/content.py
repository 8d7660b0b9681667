"""A project's patents as the report takes them, and what it says of the labels' quality."""

import collections
import logging
import os
import urllib.parse
from collections.abc import Mapping, Sequence
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text
from cspc_jax.files.entries import NO_TEXT
from cspc_jax.landscape.active_learning.audit import audit_metrics
from cspc_jax.landscape.active_learning.guesses import doubts_of
from cspc_jax.landscape.estimators.metrics import metrics_of
from cspc_jax.landscape.estimators.model import Model
from cspc_jax.landscape.evaluation import quality
from cspc_jax.landscape.labels.categories import IS_UNSURE
from cspc_jax.landscape.labels.labelled import labels_of
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.rows import ProjectRow
from cspc_jax.landscape.project.view import View
from cspc_jax.rendering.pages import render_page
from cspc_jax.rendering.report.citations import citation_of
from cspc_jax.rendering.report.listing import CategorizedPatent
from cspc_jax.rendering.report.report import Report, SurplusRows, Wording
from cspc_jax.rendering.report.writing import ReportFiles

_WORDING = Wording(
    category="Category",
    categories="Categories",
    counted="Relevant patents",
    uncounted="Irrelevant patents",
    none="irrelevant",
    given="the analyst's label",
)

_log = logging.getLogger(__name__)


def write_report(
    files: ReportFiles,
    project: Project,
    view: View,
    model: Model,
    columns: Mapping[str, str],
    title: str,
    method: str | None,
) -> None:
    """The `model` is the `project`'s. Without the `method`'s name, it says nothing of quality."""
    keys = view.project.table.patents_of(view.keys)
    if not keys:
        raise CspcError("There is no patent to report on. Give a file that has some.")
    held_out = quality.out_of_fold(model) if method or files.doubts else None
    if files.doubts and not held_out:
        raise CspcError(
            "--doubts needs a cross-validation, which too few labels and --fine-tune rule out."
        )
    report = Report(
        _WORDING,
        _categorized(view.project, keys, model),
        _rows(view, len(keys)),
        columns,
        files.corrections,
        model.rows.categories,
    )
    content = {"heading": title} | (
        _quality(view.project, model, method, held_out) if method else {}
    )
    vectors_of = model.estimator.resources.summary_vectors
    files.write(report, vectors_of, "landscape/report/report.html", content)
    doubts = _doubts(project, keys, model, held_out) if held_out else []
    if files.doubts:
        path = os.path.relpath(files.page.path, files.doubts.path.parent)
        content = {"heading": title, "doubts": doubts, "report": urllib.parse.quote(path)}
        files.doubts.write(render_page("landscape/report/doubts.html", content))
        _log.info("Wrote %s, with %d label(s) that look wrong.", files.doubts.path, len(doubts))
    elif doubts:
        _log.info("%d label(s) look wrong. --doubts FILE.html lists them for you.", len(doubts))


def _categorized(project: Project, keys: Sequence[str], model: Model) -> list[CategorizedPatent]:
    """The analyst's own label stands where there is one."""
    categories, newest = model.rows.categories, project.newest()
    scores, assigned = model.predict([project.patents[key] for key in keys])
    rows = []
    for key, answer, each in zip(keys, labels_of(assigned, categories), scores, strict=True):
        row, label = project.table.rows[key], project.labels.get(key, IS_UNSURE)
        score = dict(zip(categories, each, strict=True))
        names = sorted(answer if label == IS_UNSURE else label, key=lambda n: -score.get(n, 1))
        facts = row.fact("applicant"), row.fact("family")
        rows.append(
            CategorizedPatent(
                row.outline, _cells(row), *facts, names, label == IS_UNSURE, is_new=key in newest
            )
        )
    return rows


def _cells(row: ProjectRow) -> dict[str, str]:
    return {name: cell_text(cell) for (name, count), cell in row.cells.items() if count == 1}


def _rows(view: View, patents: int) -> SurplusRows:
    table = view.project.table
    unread = collections.Counter(
        (entry.reason.kind if entry.reason else key and table.rows[key].reason) or NO_TEXT.kind
        for key, entry in zip(view.keys, view.entries, strict=True)
        if key not in table.patent_key
    )
    return SurplusRows(len(view.keys) - unread.total() - patents, unread)


def _quality(
    project: Project, model: Model, method: str, held_out: quality.OutOfFold | None
) -> dict[str, Any]:
    audit = {"audit": audit_metrics(project)}
    if not held_out:
        return audit
    return audit | {
        "method": method,
        "examples": len(model.rows),
        "is_binary": len(model.rows.categories) == 1,
        "metrics": metrics_of(held_out.predicted, model.rows.truth),
        "quality": quality.per_category(model, held_out),
        "curve": quality.learning_curve(model, held_out),
    }


def _doubts(
    project: Project, listed: Sequence[str], model: Model, held_out: quality.OutOfFold
) -> list[dict[str, Any]]:
    """Each with its place in the report's list, if it is there."""
    places = {key: place for place, key in enumerate(listed)}
    return [
        {
            "patent": project.patents[key],
            "citation": citation_of(project.patents[key], _cells(project.table.rows[key])),
            "place": places.get(key),
            "given": sorted(project.labels[key]),
            "guess": sorted(guess),
        }
        for key, guess in doubts_of(project, model, held_out).items()
        if key not in project.confirmed
    ]
