"""Config files in, typed settings out. Nothing else in the package handles a `ConfigDict`."""

import difflib
import importlib.resources
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from absl import flags
from ml_collections import ConfigDict, config_flags

from cspc_jax.config_schema import Settings, flatten
from cspc_jax.errors import CspcError
from cspc_jax.training.old_runs import identity_of
from cspc_jax.training.workdir import IS_BASELINE, has_finished_training, read_run

_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    tuple: "a tuple, such as (2, 3)",
}


def load_config(name: str, overrides: Mapping[str, Any] | None = None) -> Settings:
    """`name` is a file or a bundled config, and optionally :PRESET."""
    file, presets = find_config(name)
    config = call_in_file(file, "get_config", *presets)
    if not isinstance(config, ConfigDict):
        raise CspcError(f"{file}: get_config must return the config.")
    return with_overrides(config.to_dict(), overrides or {})


def load_baseline(name: str) -> Any:
    """What a config's file wants run in place of our model, if anything."""
    return call_in_file(find_config(name)[0], "get_baseline", optional=True)


def settings_to_export(workdir: Path, overrides: Mapping[str, Any]) -> Settings:
    """Those of the run there, if it has trained a model to the end."""
    if identity_of(workdir).get(IS_BASELINE):
        raise CspcError(f"The run in {workdir} is a baseline's, which has no model to export.")
    if not has_finished_training(workdir):
        raise CspcError(
            f"The run in {workdir} has not finished training, or its checkpoints are gone. "
            "Run its training command again."
        )
    return with_overrides(read_run(workdir)["config"], overrides)


def with_overrides(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    config = as_config(Settings())
    with config.unlocked(), config.ignore_type():
        config.update(values)
    known = flatten(config.to_dict())
    for key, value in overrides.items():
        if key not in known:
            guess = difflib.get_close_matches(key, known, 1)
            remedy = f"Did you mean {guess[0]}?" if guess else "See docs/configuration.md."
            raise CspcError(f"The config has no key {key}. {remedy}")
        config.update_from_flattened_dict({key: _parse(key, value, known[key])})
    return Settings.from_dict(config.to_dict())


def as_config(settings: Settings) -> ConfigDict:
    return ConfigDict(settings.to_dict()).lock()


def apply_preset(
    config: ConfigDict, presets: Mapping[str, Mapping[str, Any]], preset: str
) -> ConfigDict:
    """Users' config files import this from here."""
    if preset:
        if preset not in presets:
            raise CspcError(
                f"{config.name} has no preset :{preset}. It has :{', :'.join(presets)}."
            )
        config.update_from_flattened_dict({"name": f"{config.name}-{preset}", **presets[preset]})
    return config


def find_config(name: str, folder: str = "") -> tuple[Path, list[str]]:
    """From FILE or FILE:PRESET to the file, the user's or a bundled one, and the preset if any."""
    path, presets = Path(name), []
    file, _, preset = name.rpartition(":")
    if file and not path.is_file():
        path, presets = Path(file), [preset] if preset else []
    if path.is_file():
        return path, presets
    bundled = Path(str(importlib.resources.files("cspc_jax.configs")), folder)
    files = [*bundled.glob("[a-z]*.py"), *bundled.glob("baselines/[a-z]*.py")]
    known = {file.relative_to(bundled).with_suffix("").as_posix(): file for file in files}
    short = path.as_posix().removeprefix(f"{Path('configs', folder)}/").removesuffix(".py")
    if short not in known:
        names = ", ".join(sorted(known, key=lambda name: ("/" in name, name)))
        raise CspcError(f"There is no config {path}. Give a file, or one of: {names}.")
    return known[short], presets


def call_in_file(path: Path, function: str, *arguments: str, optional: bool = False) -> Any:
    try:
        defined = runpy.run_path(str(path))
        return None if optional and function not in defined else defined[function](*arguments)
    except CspcError:
        raise
    except Exception as error:  # The user's own code, or a key that the config lacks.
        fault = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise CspcError(f"Calling {function} in {path} failed. {fault}") from error


def _parse(key: str, value: Any, default: Any) -> Any:
    """As ml-collections reads a flag for a key with this default."""
    parsed, argv = flags.FlagValues(), ["", f"--config.key={value}"]
    try:
        config_flags.DEFINE_config_dict(
            "config", ConfigDict({"key": default}), flag_values=parsed, sys_argv=argv
        )
        parsed(argv)
    except flags.IllegalFlagValueError:
        wanted = _WANTED.get(type(default), f"a {type(default).__name__}")
        raise CspcError(f"{key} takes {wanted}, not {value!r}.") from None
    except flags.Error:
        raise CspcError(
            f"{key} holds a {type(default).__name__}, which ml-collections can't set from a flag. "
            "Give it a number, a text or a tuple in the config's file."
        ) from None
    return parsed.config.key
