"""`cspc report`."""

import argparse
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("report", help="write the tables and figures of finished runs")
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUNS", help="runs' or sweeps' workdirs"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--patent", metavar="ID", help="whose claim selection to draw")
    parser.set_defaults(run=_report)


def _report(arguments: argparse.Namespace) -> None:
    from cspc_jax.report.write import write_report

    write_report(arguments.runs, arguments.out, arguments.split, arguments.patent)
    print(arguments.out / "report.html")
