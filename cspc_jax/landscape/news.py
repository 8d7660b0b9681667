"""What a later export brings to a project."""

import collections
from collections.abc import Mapping
from typing import NamedTuple

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.categories import NONE, Label, text_of
from cspc_jax.landscape.identity import families_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.intake import Intake
from cspc_jax.patents.record import Patent

_MOST_LISTED = 20


class News(NamedTuple):
    notes: dict[str, str]  # On each new or changed patent.
    summary: str


def news_of(project: Project, intake: Intake, before: Mapping[str, Patent]) -> News:
    """`before` are the project's patents as they were."""
    patents, labels, sorter = project.catalogue.patents, project.history.labels(), project.sorter()
    families = list(map(project.catalogue.family, patents))
    groups = dict(zip(patents, families_of([*patents.values()], families), strict=True))
    known_groups = {groups[key] for key in before}
    new = [key for key in intake.news if key not in before]
    changed = [key for key in intake.news if key in before]
    notes = {key: "new, in a known family" if groups[key] in known_groups else "new" for key in new}
    notes |= {key: f"changed: {', '.join(intake.news[key] or [])}" for key in changed}

    def answers(keys: list[str], texts: Mapping[str, Patent]) -> dict[str, Label]:
        waiting = [key for key in keys if key not in labels]
        found = sorter.answers([texts[key] for key in waiting]) if sorter else []
        return dict(zip(waiting, found, strict=False))

    now = answers([*new, *changed], patents) | labels
    for key, old in answers(changed, before).items():
        notes[key] += f"; was {text_of(old)}, is {text_of(now[key])}" if old != now[key] else ""
    in_file = set(filter(None, intake.keys))
    parts = [
        f"{len(new)} patent(s) are new, {sum(groups[key] in known_groups for key in new)} of them "
        f"in known families. {len(changed)} have changed, and {len(in_file) - len(notes)} have "
        f"not. {len(before.keys() - in_file)} of the project's are not in this export, and stay."
    ]
    if counts := collections.Counter(n for key in new if key in now for n in now[key] or [NONE]):
        parts.append(markdown_table(["Category", "New patents"], counts.most_common()))
    lines = [f"{patents[key].id} {notes[key]}" for key in changed[:_MOST_LISTED]]
    if len(changed) > _MOST_LISTED:
        lines.append(f"...and {len(changed) - _MOST_LISTED} more. --out writes them all.")
    return News(notes, "\n\n".join(filter(None, [*parts, "\n".join(lines)])))
