"""`count-macro expand`: the template that CloudFormation would deploy, as text."""

import os
from contextlib import suppress
from typing import NamedTuple

from ..core.limits import DEFAULT_LIMITS
from ..core.values import Json, byte_length, encode
from ..documents.relocation import relocate
from ..documents.writer import names_folder, to_json, to_yaml, write_atomically
from ..engine.pins import with_fixed_parameters, with_rule
from ..inputs.inlining import unread_entries, with_needed_includes
from ..inputs.loader import Expanded, Inputs
from ..reporting.findings import Finding, InputError, UsageError, gathering
from .check.rules import findings_for_expand

_MOST_BYTES = DEFAULT_LIMITS.template_bytes


class OutputError(UsageError):
    """The output may not go where it should."""


class Written(NamedTuple):
    """The expanded template's text, and what to tell about it."""

    text: str
    warnings: list[Finding]


def expand_file(
    path: str, inputs: Inputs, *, output: str = "-", output_format: str | None = None, pinned: bool = True
) -> Written:
    """Unless `output` is `-`, the text is also written to that file, with local paths made right for it."""
    if names_folder(output):
        raise OutputError("It is a folder. Give a file's name.")
    if output_format is None:
        output_format = "json" if output.lower().endswith(".json") else "yaml"
    loaded = inputs.load(path)
    with gathering(loaded.warnings) as warnings:
        expanded = loaded.expand(trace=True)
        if output != "-":
            found = [loaded.config.file, loaded.project.file, *(each.file.path for each in expanded.document.includes)]
            _refuse_overwriting(output, [path, *inputs.parameters_files, *filter(None, found)])
        warnings += expanded.warnings
        warnings += unread_entries(expanded)
        warnings += findings_for_expand(expanded, inputs.macro_name)
        result, used = with_needed_includes(expanded, inputs.macro_name)
        if _is_file(output):
            result = relocate(result, os.path.dirname(path) if os.path.isfile(path) else "", os.path.dirname(output))
        if pinned:
            result = with_rule(with_fixed_parameters(result, used), used, expanded.values, _MOST_BYTES)
        text = _text(result, output_format, expanded)
        if output != "-":
            write_atomically(output, text)
    return Written(text, warnings)


def _is_file(output: str) -> bool:
    """Standard output, a pipe and a device have no folder that paths could start from."""
    return output != "-" and (os.path.isfile(output) or not os.path.exists(output))


def _refuse_overwriting(output: str, inputs: list[str]) -> None:
    target = os.path.realpath(output)
    for path in inputs:
        with suppress(OSError):  # A file that does not exist is not overwritten.
            read = os.fstat(0) if path == "-" else os.stat(path.removeprefix("file://"))
            if os.path.isfile(target) and os.path.samestat(read, os.stat(target)):
                raise OutputError("It is one of the input files. Write to another.")


def _text(template: Json, output_format: str, expanded: Expanded) -> str:
    """CloudFormation counts the indentation too, so a large result is written as compact JSON, which is also YAML."""
    text = to_json(template) if output_format == "json" else to_yaml(template)
    if byte_length(text) > _MOST_BYTES:
        text = encode(template) + "\n"
    if byte_length(text) > _MOST_BYTES:
        cause = f"The result would be {byte_length(text):,} bytes, over CloudFormation's limit of {_MOST_BYTES:,}."
        fix = "Make fewer or smaller copies, or loop over nested stacks."
        raise InputError(expanded.document.finding(("Resources",), cause, fix))
    return text
