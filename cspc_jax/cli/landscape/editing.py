"""Commands that change a project, one at a time."""

import argparse
import gc
import os
import sys
import webbrowser

from cspc_jax.cli.landscape import flags
from cspc_jax.cli.read import add_input_flags, add_output_flags

_LOOPBACK = "127.0.0.1"


def add_commands(verbs: argparse._SubParsersAction) -> None:
    label = flags.add_verb(verbs, "label", _label, "label patents in your browser")
    start = flags.add_verb(verbs, "start", _start, "begin without labels, to work in sheets")
    train = flags.add_verb(verbs, "train", _train, "take in the labelled rows, and learn from all")
    audit = flags.add_verb(verbs, "audit", _audit, "write a random sample, to measure the model")
    add = flags.add_verb(verbs, "add", _add, "add a later export, and say what is new")
    remove = flags.add_verb(verbs, "remove", _remove, "take a file's rows out again")
    remove.add_argument("arrival", metavar="ARRIVAL", help="its name, or its number in `status`")
    remove.add_argument("--overwrite", action="store_true", help="even rows labelled since")
    flags.add_project_flag(remove)
    for parser in (label, start, train, add):
        add_input_flags(parser, required=parser in (start, add))
        flags.add_label_flags(parser)
    for parser in (label, start, train):
        add_output_flags(parser, "the project's folder")
        flags.add_resource_flags(parser)
        parser.add_argument("--method", help=flags.METHODS)
        parser.add_argument(
            "--example",
            dest="examples",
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
    audit.add_argument("--replace-audit", action="store_true", help="drop the last one's metrics")


def _label(arguments: argparse.Namespace) -> None:
    from cspc_jax.web.access import Access
    from cspc_jax.web.base import address_of, listen, serve
    from cspc_jax.web.labelling import create_app

    landscape, access = flags.landscape_at(arguments.out), Access()
    with (
        listen(_LOOPBACK, arguments.port) as listener,
        landscape.label(
            flags.entries_of(arguments, arguments.out), **flags.options_of(arguments)
        ) as session,
    ):
        print(f"Ready on {address_of(listener)}{access.path}", file=sys.stderr)
        print("Each label is saved at once. Ctrl+C ends it.", file=sys.stderr, flush=True)
        # Without a screen, the module would start a text browser and wait for it.
        if sys.stderr.isatty() and (sys.platform != "linux" or os.environ.get("DISPLAY")):
            webbrowser.open(address_of(listener) + access.path_for_once())
        # A key's request must not wait for the learner's thread, nor for a search for garbage.
        sys.setswitchinterval(0.001)
        gc.freeze()
        serve(create_app(session, access), listener)


def _start(arguments: argparse.Namespace) -> None:
    from cspc_jax.evaluation.tables import markdown_table

    landscape = flags.landscape_at(arguments.out)
    topics = landscape.start(flags.entries_of(arguments), **flags.options_of(arguments))
    status = landscape.status()
    rows = [[f"{x.share:.0%}", ", ".join(x.terms), x.typical[:80]] for x in topics]
    flags.show(
        f"{status['patents']} patents, {status['labelled']} labelled.\n\n"
        + markdown_table(["Share", "Key terms", "A typical patent"], rows)
        + f"\n\nFor the first rows: cspc landscape next --model {arguments.out} --out todo.xlsx"
    )


def _train(arguments: argparse.Namespace) -> None:
    landscape = flags.landscape_at(arguments.out)
    entries = flags.entries_of(arguments, arguments.out)
    landscape.train(entries, needs_labels=True, **flags.options_of(arguments))
    flags.show(f"{landscape.quality()}\n\nProject: {arguments.out}")


def _audit(arguments: argparse.Namespace) -> None:
    landscape = flags.landscape_at(arguments.model)
    landscape.audit(
        arguments.count,
        out=arguments.out,
        overwrite=arguments.overwrite,
        replace_audit=arguments.replace_audit,
    )
    print("Label them all, give the sheet to `train`, and then run `status`.", file=sys.stderr)


def _add(arguments: argparse.Namespace) -> None:
    landscape = flags.landscape_at(arguments.model)
    entries = flags.entries_of(arguments, arguments.model)
    flags.show(landscape.add(entries, arguments.out, **flags.options_of(arguments)))


def _remove(arguments: argparse.Namespace) -> None:
    landscape = flags.landscape_at(arguments.model)
    flags.show(landscape.remove(arguments.arrival, overwrite=arguments.overwrite))
