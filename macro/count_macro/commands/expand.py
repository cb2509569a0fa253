"""`count-macro expand`: the template that CloudFormation would deploy, as text."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ..core.parameters import PSEUDO, is_ssm, value_type
from ..core.templates import section
from ..core.values import Json
from ..documents.relocation import relocate
from ..documents.writer import names_folder, to_json, to_yaml, write_atomically
from ..inputs.loader import Inputs
from ..reporting.findings import Finding, UsageError, gathering
from .check.rules import transform_faults

_RULE = "PinnedByCountMacro"
_NAME_CONSTRAINTS = ("AllowedPattern", "MinLength", "MaxLength")


class OutputError(UsageError):
    """The output may not go where it should."""


class Written(NamedTuple):
    text: str
    warnings: list[Finding]


def expand_file(
    path: str, inputs: Inputs, *, output: str = "-", output_format: str | None = None, pinned: bool = False
) -> Written:
    """Unless `output` is `-`, the text is also written to that file, with local paths made right for it."""
    if names_folder(output):
        raise OutputError("It is a folder. Give a file's name.")
    loaded = inputs.load(path)
    with gathering(loaded.warnings) as warnings:
        if output != "-":
            _refuse_overwriting(output, [path, *inputs.parameters_files, *filter(None, [loaded.config.file])])
        expanded = loaded.expand()
        warnings += expanded.warnings
        warnings += (fault._replace(severity="warning") for fault in transform_faults(expanded, inputs.macro_name))
        expansion = expanded.expansion
        result = pin(expansion.template, expansion.values_used) if pinned else expansion.template
        if output != "-" and (os.path.isfile(output) or not os.path.exists(output)):
            result = relocate(result, os.path.dirname(path) if os.path.isfile(path) else "", os.path.dirname(output))
        is_json = output_format == "json" if output_format else output.lower().endswith(".json")
        text = to_json(result) if is_json else to_yaml(result)
        if output != "-":
            write_atomically(output, text)
    return Written(text, warnings)


def _refuse_overwriting(output: str, inputs: list[str]) -> None:
    for path in inputs:
        with suppress(OSError):  # A file that does not exist is not overwritten.
            read = os.fstat(0) if path == "-" else os.stat(path.removeprefix("file://"))
            if os.path.samestat(read, os.stat(os.path.realpath(output))) and os.path.isfile(os.path.realpath(output)):
                raise OutputError("It is one of the input files. Write to another.")


def pin(template: Json, values_used: Mapping[str, Json]) -> Json:
    """Makes CloudFormation refuse the template with other values than those that shaped it.

    AllowedValues holds for each member of a list, so a Rule demands that none is missing.
    """
    parameters, assertions = section(template, "Parameters"), []
    for name, value in values_used.items():
        members = list(dict.fromkeys(value)) if isinstance(value, list) else [value]
        default = ",".join(value) if isinstance(value, list) else value
        reason = f"This template was expanded for {name}={default}. Expand its source again to change that."
        tests: list[Json] = []
        if name in PSEUDO:
            tests = [{"Fn::Equals": [{"Ref": name}, value]}]
        else:
            pinned = {"Default": default, "AllowedValues": members, "ConstraintDescription": reason}
            parameters[name] = _holding_its_value(parameters[name]) | pinned
            if isinstance(value, list) and len(members) > 1:
                tests = [{"Fn::Contains": [{"Ref": name}, member]} for member in members]
        short_reason = f"This template was expanded for another value of {name}."
        assertions += [{"Assert": test, "AssertDescription": short_reason} for test in tests]
    result = {**template, "Parameters": parameters} if parameters else dict(template)
    if assertions:
        rules = section(template, "Rules")
        rule = next(rule for n in range(len(rules) + 1) if (rule := f"{_RULE}{n or ''}") not in rules)
        result["Rules"] = {**rules, rule: {"Assertions": assertions}}
    return result


def _holding_its_value(declaration: Json) -> dict[str, Json]:
    """Constraints on an SSM type hold for the name, whose value can change, so the type becomes the value's own."""
    if not is_ssm(declaration):
        return declaration if isinstance(declaration, dict) else {}
    kind = value_type(declaration).replace("List<String>", "CommaDelimitedList")
    return {key: value for key, value in declaration.items() if key not in _NAME_CONSTRAINTS} | {"Type": kind}
