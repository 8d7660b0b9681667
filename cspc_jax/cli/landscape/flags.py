"""The flags that landscaping commands share, and what is read from them."""

import argparse
import dataclasses
import gc
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cspc_jax.cli.read import Input
from cspc_jax.errors import CspcError
from cspc_jax.files.cells import printable
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.storage.paths import user_path

if TYPE_CHECKING:
    from cspc_jax.files.entries import Entry
    from cspc_jax.landscape.landscape import Landscape

METHODS = "default, words, svm, svm-codes, keywords, tmm[:PARTS]"
SHEET = "an .xlsx or .csv file"


def add_verb(
    verbs: argparse._SubParsersAction, name: str, run: Callable, purpose: str
) -> argparse.ArgumentParser:
    def run_with_few_collections(arguments: argparse.Namespace) -> None:
        if arguments.owns_process:  # A project is millions of objects, and none is garbage.
            gc.set_threshold(50_000)
        run(arguments)

    parser = verbs.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(run=run_with_few_collections)
    return parser


def add_project_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=user_path, required=True, help="the project's folder")


def add_label_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--label-column",
        dest="label_columns",
        action="append",
        default=[],
        metavar="NAME",
        help="the column of labels (default: labels); repeat if there are several",
    )
    parser.add_argument("--empty-means-none", action="store_true", help="no label: irrelevant")
    parser.add_argument(
        "--category",
        dest="categories",
        action="append",
        default=[],
        metavar="NAME[:DESCRIPTION]",
        help="one of your categories; repeatable",
    )


def add_resource_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", help="hub name, folder, or exported model (default: by language)"
    )
    parser.add_argument("--max-tokens", type=int, help="read of each text (256)")
    parser.add_argument("--fine-tune", action="store_true", help="let tmm train the encoder too")
    parser.add_argument("--code-titles", type=Path, help="CPC title list (default: downloaded)")


def landscape_at(folder: Path) -> "Landscape":
    from cspc_jax.landscape.landscape import Landscape

    return Landscape(folder)


def options_of(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that are fields of `IntakeOptions`."""
    from cspc_jax.files.entries import parse_columns

    names = {field.name for field in dataclasses.fields(IntakeOptions)}
    given = {name: value for name, value in vars(arguments).items() if name in names}
    return given | {"columns": parse_columns(arguments.column)}


def entries_of(arguments: argparse.Namespace, project: Path | None = None) -> list["Entry"]:
    from cspc_jax.landscape.project.folder import possible_label_columns

    label_columns = possible_label_columns(project, getattr(arguments, "label_columns", ()))
    files = Input(arguments, descriptions=True, label_columns=label_columns)
    files.tally.notes_duplicates = False  # A todo sheet repeats its export. Conflicts are named.
    entries = list(files)
    if files.finish():
        raise CspcError("Nothing was done, since a file could not be read.")
    return entries


def show(text: str) -> None:
    """It quotes users' text, which must not steer the terminal."""
    print("\n".join(map(printable, text.split("\n"))))
