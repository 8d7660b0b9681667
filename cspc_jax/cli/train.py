"""`cspc train`, `cspc export`, `cspc dataset` and `cspc sweep`."""

import argparse
import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cspc_jax.devices.cpus import restart_with_tuned_malloc
from cspc_jax.devices.gpus import expects_gpus
from cspc_jax.errors import CspcError
from cspc_jax.storage.paths import user_path

if TYPE_CHECKING:
    from cspc_jax.training.run import Outcome

_OVERRIDES = "Set any config key with --config.SECTION.KEY=VALUE; docs/configuration.md lists them."


def add_commands(commands: argparse._SubParsersAction) -> None:
    train = _add(commands, "train", "train a classifier and export it")
    train.add_argument("--workdir", type=user_path, help="default: runs/CONFIG-SOURCE")
    train.add_argument("--no-export", action="store_true", help="leave that to `cspc export`")
    _add_distributed(train)
    train.set_defaults(run=_train, preallocates=True)
    export = commands.add_parser(
        "export", help="fit the blend of a trained run, and export it", epilog=_OVERRIDES
    )
    export.add_argument("workdir", type=user_path, metavar="WORKDIR")
    export.set_defaults(run=_export, overrides=[])
    dataset = _add(commands, "dataset", "build a config's TFDS dataset alone")
    _add_distributed(dataset)
    dataset.set_defaults(run=_dataset)
    sweep = _add(commands, "sweep", "train a grid of configs, one trial per device", "ablations")
    sweep.add_argument("--workdir", type=user_path, help="default: runs/SWEEP")
    sweep.add_argument("--slots", type=int, help="trials at once (default: one per GPU, or 1)")
    sweep.add_argument("--seeds", type=int, nargs="+", help="in place of the sweep's own")
    sweep.add_argument("--split", choices=("validation", "test"), default="validation")
    sweep.add_argument(
        "--slurm", nargs="?", const="", metavar="OPTIONS", help="submit an array with sbatch"
    )
    sweep.add_argument("--trial", type=int, help=argparse.SUPPRESS)  # One task of that array.
    sweep.set_defaults(run=_sweep)


def _add(
    commands: argparse._SubParsersAction, name: str, purpose: str, config: str = "cspc"
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=purpose, epilog=_OVERRIDES, allow_abbrev=False)
    parser.add_argument("--config", default=config, help="a file or a bundled name, then :PRESET")
    parser.set_defaults(overrides=[])
    return parser


def _add_distributed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--distributed",
        nargs="?",
        const="",
        metavar="HOST:PORT,PROCESSES,INDEX",
        help="join other hosts; without a value, Slurm's or MPI's settings are used",
    )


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
    from cspc_jax.training.settings import load_baseline, load_config
    from cspc_jax.training.workdir import default_workdir

    settings = load_config(arguments.config, parse_overrides(arguments.overrides))
    if arguments.owns_process and not settings.encoder.frozen and not expects_gpus():
        restart_with_tuned_malloc()
    workdir = arguments.workdir or default_workdir(settings)
    with _hosts(arguments.distributed):
        from cspc_jax.training.run import train_and_export

        baseline = load_baseline(arguments.config)
        outcome = train_and_export(settings, workdir, baseline, export=not arguments.no_export)
    _print_outcome(outcome, workdir, has_model=not baseline)


def _export(arguments: argparse.Namespace) -> None:
    from cspc_jax.training.settings import settings_to_export

    workdir = arguments.workdir
    settings = settings_to_export(workdir, parse_overrides(arguments.overrides))

    from cspc_jax.training.run import train_and_export

    _print_outcome(train_and_export(settings, workdir), workdir, has_model=True)


def _print_outcome(outcome: "Outcome", workdir: Path, has_model: bool) -> None:
    from cspc_jax.evaluation.tables import figures_table
    from cspc_jax.training.run import Status

    if outcome.status is Status.NOT_EXPORTED:
        print(f"Trained. `cspc export {workdir}` finishes the model, and needs no GPU.")
    if outcome.figures is not None:
        print(figures_table(outcome.figures))
        if has_model:
            print(f"\nModel: {workdir / 'model'}")


def _hosts(cluster: str | None) -> contextlib.AbstractContextManager[None]:
    from cspc_jax.devices.hosts import joining_hosts

    return contextlib.nullcontext() if cluster is None else joining_hosts(cluster)


def _dataset(arguments: argparse.Namespace) -> None:
    from cspc_jax.training.settings import load_config

    settings = load_config(arguments.config, parse_overrides(arguments.overrides))
    with _hosts(arguments.distributed):
        from cspc_jax.training.run import build_dataset

        print(build_dataset(settings))


def _sweep(arguments: argparse.Namespace) -> int:
    from cspc_jax.experiments.launching import become_trial, find_slots, run_trials, submit_array
    from cspc_jax.experiments.sweep import Sweep

    overrides = parse_overrides(arguments.overrides)
    sweep = Sweep.load(arguments.config, arguments.workdir, overrides, arguments.seeds)
    if arguments.trial is not None:
        become_trial(sweep.trials[arguments.trial])
    sweep = sweep.reusing_finished_runs()
    sweep.save()
    if arguments.slurm is None:
        run_trials(sweep.trials, find_slots(arguments.slots))
    else:
        seeds = ["--seeds", *map(str, arguments.seeds)] if arguments.seeds else []
        flags = [f"--config={arguments.config}", *seeds, f"--workdir={sweep.workdir}"]
        submit_array(sweep.trials, sweep.workdir, flags + arguments.overrides, arguments.slurm)
    print(table := sweep.table(arguments.split))
    sweep.save_table(table)
    return int(arguments.slurm is None and not sweep.is_finished())
