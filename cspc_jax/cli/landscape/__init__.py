"""`cspc landscape`."""

import argparse

from cspc_jax.cli.landscape import editing, results, studies


def add_commands(commands: argparse._SubParsersAction) -> None:
    landscape = commands.add_parser("landscape", help="sort patents into your own categories")
    verbs = landscape.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (editing, results, studies):
        module.add_commands(verbs)
