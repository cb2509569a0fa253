"""`count-macro check`: every finding on a set of templates."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from os.path import realpath
from typing import NamedTuple

from ...analysis.nested import NOT_YET, Child, nested_templates
from ...analysis.symbols import Symbol
from ...documents.reader import read_text
from ...engine.syntax.loops import KEYWORDS, MACRO_NAME
from ...inputs.loader import Expanded, Inputs
from ...reporting.findings import Finding, InputError, gathering, in_order
from .lint import Linter
from .packaging import nested_parameters, passed_values
from .sharing import Stack, guards_of, values_across
from .subject import Subject


class Checked(NamedTuple):
    files: int
    findings: list[Finding]

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)


class _Pass(NamedTuple):
    """The findings on one file with one set of values."""

    file: str
    findings: list[Finding]
    is_expanded: bool = True


def check_files(
    paths: Iterable[str],
    inputs: Inputs,
    *,
    lint_config: str | None = None,
    fail_from: str | None = None,
    skip_unrelated: bool = False,
    doing: Callable[[str], None] = lambda _: None,
) -> Checked:
    """A fault in one file is a finding, and the others are still checked. `doing` is told of each step."""
    templates, files = [], 0
    with gathering() as findings:
        for path in dict.fromkeys(paths):
            try:
                if not skip_unrelated or path == "-" or _may_have_loops(read_text(path), inputs.macro_name):
                    files += 1
                    templates.append(inputs.load(path))
            except InputError as error:
                findings += error.findings
        declared = {name for loaded in templates for name in loaded.document.section("Parameters")}
        # A file that could not be read may be the one that declares a name.
        declared |= {given.name for given in inputs.parameters} if len(templates) < files else set()
        linters: dict[str | None, Linter] = {}
        own: list[_Pass] = []
        nested: list[_Pass] = []
        for number, loaded in enumerate(templates, 1):
            doing(f"Checking {loaded.document.name} ({number} of {len(templates)})")
            try:
                region = inputs.region or loaded.config.region
                linter = linters[region] = linters.get(region) or Linter(lint_config, fail_from, region)
                findings += linter.wanted(loaded.warnings, loaded.document)
                try:
                    expanded = loaded.expand(also_declared=declared, trace=True)
                except InputError as error:
                    own.append(_Pass(loaded.document.name, linter.wanted(error.findings, loaded.document), False))
                    continue
                # These are read first: they tell which of the values that their parent passes are secret.
                children = list(nested_templates(expanded, inputs.macro_name))
                own.append(_Pass(loaded.document.name, list(linter.findings(expanded, inputs.macro_name))))
                nested += _nested(expanded, children, linter, inputs.macro_name, region, doing)
            except InputError as error:
                findings += error.findings
        findings += _once(own, nested)
    return Checked(files, in_order(findings))


def _may_have_loops(text: str, macro_name: str | None) -> bool:
    """Judged from the text, so that a broken template is checked and a file of another kind is never parsed."""
    loop = rf"""\b(?:(?:{"|".join(KEYWORDS)}|ExplodeMap)["']?\s*:|{re.escape(macro_name or MACRO_NAME)}\b)"""
    return bool(re.search(r"""(?m)^ *["']?Resources["']?\s*:|"Resources"\s*:""", text)) and all(
        re.search(pattern, text) for pattern in (loop, r"\w::\w")
    )


def _nested(
    parent: Expanded,
    children: list[Child | InputError],
    linter: Linter,
    macro_name: str | None,
    region: str | None,
    doing: Callable[[str], None],
) -> Iterator[_Pass]:
    stacks, linted = {"": Stack(Subject(parent, macro_name))}, set()
    for child in children:
        if isinstance(child, InputError):
            yield _Pass(child.findings[0].file, linter.wanted(child.findings, parent.document), False)
            continue
        # cfn-lint and the rules would take the mark of an unknown value for the value.
        texts = {name: None if text == NOT_YET else text for name, text in child.expanded.values.texts.items()}
        expanded = replace(child.expanded, values=replace(child.expanded.values, texts=texts))
        document = expanded.document
        above, _, logical_id = child.name.rpartition("/")
        # What an Fn::ForEach makes is not among its template's resources.
        if (caller := stacks.get(above)) and (call := caller.subject.resources.get(logical_id)):
            faults = list(nested_parameters(caller.subject, call, document))
            yield _Pass(caller.subject.document.name, linter.wanted(faults, caller.subject.document))
            passed = (passed_values(caller.subject, call) or {}).items()
            symbols = {name: value for name, value in passed if isinstance(value, Symbol) and not value.optional}
            subject = Subject(expanded, macro_name, child.name, symbols)
            stacks[child.name] = Stack(
                subject, caller.is_copy or bool(call.origin), caller.guards | guards_of(call.present)
            )
        else:
            stacks[child.name] = Stack(Subject(expanded, macro_name, child.name))
        if (identity := (document.name, frozenset(texts.items()))) not in linted:
            linted.add(identity)
            doing(f"Checking {document.name} as {child.name}")
            found = (_in_stack(finding, child.name) for finding in linter.findings(expanded, macro_name))
            yield _Pass(document.name, [*linter.wanted(document.warnings, document), *found])
    if len(stacks) > 1:
        documents = {stack.subject.document.name: stack.subject.document for stack in stacks.values()}
        for finding in dict.fromkeys(values_across([*stacks.values()])):
            yield _Pass(finding.file, linter.wanted([finding], documents[finding.file]))


def _in_stack(finding: Finding, stack: str) -> Finding:
    """cfn-lint's advice on a file that nobody named does not fail the command."""
    severity = "warning" if finding.rule.startswith(("W", "I")) else finding.severity
    return finding._replace(severity=severity, copy=", ".join(filter(None, (stack, finding.copy))))


def _once(own: list[_Pass], nested: list[_Pass]) -> Iterator[Finding]:
    """A rule speaks of a place in the first pass that has it. A file's parents may give values that it lacks."""
    expanded_as_child = {realpath(each.file) for each in nested if each.is_expanded}
    passes = [each for each in own if each.is_expanded or realpath(each.file) not in expanded_as_child] + nested
    seen: set[object] = set()
    for each in passes:
        keys = [
            (realpath(found.file), found.line, found.column, found.rule or found.severity) for found in each.findings
        ]
        yield from (found for found, key in zip(each.findings, keys, strict=True) if key not in seen)
        seen.update(keys)
