"""Data classes that start quickly."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Instance = TypeVar("Instance")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[Instance]) -> type[Instance]:
    """Only mypy keeps it frozen. Compiling the methods that would, for every class, takes a tenth of a short run."""
    return dataclass(eq=False, repr=False)(cls)
