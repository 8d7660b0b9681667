"""The next rows of a project to label."""

from collections.abc import Mapping

from cspc_jax.landscape.active import LIKELY, choose, sought_vectors
from cspc_jax.landscape.progress import audit_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.sorter import Sorter
from cspc_jax.patents.record import Patent


def next_keys(
    project: Project, waiting: Mapping[str, Patent], count: int, strategy: str
) -> list[str]:
    """An audit's rows are left to it: picked out for their doubt, they would bias it."""
    reserved = set(audit.sample) if (audit := audit_of(project)) else set()
    keys = [key for key in waiting if key not in reserved] or list(waiting)
    if not keys:
        return []
    patents = [waiting[key] for key in keys]
    rows = project.rows
    finds = strategy == LIKELY and rows.truth.any()
    sorter = Sorter.train(project.learner.finder, rows) if finds else project.sorter()
    resources = project.learner.method.resources
    vectors = resources.summary_vectors(patents)
    scores = sorter.predict(patents)[0] if sorter else None
    sought = sought_vectors(resources, project.history.categories(), rows, vectors)
    return [keys[row] for row in choose(vectors, scores, sought, count, strategy)]
