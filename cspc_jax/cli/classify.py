"""`cspc predict`, `cspc evaluate` and `cspc embed`."""

import argparse
import contextlib
import gc
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cspc_jax.classifier.options import Options
from cspc_jax.cli.read import Input, add_input_flags, add_output_flags, output_of, print_json
from cspc_jax.errors import CspcError
from cspc_jax.patents.symbols import LEVELS, SCHEMES, SUBCLASS

if TYPE_CHECKING:
    from cspc_jax.classifier.classifier import Classifier
    from cspc_jax.files.entries import Entry


def add_commands(commands: argparse._SubParsersAction) -> None:
    predict = add_command(commands, "predict", "assign IPC or CPC codes")
    _add_target_flags(predict)
    predict.add_argument("--format", choices=("table", "jsonl", "csv"), default="table")
    predict.add_argument("--top", type=int, default=5, help="labels per patent (default 5)")
    predict.add_argument(
        "--min-precision",
        type=float,
        metavar="P",
        help="mark for review the patents whose best label is less sure than this, such as 0.9",
    )
    predict.add_argument("--explain", action="store_true", help="say why; not in CSV")
    add_output_flags(predict, "write your rows with the results, as .xlsx or .csv", required=False)
    predict.set_defaults(run=_predict)
    evaluate = add_command(commands, "evaluate", "score a model on patents that have codes")
    _add_target_flags(evaluate)
    evaluate.add_argument("--json", action="store_true", help="print the figures as JSON")
    evaluate.add_argument("--per-label", action="store_true", help="add a row per code")
    evaluate.set_defaults(run=_evaluate)
    embed = add_command(commands, "embed", "print each patent's vector as JSON Lines")
    add_output_flags(embed, "write an .npz file of ids and vectors instead", required=False)
    embed.set_defaults(run=_embed)


def add_model_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a folder or a name on the hub (default: the ready model)")
    parser.add_argument("--trust-code", action="store_true", help="run a model's own Python file")


def add_command(
    commands: argparse._SubParsersAction, name: str, purpose: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=purpose)
    add_model_flag(parser)
    add_input_flags(parser)
    parser.add_argument("--cache", action="store_true", help="keep and reuse text vectors on disk")
    return parser


def _add_target_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--level",
        choices=LEVELS,
        default=SUBCLASS,
        help="H01, H01M (the default), H01M 10/00 or H01M 10/613",
    )
    parser.add_argument(
        "--scheme", choices=SCHEMES, type=str.lower, help="default: ipc, if the model has it"
    )


def _predict(arguments: argparse.Namespace) -> int:
    if arguments.explain and (arguments.format == "csv" or arguments.out):
        raise CspcError("An explanation does not fit in a row. Print it, as a table or as jsonl.")
    options = Options(
        arguments.top, arguments.min_precision, arguments.explain, arguments.level, arguments.scheme
    )
    entries = Input(arguments)
    if arguments.out:
        return _predict_sheet(arguments, entries, options.for_sheet())
    predictions = load_classifier(arguments).stream(with_progress(entries), options)
    from cspc_jax.rendering.sheet import write_csv
    from cspc_jax.rendering.table import write_table

    if arguments.format == "csv":
        write_csv(predictions, sys.stdout)
    elif arguments.format == "table":
        write_table(predictions, sys.stdout)
    else:
        for prediction in predictions:
            print_json(prediction.to_dict())
    return entries.finish()


def _predict_sheet(arguments: argparse.Namespace, files: Input, options: Options) -> int:
    from cspc_jax.files.sheets import check_fit, sheet_kind
    from cspc_jax.rendering.sheet import result_sheet

    output, kind = output_of(arguments), sheet_kind(arguments.out)
    output.check_file()
    entries = list(files)
    if files.finish():
        raise CspcError("Nothing was written, since a file could not be read.")
    check_fit(entries, kind)
    classifier = load_classifier(arguments)
    predictions = classifier.stream(with_progress(entries), options)
    model = classifier.model
    output.write(result_sheet(entries, predictions, model.scheme, model.target(options), kind))
    print(f"Wrote {arguments.out}.", file=sys.stderr)
    return 0


def with_progress(entries: Iterable["Entry"]) -> Iterable["Entry"]:
    from tqdm import tqdm

    return tqdm(entries, "Classifying", unit=" patents", leave=False, delay=5, disable=None)


def load_classifier(arguments: argparse.Namespace) -> "Classifier":
    with _never_collected() if arguments.owns_process else contextlib.nullcontext():
        from cspc_jax.classifier.classifier import Classifier

        return Classifier.load(
            arguments.model, cache=arguments.cache, trust_code=arguments.trust_code
        )


@contextlib.contextmanager
def _never_collected() -> Iterator[None]:
    """For what lives until the end. Searching it for garbage took a fifth of a draft's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _evaluate(arguments: argparse.Namespace) -> int:
    entries = Input(arguments)

    from cspc_jax.classifier.evaluating import evaluate_entries
    from cspc_jax.evaluation.tables import figures_table, markdown_table

    options = Options(level=arguments.level, scheme=arguments.scheme)
    figures, rows = evaluate_entries(
        load_classifier(arguments), with_progress(entries), entries.tally, options
    )
    if arguments.json:
        print_json(figures | ({"labels": rows} if arguments.per_label else {}))
    else:
        print(figures_table({"Score": figures}))
        if arguments.per_label:
            print("\n" + markdown_table(list(rows[0]), [list(row.values()) for row in rows]))
    return entries.finish()


def _embed(arguments: argparse.Namespace) -> int:
    entries, output = Input(arguments), arguments.out and output_of(arguments)
    if output:
        if output.path.suffix != ".npz":
            raise CspcError(f"--out must end in .npz, not {output.path.name}.")
        output.check_file()

    from cspc_jax.rendering.vectors import npz_of, record_of

    vectors = load_classifier(arguments).stream_vectors(x for x in entries if x.patent)
    if not output:
        for id, vector in vectors:
            print_json(record_of(id, vector))
        return entries.finish()
    content = npz_of(vectors)
    if (code := entries.finish()) == 0:
        output.write(content)
        print(f"Wrote {arguments.out}.", file=sys.stderr)
    return code
