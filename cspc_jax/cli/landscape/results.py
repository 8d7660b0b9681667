"""Commands that read a project, and may run beside any other."""

import argparse
import sys
from typing import TYPE_CHECKING

from cspc_jax.cli.landscape import flags
from cspc_jax.cli.read import add_input_flags, add_output_flags, output_of, print_json
from cspc_jax.errors import CspcError

if TYPE_CHECKING:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.project.intake import View


def add_commands(verbs: argparse._SubParsersAction) -> None:
    todo = flags.add_verb(verbs, "next", _next, "write the rows that are most useful to label")
    status = flags.add_verb(verbs, "status", _status, "say how far it is, and whether to stop")
    export = flags.add_verb(verbs, "export", _export, "write the master sheet, with every label")
    predict = flags.add_verb(verbs, "predict", _predict, "write a file's rows with categories")
    report = flags.add_verb(verbs, "report", _report, "write a report as one HTML file")
    for parser in (todo, predict, report):
        add_input_flags(parser, required=parser is predict)
    for parser in (todo, status, export, predict, report):
        flags.add_project_flag(parser)
    for parser in (todo, export, predict):
        add_output_flags(parser, flags.SHEET)
    add_output_flags(report, "an .html file")
    todo.add_argument("--count", type=int, default=20)
    todo.add_argument(
        "--strategy",
        choices=("useful", "likely"),
        default="useful",
        help="what teaches the model most (default), or what is most likely relevant",
    )
    status.add_argument("--json", action="store_true")
    report.add_argument("--title", default="Patent landscape")
    report.add_argument("--no-quality", action="store_true", help="without the labels' quality")


def _opened(arguments: argparse.Namespace) -> tuple["Project", "View"]:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.project.intake import view_of

    project = Project.load(arguments.model)
    entries = flags.entries_of(arguments) if getattr(arguments, "files", None) else None
    return project, view_of(project, entries)


def _next(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.sheets import write_next

    output = flags.checked_sheet(arguments)
    write_next(*_opened(arguments), arguments.count, arguments.strategy, output)
    print("Label them, and give the sheet to `train`.", file=sys.stderr)


def _status(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.progress import progress_of, progress_text
    from cspc_jax.landscape.project import Project

    progress = progress_of(Project.load(arguments.model))
    print_json(progress) if arguments.json else flags.show(progress_text(progress))


def _export(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.sheets import write_master

    output = flags.checked_sheet(arguments)
    write_master(*_opened(arguments), output)


def _predict(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.sheets import write_sorted

    output = flags.checked_sheet(arguments)
    write_sorted(*_opened(arguments), output)


def _report(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.report.figures import report_page

    if (suffix := arguments.out.suffix).lower() in (".csv", ".xlsx"):
        raise CspcError(f"The report is a web page. End --out in .html, not {suffix}.")
    (output := output_of(arguments)).check_file()
    output.write(report_page(*_opened(arguments), arguments.title, not arguments.no_quality))
    print(f"Wrote {arguments.out}.", file=sys.stderr)
