"""`cspc train` and `cspc dataset`."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from cspc_jax.errors import CspcError

_OVERRIDES = "Set any config key with --config.SECTION.KEY=VALUE; docs/configuration.md lists them."


def add_commands(commands: argparse._SubParsersAction) -> None:
    train = _add(commands, "train", "train a classifier and export it")
    train.add_argument("--workdir", type=Path, help="default: runs/CONFIG-SOURCE")
    train.set_defaults(run=_train)
    _add(commands, "dataset", "build a config's TFDS dataset alone").set_defaults(run=_dataset)


def _add(
    commands: argparse._SubParsersAction, name: str, purpose: str, config: str = "cspc"
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=purpose, epilog=_OVERRIDES, allow_abbrev=False)
    parser.add_argument("--config", default=config, help="a file or a bundled name, then :PRESET")
    parser.set_defaults(overrides=[])
    return parser


def parse_overrides(flags: Sequence[str]) -> dict[str, str]:
    """The forms that ml_collections takes: =VALUE, a space and VALUE, or a bare boolean."""
    overrides, remaining = {}, list(flags)
    while remaining:
        flag = re.fullmatch(r"--(no)?config\.([\w.]+)(?:=(.*))?", word := remaining.pop(0), re.S)
        if not flag:
            raise CspcError(f"Unknown argument {word}. {_OVERRIDES}")
        negated, key, value = flag.groups()
        if value is None:
            has_value = remaining and not remaining[0].startswith("--")
            value = remaining.pop(0) if has_value else str(not negated)
        overrides[key] = value
    return overrides


def _train(arguments: argparse.Namespace) -> None:
    from cspc_jax.training.settings import load_config

    config = load_config(arguments.config, parse_overrides(arguments.overrides))
    source = re.match(r"[\w-]*", Path(config.data.source).name or "sample")
    workdir = arguments.workdir or Path("runs", f"{config.name}-{source and source[0]}".strip("-"))

    from cspc_jax.evaluation.tables import figures_table
    from cspc_jax.training.run import train_and_export

    if (figures := train_and_export(config, workdir.expanduser())) is not None:
        print(f"{figures_table(figures)}\n\nModel: {workdir / 'model'}")


def _dataset(arguments: argparse.Namespace) -> None:
    from cspc_jax.training.settings import load_config

    config = load_config(arguments.config, parse_overrides(arguments.overrides))

    from cspc_jax.training.inputs import dataset_of

    print(dataset_of(config).folder)
