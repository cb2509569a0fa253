"""Reads TOML files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli as tomllib  # Python's own tomllib reads TOML 1.1, as the SAM CLI does, only from 3.15 on.

from ..reporting.findings import Finding, InputError
from .files import Files

_MOST_BYTES = 1_000_000


def read_toml(path: str, files: Files, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises `InputError`, which quotes nothing, since the file may hold a secret."""
    try:
        return tomllib.loads(files.read_text(path, _MOST_BYTES), parse_float=parse_float)
    except (ValueError, RecursionError) as error:
        line, column = getattr(error, "lineno", 0), getattr(error, "colno", 0)
        fix = "Check the quotes and brackets, avoid no-break spaces, and give each key and table once."
        raise InputError(Finding(files.name(path), "This is not valid TOML.", fix, line, column)) from None


def read_beside(module_file: str, name: str) -> dict[str, Any]:
    """One of the tables that ship with this package. `module_file` is the `__file__` of the module that owns it."""
    return tomllib.loads(Path(module_file).with_name(name).read_text("utf-8"))
