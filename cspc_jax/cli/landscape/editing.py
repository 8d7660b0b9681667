"""Commands that change a project, one at a time."""

import argparse
import contextlib
import gc
import os
import sys
import webbrowser
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cspc_jax.cli.landscape import flags
from cspc_jax.cli.read import add_input_flags, add_output_flags, output_of
from cspc_jax.errors import CspcError
from cspc_jax.storage import user_path

if TYPE_CHECKING:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.project.intake import Intake

_LOOPBACK = "127.0.0.1"


def add_commands(verbs: argparse._SubParsersAction) -> None:
    label = flags.add_verb(verbs, "label", _label, "label patents in your browser")
    start = flags.add_verb(verbs, "start", _start, "begin without labels, to work in sheets")
    train = flags.add_verb(verbs, "train", _train, "take in the labelled rows, and learn from all")
    audit = flags.add_verb(verbs, "audit", _audit, "write a random sample, to measure the model")
    add = flags.add_verb(verbs, "add", _add, "add a later export, and say what is new")
    for parser in (label, start, train, add):
        add_input_flags(parser, required=parser in (start, add))
        flags.add_label_flags(parser)
        parser.set_defaults(example=[], replace_labels=False)
    for parser in (label, start, train):
        add_output_flags(parser, "the project's folder")
        flags.add_resource_flags(parser)
        parser.add_argument("--method", help=flags.METHODS)
        parser.add_argument(
            "--example",
            action="append",
            default=[],
            metavar="[CATEGORY=]PATENT",
            help="the number of a relevant patent, or a file of some; repeatable",
        )
    for parser in (audit, add):
        flags.add_project_flag(parser)
        add_output_flags(parser, flags.SHEET, required=parser is audit)
    label.add_argument("--port", type=int, default=8001, help="default: 8001; 0 takes a free one")
    train.add_argument(
        "--replace-labels", action="store_true", help="keep only these files' labels"
    )
    audit.add_argument("--count", type=int, default=120)


@contextlib.contextmanager
def _project_at_out(arguments: argparse.Namespace) -> Iterator["Project"]:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.project.learner import Choices

    names = "method", "encoder", "max_tokens", "fine_tune", "code_titles"
    choices = Choices(**{name: getattr(arguments, name) for name in names})
    with Project.editing(output_of(arguments), choices) as project:
        if project.is_new and not arguments.files:
            raise CspcError(f"{arguments.out} is no project yet. Give a file of patents too.")
        yield project


@contextlib.contextmanager
def _project_at_model(arguments: argparse.Namespace) -> Iterator["Project"]:
    from cspc_jax.landscape.project import Project
    from cspc_jax.outputs import Output

    with Project.editing(Output(arguments.model, overwrite=True), must_exist=True) as project:
        yield project


def _take_in(
    project: "Project", arguments: argparse.Namespace, needs_labels: bool = False
) -> "Intake":
    from cspc_jax.landscape import start
    from cspc_jax.landscape.label_columns import LabelColumns
    from cspc_jax.landscape.project.intake import LabelOptions, take_in

    entries = flags.entries_of(arguments)
    if needs_labels and project.is_new:
        LabelColumns.find(entries, arguments.label_column)
    start.declare_categories(project, arguments.category)
    options = LabelOptions(
        arguments.label_column, arguments.empty_means_none, arguments.replace_labels
    )
    intake = take_in(project, entries, options)
    examples = []
    for text in arguments.example:
        name, _, patent = ("", "", text) if os.path.exists(text) else text.rpartition("=")
        if user_path(patent).is_file():
            own = flags.entries_of(argparse.Namespace(files=[patent], column=[]))
            keys = project.catalogue.keys_of(own)
            project.catalogue.add(own, keys, is_export=False)
        else:
            keys = start.keys_numbered(project, patent)
        examples.append((name, list(filter(None, keys))))
    start.label_examples(project, examples)
    return intake


def _embed_all(project: "Project") -> None:
    project.learner.method.resources.summary_vectors(list(project.catalogue.patents.values()))
    project.learner.save_vectors()


def _label(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.desk import Desk
    from cspc_jax.web.base import listen, serve
    from cspc_jax.web.labelling import create_app

    with _project_at_out(arguments) as project, listen(_LOOPBACK, arguments.port) as listener:
        _take_in(project, arguments)
        project.save()
        _embed_all(project)
        with contextlib.closing(Desk(project)) as desk:
            address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
            print(f"Ready on {address}", file=sys.stderr)
            print("Each label is saved at once. Ctrl+C ends it.", file=sys.stderr, flush=True)
            # Without a screen, the module would start a text browser and wait for it.
            if sys.stderr.isatty() and (sys.platform != "linux" or os.environ.get("DISPLAY")):
                webbrowser.open(address)
            # A key's request must not wait for the learner's thread, nor for a search for garbage.
            sys.setswitchinterval(0.001)
            gc.freeze()
            serve(create_app(desk), listener)


def _start(arguments: argparse.Namespace) -> None:
    from cspc_jax.evaluation.tables import markdown_table
    from cspc_jax.landscape.start import topics_of

    with _project_at_out(arguments) as project:
        _take_in(project, arguments)
        project.save()
        _embed_all(project)
        rows = [[f"{x.share:.0%}", ", ".join(x.terms), x.typical[:80]] for x in topics_of(project)]
    flags.show(
        f"{len(project.catalogue.patents)} patents, {len(project.history.labels())} labelled.\n\n"
        + markdown_table(["Share", "Key terms", "A typical patent"], rows)
        + f"\n\nFor the first rows: cspc landscape next --model {arguments.out} --out todo.xlsx"
    )


def _train(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.quality import training_summary

    with _project_at_out(arguments) as project:
        _take_in(project, arguments, needs_labels=True)
        rows = project.rows
        if project.is_new or rows.can_be_learned:
            rows.check()
        project.save()
        sorter = project.train() if rows.can_be_learned else None
    if sorter:
        flags.show(f"{training_summary(sorter)}\n\nProject: {arguments.out}")
    else:
        print(f"Kept {len(rows)} label(s). They don't differ yet, so go on with `next`.")


def _audit(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.progress import audit_figures, draw_audit, keep_audit
    from cspc_jax.landscape.project.intake import view_of
    from cspc_jax.landscape.sheets import write_blind

    output = flags.checked_sheet(arguments)
    with _project_at_model(arguments) as project:
        if (last := audit_figures(project)) and last["read"] and not arguments.overwrite:
            raise CspcError(
                "A new audit replaces the last one's figures. Give --overwrite for that."
            )
        audit = draw_audit(project, arguments.count)
        keep_audit(project, audit)
        project.save()
        write_blind(project, view_of(project, None).take(audit.sample), output)
    print("Label them all, give the sheet to `train`, and then run `status`.", file=sys.stderr)


def _add(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.news import news_of
    from cspc_jax.landscape.project.intake import view_of
    from cspc_jax.landscape.sheets import write_master

    output = flags.checked_sheet(arguments) if arguments.out else None
    with _project_at_model(arguments) as project:
        before = dict(project.catalogue.patents)
        news = news_of(project, _take_in(project, arguments), before)
        if output and news.notes:  # First, since the same export is no news a second time.
            write_master(project, view_of(project, None).take([*news.notes]), output, news.notes)
        project.save()
        project.learner.save_vectors()
    flags.show(news.summary)
