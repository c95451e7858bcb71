"""Checking and joining the arrays of a fitted model, which may have come from a damaged file."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def check_shapes(model: object, **axes_by_field: str) -> None:
    """Each field has a letter for each axis. Axes with the same letter must be equally long, and values finite."""
    lengths: dict[str, int] = {}
    for name, axes in axes_by_field.items():
        array = getattr(model, name)
        if array.ndim != len(axes) or array.shape != tuple(map(lengths.setdefault, axes, array.shape)):
            raise ValueError(f"'{name}' has the wrong shape")
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' holds a value that is not finite")


def end_to_end(parts: Sequence[T]) -> T:
    """One from several of a dataclass whose fields are all arrays."""
    kind: Any = type(parts[0])
    joined: T = kind(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(kind)))
    return joined
