"""Checks and conversions of what callers pass in."""

import inspect
import json
import operator
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Experiment = str | os.PathLike[str] | Mapping[str, Any]
"""A preset's name, the path of a TOML file, or such a file's contents as a dict."""


def to_json(keys: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise TypeError(f"expected numbers, text, booleans, lists, dicts, paths or arrays, not {type(value).__name__}")

    return json.dumps(dict(keys), default=plain, allow_nan=False)


def resolve(experiment: Experiment, settings: Mapping[str, Any] | None) -> str:
    """The experiment as TOML text that needs no other file."""
    if isinstance(experiment, Mapping):
        return _native.resolve(None, to_json(experiment), to_json(settings or {}))
    return _native.resolve(os.fspath(experiment), "{}", to_json(settings or {}))


def whole(name: str, value: int, lowest: int, highest: int = 2**64 - 1) -> int:
    if not lowest <= operator.index(value) <= highest:
        raise ValueError(f"expected {name} from {lowest} to {highest}, not {value}")
    return int(value)


def finite(name: str, values: ArrayLike, shape: tuple[int | None, ...]) -> NDArray[np.float32]:
    """A contiguous array of this shape, in which `None` stands for any length."""
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(values, dtype=np.float32)
    if array.ndim != len(shape) or any(
        wanted not in (None, got) for wanted, got in zip(shape, array.shape, strict=True)
    ):
        expected = ", ".join("n" if length is None else str(length) for length in shape)
        raise ValueError(f"expected {name} of shape [{expected}], not {list(array.shape)}")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"expected finite {name}, but there is a NaN or an infinity at {place}")
    return array


def takes_a_seed(function: Callable[..., Any]) -> bool:
    """Whether its third parameter is named `seed`, or has no default."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # A compiled function need not have a signature.
        return False
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return len(positional) > 2 and (positional[2].name == "seed" or positional[2].default is inspect.Parameter.empty)
