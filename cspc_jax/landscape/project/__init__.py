"""A landscape project: patents, labels with their history, and a model. See docs/formats.md."""

from cspc_jax.landscape.project.folder import Project

__all__ = ["Project"]
