"""`cspc landscape`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cspc_jax.cli.read import Input, add_input_flags, add_output_flags, output_of, print_json
from cspc_jax.errors import CspcError
from cspc_jax.outputs import Output

if TYPE_CHECKING:
    from cspc_jax.files.entries import Entry
    from cspc_jax.landscape.corpus import Labelled
    from cspc_jax.landscape.features import Resources

_METHODS = "default, words, svm, svm-codes, keywords, tmm[:PARTS]"
_WRITES = {
    "train": "the project's folder",
    "predict": "an .xlsx or .csv file",
    "next": "an .xlsx or .csv file",
    "report": "an .html file",
    "dataset": "a folder",
}


def add_commands(commands: argparse._SubParsersAction) -> None:
    landscape = commands.add_parser("landscape", help="sort patents into your own categories")
    verbs = landscape.add_subparsers(title="commands", required=True, metavar="COMMAND")
    parsers = {}
    for name, run, purpose in [
        ("train", _train, "learn your categories from the labelled rows"),
        ("predict", _predict, "write your rows with categories and scores"),
        ("next", _next, "write the rows that are most useful to label"),
        ("report", _report, "write an overview as one HTML file"),
        ("evaluate", _evaluate, "compare methods by cross-validation"),
        ("stats", _stats, "print corpus statistics as JSON"),
        ("dataset", _dataset, "write the labelled rows as a TFDS dataset"),
    ]:
        parser = parsers[name] = verbs.add_parser(name, help=purpose)
        parser.set_defaults(run=run)
        add_input_flags(parser)
        if name in ("predict", "next", "report"):
            parser.add_argument("--model", type=Path, required=True, help="what train wrote")
        else:
            _add_label_flags(parser)
        if name in _WRITES:
            add_output_flags(parser, _WRITES[name])
        if name in ("train", "evaluate"):
            _add_resource_flags(parser)
        if name in ("evaluate", "dataset"):
            parser.add_argument("--splits", type=Path, help="a folder of the paper's split files")
    parsers["train"].add_argument("--method", default="default", help=_METHODS)
    parsers["next"].add_argument("--count", type=int, default=20)
    evaluate = parsers["evaluate"]
    evaluate.add_argument("--method", nargs="+", action="extend", help=_METHODS)
    evaluate.add_argument("--protocol", choices=("grouped", "cv", "paper"), help="default: grouped")
    evaluate.add_argument("--sizes", type=int, nargs="+", default=[], help="for a learning curve")
    evaluate.add_argument("--json", action="store_true")


def _add_label_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--label-column",
        action="append",
        default=[],
        metavar="NAME",
        help="the column of labels (default: labels); repeat for one column per category",
    )
    parser.add_argument("--empty-means-none", action="store_true", help="no label: irrelevant")


def _add_resource_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", help="hub name, folder, or exported IPC model (MiniLM)")
    parser.add_argument("--max-tokens", type=int, default=256, help="read of each text (256)")
    parser.add_argument("--fine-tune", action="store_true", help="let tmm train the encoder too")
    parser.add_argument("--code-titles", type=Path, help="CPC title list (default: downloaded)")


def _entries(arguments: argparse.Namespace) -> list["Entry"]:
    files = Input(arguments, descriptions=True)
    entries = list(files)
    if files.finish():
        raise CspcError("Nothing was done, since a file could not be read.")
    return entries


def _labelled(arguments: argparse.Namespace, entries: list["Entry"]) -> "Labelled":
    from cspc_jax.landscape.corpus import Labelled
    from cspc_jax.landscape.label_columns import LabelColumns

    columns = LabelColumns.find(entries, arguments.label_column)
    return Labelled.of(entries, columns, arguments.empty_means_none)


def _resources(arguments: argparse.Namespace, entries: list["Entry"]) -> "Resources":
    from cspc_jax.landscape.features import DEFAULT_ENCODER, Resources

    if arguments.fine_tune and "tmm" not in str(arguments.method):
        raise CspcError("--fine-tune goes with --method tmm.")
    known = [entry.patent for entry in entries if entry.patent]
    encoder = arguments.encoder or DEFAULT_ENCODER
    return Resources(
        encoder, arguments.max_tokens, arguments.code_titles, arguments.fine_tune, known
    )


def _train(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.label_columns import LabelColumns
    from cspc_jax.landscape.project import Project, check_target, reusing
    from cspc_jax.landscape.quality import training_summary

    check_target(output := output_of(arguments))
    entries = _entries(arguments)
    rows, resources = _labelled(arguments, entries), _resources(arguments, entries)
    columns = LabelColumns.find(entries, arguments.label_column)
    project = Project.train(arguments.method, reusing(resources, arguments.out), rows, columns)
    project.save(output)
    print(f"{training_summary(project)}\n\nProject: {arguments.out}")


def _checked_sheet(arguments: argparse.Namespace) -> Output:
    from cspc_jax.files.sheets import sheet_kind

    sheet_kind(arguments.out)
    (output := output_of(arguments)).check_file()
    return output


def _predict(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.sorting import write_sorted

    output = _checked_sheet(arguments)
    write_sorted(Project.load(arguments.model), _entries(arguments), output)


def _next(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.sorting import write_next

    output = _checked_sheet(arguments)
    write_next(Project.load(arguments.model), _entries(arguments), arguments.count, output)


def _report(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.project import Project
    from cspc_jax.landscape.report import report_page

    if arguments.out.suffix.lower() in (".csv", ".xlsx"):
        raise CspcError(
            f"The report is a web page. End --out in .html, not {arguments.out.suffix}."
        )
    (output := output_of(arguments)).check_file()
    output.write(report_page(Project.load(arguments.model), _entries(arguments)))


def _evaluate(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.comparison import compare_methods, comparison_table

    entries = _entries(arguments)
    results = compare_methods(
        arguments.method or ["default"],
        _resources(arguments, entries),
        _labelled(arguments, entries),
        arguments.protocol or ("paper" if arguments.splits else "grouped"),
        arguments.splits,
        arguments.sizes,
    )
    print_json(results) if arguments.json else print(comparison_table(results))


def _stats(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.statistics import corpus_statistics

    print_json(corpus_statistics(_labelled(arguments, _entries(arguments))))


def _dataset(arguments: argparse.Namespace) -> None:
    from cspc_jax.landscape.dataset import build_dataset, check_target
    from cspc_jax.landscape.protocols import paper_splits

    check_target(output := output_of(arguments))
    rows = _labelled(arguments, _entries(arguments))
    print(build_dataset(rows, paper_splits(rows, arguments.splits), output))
