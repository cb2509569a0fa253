"""`count-macro expand`: the template that CloudFormation would deploy, as text."""

import os
from contextlib import suppress
from typing import NamedTuple

from ..core.diagnostics import ExpansionError
from ..core.limits import DEFAULT_LIMITS
from ..core.values import Json, byte_length, encode
from ..documents.document import Include
from ..documents.relocation import relocate
from ..documents.writer import names_folder, to_json, to_yaml, write_atomically
from ..engine.expansion import apply_macros
from ..engine.pins import with_fixed_parameters, with_rule
from ..inputs.includes import inlined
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
        warnings += _unread_entries(expanded)
        warnings += findings_for_expand(expanded, inputs.macro_name)
        result, used = _with_needed_includes(expanded, inputs.macro_name)
        if _is_file(output):
            result = relocate(result, os.path.dirname(path) if os.path.isfile(path) else "", os.path.dirname(output))
        if pinned:
            result = with_rule(with_fixed_parameters(result, used), used, expanded.values, _MOST_BYTES)
        text = _text(result, output_format, expanded)
        if output != "-":
            write_atomically(output, text)
    return Written(text, warnings)


def _unread_entries(expanded: Expanded) -> list[Finding]:
    """An include that brings whole entries may bring loops, which nothing would expand once the macro is gone."""
    return [warning for warning in expanded.document.unread if "Fn::Transform" in warning.path[:3]]


def _with_needed_includes(expanded: Expanded, macro_name: str | None) -> tuple[Json, dict[str, Json]]:
    """The result, and the values that shaped it. An include stays as written if the result is the same that way."""
    whole, includes = expanded.expansion, expanded.document.includes
    result, needed = whole.template, list(includes)
    groups: dict[str, list[Include]] = {}
    for include in includes:
        groups.setdefault(encode(include.call), []).append(include)
    for group in groups.values():
        fewer = [include for include in needed if include.call != group[0].call]
        with suppress(ExpansionError):
            source = inlined(expanded.document.written.tree, fewer)
            trial = apply_macros(source, expanded.values, macro_name=macro_name).template
            if inlined(trial, includes) == whole.template:
                result, needed = trial, fewer
    used = {name: value for include in needed for name, value in include.values_used.items()}
    return result, whole.values_used | used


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
