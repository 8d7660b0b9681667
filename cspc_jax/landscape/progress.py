"""How far a project has come, and the signs that it is time to stop."""

import collections
import dataclasses
import math
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.audit import Audit, Interval
from cspc_jax.landscape.categories import IS_UNSURE, NONE, UNSURE
from cspc_jax.landscape.corpus import labels_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.sorter import Sorter

AUDIT_SIZE = 120


def audit_of(project: Project) -> Audit | None:
    stored = project.store["project"].get("audit")
    return Audit(**stored) if stored else None


def draw_audit(project: Project, count: int) -> Audit:
    """The same labels give the same sample, so a lost sheet can be written again."""
    labels, sorter = project.history.labels(), project.needed_sorter()
    waiting = {key: x for key, x in project.catalogue.patents.items() if key not in labels}
    if not waiting or count < 1:
        raise CspcError("There is no row to audit: all are labelled, or --count is under 1.")
    scores, assigned = sorter.predict(list(waiting.values()))
    answers = labels_of(assigned, sorter.rows.categories)
    return Audit.draw(list(waiting), answers, scores.max(1), count, len(project.history.events))


def keep_audit(project: Project, audit: Audit) -> None:
    project.store.put("project", "audit", dataclasses.asdict(audit))


def audit_figures(project: Project) -> dict[str, Any] | None:
    if not (audit := audit_of(project)):
        return None
    history, labels = project.history, project.history.labels()
    answers = [history.resolved(names) or frozenset() for names in audit.answers]
    findings = audit.findings(labels, answers, [each.name for each in history.categories()])
    return {
        "patents": len(audit.keys),
        "drawn": len(audit.sample),
        "read": sum(labels.get(key, IS_UNSURE) != IS_UNSURE for key in audit.sample),
        "findings": [
            {"name": name} | {figure: x and _rounded(x) for figure, x in finding._asdict().items()}
            for name, finding in findings.items()
        ],
    }


def _rounded(interval: Interval) -> dict[str, int]:
    value, low, high = interval
    return {"value": round(value), "low": math.floor(low), "high": math.ceil(high)}


def progress_of(project: Project) -> dict[str, Any]:
    labels, sorter = project.history.labels(), project.sorter()
    waiting = [x for key, x in project.catalogue.patents.items() if key not in labels]
    answers = sorter.answers(waiting) if sorter else []
    yours, models = (
        collections.Counter(name for label in each for name in label or [NONE])
        for each in (labels.values(), answers)
    )
    start, last_round = project.history.last_round(), None
    before = project.rows_of(project.history.labels(start))
    if answers and before.can_be_learned and not project.learner.settings.fine_tune:
        earlier = Sorter.train(project.learner.method, before).answers(waiting)
        last_round = {
            "labels": len(project.history.events) - start,
            "changed": sum(old != new for old, new in zip(earlier, answers, strict=True)),
        }
    names = [*(each.name for each in project.history.categories()), NONE, UNSURE]
    return {
        "patents": len(project.catalogue.patents),
        "labelled": len(labels),
        "counts": [{"name": n, "labelled": yours[n], "predicted": models[n]} for n in names],
        "last_round": last_round,
        "audit": audit_figures(project),
    }


def progress_text(progress: dict[str, Any]) -> str:
    unlabelled, audit = progress["patents"] - progress["labelled"], progress["audit"]
    counts = [list(row.values()) for row in progress["counts"]]
    parts = [
        f"{progress['labelled']} of {progress['patents']} patents are labelled.",
        markdown_table(["Category", "By you", "By the model"], counts),
    ]
    if last := progress["last_round"]:
        parts.append(
            f"The last {last['labels']} label(s) changed {last['changed']} of the model's "
            f"{unlabelled} answers."
        )
    if not audit:
        return "\n\n".join([*parts, "For precision and recall, draw a sample: `audit`."])
    parts.append(
        f"Audit: {audit['read']} of {audit['drawn']} random patents are read. The figures are for "
        f"the model's answers on the {audit['patents']} that had no label when it was drawn."
    )
    rows = [
        [row["name"], *map(_interval_text, (row["precision"], row["recall"], row["missed"]))]
        for row in audit["findings"]
    ]
    header = ["With 95% intervals", "Precision, %", "Recall, %", "Still missed"]
    return "\n\n".join([*parts, markdown_table(header, rows)] if rows else parts)


def _interval_text(interval: dict[str, int] | None) -> str:
    return "{value} ({low} to {high})".format(**interval) if interval else "–"
