"""`Landscape`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.objects import Patents, entries_from, frame_of
from cspc_jax.landscape.active import LIKELY, USEFUL
from cspc_jax.landscape.choosing import next_keys
from cspc_jax.landscape.progress import progress_of
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.intake import LabelOptions, take_in, view_of
from cspc_jax.landscape.project.learner import Choices
from cspc_jax.landscape.report.figures import report_page
from cspc_jax.landscape.sheets import results_of
from cspc_jax.landscape.start import declare_categories
from cspc_jax.outputs import Output
from cspc_jax.storage import user_path


class Landscape:
    """A project's folder, which `cspc landscape` can work on too. `train` creates it."""

    def __init__(self, folder: str | os.PathLike[str]):
        self.folder = user_path(folder)

    def train(
        self,
        patents: Patents,
        *,
        categories: Sequence[str] = (),
        label_columns: Sequence[str] = (),
        empty_means_none: bool = False,
        columns: Mapping[str, str] | None = None,
        method: str | None = None,
        encoder: str | None = None,
        max_tokens: int | None = None,
    ) -> "Landscape":
        """Take in patents and their labels, and learn from all labels once there are some."""
        entries = list(entries_from(patents, columns))
        if not any(entry.patent for entry in entries):
            reason = entries[0].reason if entries else "none was given"
            raise CspcError(f"There is no patent to take in: {reason}.")
        choices = Choices(method, encoder and str(encoder), max_tokens)
        with Project.editing(
            Output(self.folder, remedy="Choose another folder."), choices
        ) as project:
            declare_categories(project, _listed(categories))
            take_in(project, entries, LabelOptions(_listed(label_columns), empty_means_none))
            project.save()
            if project.rows.can_be_learned:
                project.train()
        return self

    def next(self, count: int = 20, *, strategy: str = USEFUL, as_frame: bool = False) -> Any:
        """Rows with empty label columns. Fill them in, and give them to `train`."""
        if strategy not in (USEFUL, LIKELY):
            raise CspcError(f"There is no strategy {strategy!r}. Choose {USEFUL} or {LIKELY}.")
        project = Project.load(self.folder)
        catalogue, labels = project.catalogue, project.history.labels()
        waiting = {key: patent for key, patent in catalogue.patents.items() if key not in labels}
        empty = project.columns.written(None, project.history.categories())
        keys = next_keys(project, waiting, count, strategy)
        rows = [empty | dict(catalogue.entry(key).cells) for key in keys]
        return frame_of(rows) if as_frame else rows

    def predict(
        self,
        patents: Patents = None,
        *,
        columns: Mapping[str, str] | None = None,
        as_frame: bool = False,
    ) -> Any:
        """For each patent, or all the project's: its id, and our columns of a sorted sheet."""
        project = Project.load(self.folder)
        project.needed_sorter()
        view = view_of(project, None if patents is None else list(entries_from(patents, columns)))
        pairs = zip(view.entries, results_of(project, view), strict=True)
        rows = [{"id": e.patent.id if e.patent else e.id} | cells for e, cells in pairs]
        return frame_of(rows, patents) if as_frame else rows

    def status(self) -> dict[str, Any]:
        """As `cspc landscape status --json` prints it."""
        return progress_of(Project.load(self.folder))

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str = "Patent landscape",
        quality: bool = True,
        overwrite: bool = False,
    ) -> None:
        output = Output(user_path(path), (), overwrite, "Choose another path, or overwrite=True.")
        output.check_file()
        project = Project.load(self.folder)
        output.write(report_page(project, view_of(project, None), title, quality))


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
