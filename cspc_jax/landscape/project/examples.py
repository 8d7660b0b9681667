"""Categories and known patents, as a command's flags name them."""

import collections
import os
from collections.abc import Sequence
from pathlib import Path

from cspc_jax.errors import CspcError
from cspc_jax.files.objects import entries_from
from cspc_jax.landscape.labels.categories import Label, by_spelling, is_relevant, spelling
from cspc_jax.landscape.labels.columns import USUAL_COLUMNS, LabelColumns
from cspc_jax.landscape.project.history import EXAMPLE, History
from cspc_jax.landscape.project.intake import take_in
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.sheet_merge import FileKind
from cspc_jax.patents.identity import number_of, plain_number, publication_of
from cspc_jax.storage.paths import user_path


def with_categories(project: Project, categories: Sequence[str]) -> Project:
    """Each is "NAME" or "NAME: DESCRIPTION"."""
    history = project.history
    for text in categories:
        history = history.declaring(*_name_and_description(text, history))
    return project.with_history(history)


def _name_and_description(text: str, history: History) -> tuple[str, str]:
    """A known name may hold a colon itself, as a facet's "Product: other" does."""
    known, parts = by_spelling(history.known), text.split(":")
    names = [":".join(parts[:count]) for count in range(len(parts), 0, -1)]
    name = next((x for x in names if spelling(" ".join(x.split())) in known), parts[0])
    return name, text[len(name) + 1 :].strip()


def with_examples(project: Project, examples: Sequence[str], folder: Path) -> Project:
    """Each is a number or a file, after its category and "=" where there are several."""
    given = collections.defaultdict[str, Label](frozenset)
    for text in examples:
        name, _, example = ("", "", text) if os.path.exists(text) else text.rpartition("=")
        known = [each.name for each in project.history.categories] or ["relevant"]
        if not name and len(known) > 1:
            raise CspcError(f"Say which category an example is of: --example '{known[0]}=NUMBER'.")
        history = project.history.declaring(name or known[0])
        project, category = project.with_history(history), history.named(name or known[0])
        assert category
        if user_path(example).is_file():
            labelling = *USUAL_COLUMNS, *project.label_columns.names
            entries = list(entries_from(Path(example), label_columns=labelling))
            project, _, rows, _ = take_in(
                project, entries, IntakeOptions(), folder, LabelColumns([]), FileKind.EXAMPLES
            )
            keys = project.table.patents_of(rows)
        else:
            keys = keys_numbered(project, example)
        for key in keys:
            given[key] |= {category.name}
    old = {key: label for key, label in project.labels.items() if is_relevant(label)}
    new = {key: label | old.get(key, frozenset()) for key, label in given.items()}
    return project.labelling({k: x for k, x in new.items() if x != old.get(k)}, EXAMPLE)


def keys_numbered(project: Project, number: str) -> list[str]:
    """In any spelling, with or without the kind code."""
    wanted, found = plain_number(number), []
    for key, patent in project.patents.items():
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
