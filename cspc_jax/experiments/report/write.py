"""The report: tables.md, a PNG for each figure, and report.html, which holds them all."""

import base64
import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from cspc_jax.classifier.storage.loading import load_model
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.experiments.report import plots
from cspc_jax.experiments.report.corpus import Corpus
from cspc_jax.experiments.report.runs import Run, Table, find_tables
from cspc_jax.experiments.report.tables import (
    Grid,
    cutoffs_grid,
    figures_grid,
    intervals_grid,
    wipo_grid,
)
from cspc_jax.labels.target import Target
from cspc_jax.models.network import own_file
from cspc_jax.rendering.pages import render_page
from cspc_jax.storage.outputs import Output
from cspc_jax.training.workdir import LABEL_VECTORS

_FEWEST_LABELS_TO_MAP = 5


@dataclasses.dataclass(frozen=True)
class Section:
    title: str
    note: str
    grids: Sequence[Grid] = ()
    figure: Figure | None = None


def write_report(
    paths: Sequence[Path], out: Output, split: str, level: str | None, case_id: str | None
) -> None:
    out.check_folder(names=("tables.md", "report.html"), whole=False)
    tables = find_tables(paths, split, level)
    markdown, shown, files = [], [], {}
    for section in _sections(tables, split, case_id):
        image = b""
        markdown += [f"## {section.title}", section.note]
        markdown += [markdown_table(*grid) for grid in section.grids]
        if section.figure:
            name = re.sub(r"\W+", "-", section.title.lower()).strip("-")
            image = files[f"{name}.png"] = plots.as_png(section.figure)
            markdown.append(f"![]({name}.png)")
        shown.append((section, base64.b64encode(image).decode()))
    files["tables.md"] = ("\n\n".join(["# Evaluation", *markdown]) + "\n").encode()
    files["report.html"] = render_page("experiments/report/report.html", {"sections": shown})
    earlier = out.path / "tables.md"
    drawn = (
        re.findall(r"!\[\]\(([\w-]+\.png)\)", earlier.read_text("utf-8", "replace"))
        if earlier.exists()
        else []
    )
    out.write_files(files, outdated=set(drawn) - files.keys())


def _sections(tables: Sequence[Table], split: str, case_id: str | None) -> Iterator[Section]:
    # Single-model figures show the first reference that has a model, as CSPC-LA has.
    named = [(t.reference, t.rows[t.reference][0]) for t in tables]
    named += [pair for table in tables for pair in _first_seeds(table).items()]
    name, main = next((pair for pair in named if _has_model(pair[1])), named[0])
    corpus = None
    try:
        corpus = Corpus.of(main, case_id)
    except CspcError as error:
        yield Section("Table 1: the data", f"Left out, since it needs the patent files. {error}")
    else:
        note = "Means per patent, without canceled claims."
        yield Section(
            "Table 1: the data", note, [corpus.statistics], plots.label_counts(corpus.label_counts)
        )
    for table in tables:
        trained = {name: run for name, run in _first_seeds(table).items() if run.curve("loss")[0]}
        curves = plots.training_curves(trained) if trained else None
        grids = [grid(table) for grid in (figures_grid, intervals_grid, cutoffs_grid, wipo_grid)]
        yield Section(table.title, _about(table, split), grids, curves)
    count = min(plots.RAREST, len(set().union(*named[0][1].truths)))
    note = f"Scores of the {count} rarest labels of the {split} split. ▲ is the mean."
    yield Section("The rarest labels", note, figure=plots.rare_labels(_first_seeds(tables[0])))
    note = f"{name}: a patent's primary code → the best label, where that is none of its own."
    if not (confusions := plots.confusions(main)):
        note = f"None: the best label of {name} is right for all {len(main.truths)} patents."
    yield Section("Commonest confusions", note, figure=confusions)
    if _has_model(main):
        model = load_model(main.folder / "model")
        if len(model.scheme.subclasses) >= _FEWEST_LABELS_TO_MAP:
            note = f"t-SNE of the subclasses' vectors in {name}, before and after training."
            yield Section(
                "Label vectors", note, figure=plots.label_map(main.folder / LABEL_VECTORS)
            )
        if corpus and corpus.case:
            note = "Each claim's similarity, and below it the claims that it cites."
            yield Section(
                "Claim selection",
                note,
                figure=plots.claim_selection(corpus.case, model.preprocessor),
            )
        elif case_id:
            raise CspcError(f"The source has no patent {case_id} with claims. Check --patent.")


def _first_seeds(table: Table) -> dict[str, Run]:
    return {name: runs[0] for name, runs in table.rows.items() if runs}


def _has_model(run: Run) -> bool:
    """One with code of its own is left out, since a report runs none."""
    has_own_code = own_file(run.settings.model.head)
    return (
        not has_own_code
        and (run.folder / "model").is_dir()
        and (run.folder / LABEL_VECTORS).exists()
    )


def _about(table: Table, split: str) -> str:
    run = table.rows[table.reference][0]
    encoder, target = run.settings.encoder, Target(run.settings.data.schemes[0], run.level)
    about = (
        f"Percent, of the {target.scheme.upper()} {target.noun}, on {len(run.truths)} {split} "
        "patents; ± is the standard deviation over seeds. "
        f"{table.reference} has {Path(encoder.name).name}, "
        f"{'frozen' if encoder.frozen else 'fine-tuned'}. Intervals are by a bootstrap over "
        "patents, paired for differences."
    )
    if table.published:
        about += " The paper's figures are published ones, of the subclass, from other data."
    return about
