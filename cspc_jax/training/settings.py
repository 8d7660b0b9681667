"""Finding a config, overriding its keys, and checking it before any work is done."""

import difflib
import importlib.resources
import math
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from cspc_jax.errors import CspcError

_CHOICES = {
    "data.selection": ("similarity", "first"),
    "encoder.pooling": ("auto", "mean", "cls"),
    "encoder.precision": ("auto", "float32", "bfloat16"),
    "model.claims": ("graphs", "roots", "mean", "none"),
    "model.head": ("tree", "linear", "labels"),
    "model.tree": ("coding", "ipc"),
    "model.aggregation": ("SUM", "AVG", "ALL"),
    "loss.name": ("focal_dice", "softmax", "bce"),
    "train.schedule": ("linear", "constant"),
}
_AT_LEAST_ONE = """model.gat_layers model.gat_heads model.tree_height train.epochs train.batch_size
    train.accumulation train.log_every train.checkpoint_every baseline.terms baseline.voters
    baseline.words baseline.word_width baseline.hidden""".split()
_BELOW_ONE = ("encoder.dropout", "model.dropout", "train.warmup")
_AT_MOST_ONE = ("train.label_sampling", "loss.focal_alpha")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def find_config(name: str, folder: str = "") -> tuple[Path, list[str]]:
    """From FILE or FILE:PRESET to the file, the user's or a bundled one, and the preset if any."""
    file, _, preset = (name, "", "") if Path(name).is_file() else name.rpartition(":")
    path, presets = (Path(file), [preset] * bool(preset)) if file else (Path(name), [])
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


def load_baseline(name: str) -> Any:
    """What a config's file wants run in place of our model, if anything."""
    return call_in_file(find_config(name)[0], "get_baseline", optional=True)


def load_config(name: str, overrides: Mapping[str, Any] | None = None) -> ConfigDict:
    file, presets = find_config(name)
    config = call_in_file(file, "get_config", *presets)
    if not isinstance(config, ConfigDict):
        raise CspcError(f"{file}: get_config must return the config.")
    return override(config, overrides or {})


def override(config: ConfigDict, overrides: Mapping[str, Any]) -> ConfigDict:
    known = flatten(config)
    for key, value in overrides.items():
        if key not in known:
            guess = difflib.get_close_matches(key, known, 1)
            remedy = f"Did you mean {guess[0]}?" if guess else "See docs/configuration.md."
            raise CspcError(f"The config has no key {key}. {remedy}")
        config.update_from_flattened_dict({key: _as_type(key, value, type(known[key]))})
    check_config(config)
    return config


def apply_preset(
    config: ConfigDict, presets: Mapping[str, Mapping[str, Any]], preset: str
) -> ConfigDict:
    if preset:
        if preset not in presets:
            raise CspcError(
                f"{config.name} has no preset :{preset}. It has :{', :'.join(presets)}."
            )
        config.update_from_flattened_dict({"name": f"{config.name}-{preset}", **presets[preset]})
    return config


def flatten(config: ConfigDict | Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        is_section = isinstance(value, ConfigDict | Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat


def check_config(config: ConfigDict) -> None:
    for key, value in flatten(config).items():
        if key in _CHOICES and value not in _CHOICES[key]:
            raise CspcError(f"{key} is {value!r}. Choose from {', '.join(_CHOICES[key])}.")
        if isinstance(value, int | float):
            least = 1 if key in _AT_LEAST_ONE else 0
            if not least <= value < math.inf:
                raise CspcError(f"{key} is {value}. It must be a number of at least {least}.")
            if (key in _BELOW_ONE and value >= 1) or (key in _AT_MOST_ONE and value > 1):
                raise CspcError(f"{key} is {value}. It is a share, so it must be under 1.")


def _as_type(key: str, value: Any, kind: type) -> Any:
    try:
        return _BOOLEANS[str(value).lower()] if kind is bool else kind(str(value))
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise CspcError(f"{key} takes {wanted}, not {value!r}.") from None
