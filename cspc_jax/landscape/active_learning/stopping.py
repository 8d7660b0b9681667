"""How far a project has come, and the signs that it is time to stop."""

import collections
import dataclasses
from typing import Any

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.active_learning.audit import audit_metrics
from cspc_jax.landscape.active_learning.guesses import guesses_for
from cspc_jax.landscape.estimators.model import Model
from cspc_jax.landscape.labels.categories import IS_UNSURE, NONE, UNSURE, label_counts
from cspc_jax.landscape.project.learner import Learner
from cspc_jax.landscape.project.project import Project


def progress_of(project: Project, learner: Learner) -> dict[str, Any]:
    labels, model = project.labels, learner.model(project)
    waiting = list(project.unlabelled.values())
    guesses = guesses_for(model, waiting) if model else []
    yours, models = label_counts(labels.values()), label_counts(guesses)
    answers = [guess - IS_UNSURE for guess in guesses]
    history, count = project.history.before_last_round()
    before = dataclasses.replace(project, history=history)
    last_round = None
    if count and answers and before.labelled.can_be_learned and not learner.settings.fine_tune:
        earlier = Model.fit(learner.estimator, before.labelled).answers(waiting)
        last_round = {
            "labels": count,
            "changed": sum(old != new for old, new in zip(earlier, answers, strict=True)),
        }
    arrived = collections.Counter(row.arrival for row in project.table.rows.values())
    names = [*(each.name for each in project.history.categories), NONE, UNSURE]
    return {
        "patents": len(project.patents),
        "labelled": len(labels),
        "counts": [{"name": n, "labelled": yours[n], "predicted": models[n]} for n in names],
        "last_round": last_round,
        "audit": audit_metrics(project),
        "arrivals": [
            {"number": int(id), "name": str(arrival), "rows": arrived[id]}
            for id, arrival in project.arrivals.items()
        ],
    }


def progress_text(progress: dict[str, Any]) -> str:
    unlabelled, audit = progress["patents"] - progress["labelled"], progress["audit"]
    counts = [list(row.values()) for row in progress["counts"]]
    parts = [
        f"{progress['labelled']} of {progress['patents']} patents are labelled.",
        markdown_table(["Category", "By you", "By the model"], counts),
    ]
    if any(row["predicted"] for row in progress["counts"] if row["name"] == UNSURE):
        parts.append(
            "In sheets and in the report, a patent that the model is unsure of has no category."
        )
    if len(arrivals := progress["arrivals"]) > 1:
        parts.append(markdown_table(["Arrival", "File", "Rows"], [[*x.values()] for x in arrivals]))
    if last := progress["last_round"]:
        parts.append(
            f"The last {last['labels']} label(s) changed {last['changed']} of the model's "
            f"{unlabelled} answers."
        )
    if not audit:
        return "\n\n".join([*parts, "For precision and recall, draw a sample: `audit`."])
    parts.append(
        f"Audit: {audit['read']} of {audit['drawn']} random patents are read. The metrics are for "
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
