"""Commands that read a project, and may run beside any other."""

import argparse
import sys
from typing import Any

from cspc_jax.cli.landscape import flags
from cspc_jax.cli.read import add_input_flags, add_output_flags, add_report_flags, print_json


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
    add_report_flags(report, "Patent landscape")
    todo.add_argument("--count", type=int, default=20)
    todo.add_argument(
        "--strategy",
        choices=("useful", "likely"),
        default="useful",
        help="what teaches the model most (default), or what is most likely relevant",
    )
    status.add_argument("--json", action="store_true")
    report.add_argument("--no-quality", action="store_true", help="without the labels' quality")
    report.add_argument(
        "--doubts", metavar="FILE", help="write the labels that look wrong too, as .html"
    )


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    from cspc_jax.files.entries import parse_columns

    patents = flags.entries_of(arguments, arguments.model) if arguments.files else None
    columns = parse_columns(arguments.column)
    return {"patents": patents, "columns": columns, "overwrite": arguments.overwrite}


def _next(arguments: argparse.Namespace) -> None:
    flags.landscape_at(arguments.model).next(
        arguments.count, strategy=arguments.strategy, out=arguments.out, **_given(arguments)
    )
    print("Label them, and give the sheet to `train`.", file=sys.stderr)


def _status(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.active_learning.stopping import progress_text

    progress = flags.landscape_at(arguments.model).status()
    if arguments.json:
        print_json(progress)
    else:
        flags.show(progress_text(progress))


def _export(arguments: argparse.Namespace) -> None:
    flags.landscape_at(arguments.model).export(arguments.out, overwrite=arguments.overwrite)


def _predict(arguments: argparse.Namespace) -> None:
    flags.landscape_at(arguments.model).predict(out=arguments.out, **_given(arguments))


def _report(arguments: argparse.Namespace) -> None:
    flags.landscape_at(arguments.model).report(
        arguments.out,
        title=arguments.title,
        quality=not arguments.no_quality,
        tables=arguments.tables,
        applicants=arguments.applicants,
        doubts=arguments.doubts,
        **_given(arguments),
    )
