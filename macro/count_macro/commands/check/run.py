"""`count-macro check`: every finding on a set of templates."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from os.path import realpath
from typing import NamedTuple

from ...engine.syntax.loops import KEYWORDS, MACRO_NAME
from ...inputs.loader import Inputs, Loaded
from ...reporting.findings import Finding, InputError, gathering, in_order
from .lint import Linter
from .nesting import Tree
from .subject import Subject


class Checked(NamedTuple):
    """The result of a run. `environments` are those that a run over a folder found."""

    files: int
    findings: list[Finding]
    environments: tuple[str, ...] = ()

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)


class _Pass(NamedTuple):
    """The findings on one file with one set of values."""

    file: str
    findings: list[Finding]
    is_expanded: bool = True
    is_nested: bool = False


@dataclass
class Checker:
    """Checks templates under one cfn-lint configuration. Keep one for many runs, since it loads cfn-lint's rules.

    cfn-lint's findings at `fail_from` or a higher level are errors. `doing` is told of each step.
    """

    lint_config: str | None = None
    fail_from: str | None = None
    doing: Callable[[str], None] = lambda _: None
    _linters: dict[str | None, Linter] = field(default_factory=dict, init=False)

    def template(self, path: str, inputs: Inputs, also_declared: Collection[str] = ()) -> list[Finding]:
        """Every finding on one template and its nested templates. `also_declared` is as for `Loaded.expand`."""
        return self.files([path], inputs, also_declared=also_declared).findings

    def files(
        self, paths: Iterable[str], inputs: Inputs, *, skip_unrelated: bool = False, also_declared: Collection[str] = ()
    ) -> Checked:
        """A fault in one file is a finding, and the others are still checked."""
        templates, files = [], 0
        with gathering() as findings:
            for path in dict.fromkeys(paths):
                try:
                    may_skip = skip_unrelated and path != "-"
                    if may_skip and not _may_have_loops(inputs.files.read_text(path), inputs.macro_name):
                        continue
                    files += 1
                    templates.append(inputs.load(path))
                except InputError as error:
                    findings += error.findings
            declared = {name for loaded in templates for name in loaded.document.section("Parameters")}
            declared.update(also_declared)
            if len(templates) < files:  # A file that could not be read may be the one that declares a name.
                declared |= {given.name for given in inputs.parameters}
            passes: list[_Pass] = []
            try:
                for number, loaded in enumerate(templates, 1):
                    self.doing(f"Checking {loaded.document.name} ({number} of {len(templates)})")
                    try:
                        passes += self._passes(loaded, declared, findings)
                    except InputError as error:
                        findings += error.findings
            finally:  # An error from AWS ends the run, and carries what was found until then.
                findings += _once(passes)
        return Checked(files, in_order(findings))

    def _passes(self, loaded: Loaded, declared: set[str], findings: list[Finding]) -> Iterator[_Pass]:
        """The reader's warnings, which depend on no value, go to `findings`."""
        document, region = loaded.document, loaded.inputs.region or loaded.config.region
        if region not in self._linters:
            self._linters[region] = Linter(self.lint_config, self.fail_from, region)
        linter = self._linters[region]
        findings += linter.wanted(loaded.warnings, document)
        try:
            expanded = loaded.expand(also_declared=declared, trace=True)
        except InputError as error:
            yield _Pass(document.name, linter.wanted(error.findings, document), is_expanded=False)
            return
        tree = Tree(Subject(expanded, loaded.inputs.macro_name, region))
        yield _Pass(document.name, list(linter.findings(tree.root)))
        yield from self._nested_passes(tree, linter)

    def _nested_passes(self, tree: Tree, linter: Linter) -> Iterator[_Pass]:
        root = tree.root.document
        for error in tree.errors:
            yield _Pass(error.findings[0].file, linter.wanted(error.findings, root), is_expanded=False, is_nested=True)
        documents = {root.name: root}
        linted = set()
        for subject in (stack.subject for name, stack in tree.stacks.items() if name):
            document = documents[subject.document.name] = subject.document
            identity = document.name, frozenset(subject.expanded.values.texts.items())
            if identity not in linted:
                linted.add(identity)
                self.doing(f"Checking {document.name} as {subject.stack}")
                found = (_in_stack(finding, subject.stack) for finding in linter.findings(subject))
                yield _Pass(document.name, [*linter.wanted(document.warnings, document), *found], is_nested=True)
        for finding in tree.findings():
            yield _Pass(finding.file, linter.wanted([finding], documents.get(finding.file, root)), is_nested=True)


def _may_have_loops(text: str, macro_name: str | None) -> bool:
    """Judged from the text, so that a broken template is checked and a file of another kind is never parsed."""
    loop = rf"""\b(?:(?:{"|".join(KEYWORDS)}|ExplodeMap)["']?\s*:|{re.escape(macro_name or MACRO_NAME)}\b)"""
    resources = r"""(?m)^ *["']?Resources["']?\s*:|"Resources"\s*:"""
    return all(re.search(pattern, text) for pattern in (resources, loop, r"\w::\w"))


def _in_stack(finding: Finding, stack: str) -> Finding:
    """cfn-lint's advice on a file that nobody named does not fail the command."""
    severity = "warning" if finding.rule.startswith(("W", "I")) else finding.severity
    return finding._replace(severity=severity, copy=", ".join(filter(None, (stack, finding.copy))))


def _once(passes: list[_Pass]) -> Iterator[Finding]:
    """A rule speaks of a place in the first pass that has it. A file's parents may give values that it lacks."""
    expanded_as_child = {realpath(each.file) for each in passes if each.is_nested and each.is_expanded}
    seen: set[object] = set()
    for each in sorted(passes, key=lambda each: each.is_nested):
        if each.is_nested or each.is_expanded or realpath(each.file) not in expanded_as_child:
            yield from (finding for finding in each.findings if _place_and_rule(finding) not in seen)
            seen.update(map(_place_and_rule, each.findings))


def _place_and_rule(finding: Finding) -> tuple[object, ...]:
    return realpath(finding.file), finding.line, finding.column, finding.rule or finding.severity
