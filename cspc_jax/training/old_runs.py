"""A run that an earlier release began: what its manifest implies, and what it can still do."""

import dataclasses
from pathlib import Path
from typing import Any

from cspc_jax.config_schema import Settings
from cspc_jax.errors import CspcError
from cspc_jax.training import workdir as files

IS_OLD = "whether it keeps the splits, draws and tokens of format 1"  # A key of the identity.


def identity_of(workdir: Path) -> dict[str, Any]:
    """With today's keys: one that is newer than the run had its default."""
    run = files.read_run(workdir)
    implied = Settings().fixed_keys() | {IS_OLD: True, files.EDITIONS: {}}
    if run["format_version"] == 1 and "baseline" in run["config"]:
        implied[files.IS_BASELINE] = True
    elif (workdir / "model").exists():
        implied[files.IS_BASELINE] = False
    return implied | run["identity"]


def is_old(workdir: Path) -> bool:
    """Whether it began under format 1, whose splits, draws and tokens can't be made any more."""
    return _is_recorded(workdir) and identity_of(workdir)[IS_OLD]


def began_with_codes_as_given(workdir: Path) -> bool:
    return _is_recorded(workdir) and not identity_of(workdir)[files.EDITIONS]


def as_it_began(settings: Settings, workdir: Path) -> Settings:
    """What was left to a default is as it was then."""
    data, encoder = settings.data, settings.encoder
    if data.edition == "auto" and began_with_codes_as_given(workdir):
        data = dataclasses.replace(data, edition="as_given")
    if is_old(workdir):
        # A stated prefix turns off the tokens that mark sections, which an old run never saw.
        *_, prefix = identity_of(workdir)[files.ENCODER]
        encoder = dataclasses.replace(encoder, prefix=prefix)
    return dataclasses.replace(settings, data=data, encoder=encoder)


def refuse_to_train(workdir: Path) -> None:
    if is_old(workdir):
        raise CspcError(
            f"The run in {workdir} began before twins were kept in one split, and can't go on. "
            "Start it again in another --workdir."
        )


def _is_recorded(workdir: Path) -> bool:
    return files.has_begun(workdir) and (workdir / files.MANIFEST).exists()
