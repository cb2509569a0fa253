"""Every rule that `check` adds to cfn-lint's. A name or ID that has been released keeps its meaning."""

from typing import NamedTuple

from ...core.diagnostics import Path
from ...documents.document import Document
from ...reporting.findings import Finding, Severity


class Rule(NamedTuple):
    """`id` is in cfn-lint's style, and its letter is the severity: E for what is certain to fail, W for the rest."""

    name: str
    id: str
    summary: str

    @property
    def severity(self) -> Severity:
        return "error" if self.id.startswith("E") else "warning"

    def at(self, document: Document, path: Path, cause: str, fix: str, copy: str = "") -> Finding:
        """`path` is a place in the source."""
        return document.finding(path, cause, fix, severity=self.severity, rule=self.name, copy=copy)


RULES = {
    rule.name: rule
    for rule in (
        Rule("missing-transform", "E9710", "The template needs the macro, but Transform does not list it"),
        Rule("transform-order", "E9711", "The macro is listed after SAM's transform or AWS::LanguageExtensions"),
        Rule("shared-name", "E9712", "Copies have the same physical name or export name"),
        Rule("left-as-data", "W9713", "A ForEach is no loop, or a %d stays although it looks like no format"),
        Rule("shared-value", "E9714", "Copies share what only one resource can have"),
        Rule(
            "contested-value", "W9715", "Copies may share what only one resource can have, or take it from each other"
        ),
        Rule("signal-count", "W9716", "A wait condition counts another number of signals than the copies send"),
        Rule("stale-name", "W9717", "A script names a resource that a loop has replaced with copies"),
        Rule("near-variable", "W9718", "A placeholder in plain text is nearly a variable of the loop"),
        Rule(
            "outer-pairing",
            "W9719",
            "A bare reference pairs with an outer level, while an inner one is Like its target",
        ),
        Rule("unmatched-keep", "W9720", "A Keep key matches no item, and no parameter could supply it"),
        Rule("bare-parameter", "W9721", "A parameter's bare name is compared with a variable"),
        Rule("per-copy-path", "W9722", "The macro makes a local path or a build setting, which packaging misses"),
        Rule("yaml-alias", "W9723", "The file has YAML aliases, which CloudFormation does not read"),
        Rule("too-many-references", "E9724", "The result has more than 60 different dynamic references"),
        Rule(
            "many-references",
            "W9725",
            "The result has more than 60 dynamic references, if repeats and unused ones count",
        ),
        Rule("out-of-reach", "W9726", "A loop stands where the macro does not look"),
        Rule("repeated-name", "W9727", "Several stacks of one nested template have the same physical or export name"),
        Rule("nested-parameter", "E9728", "A nested stack and its template disagree on a parameter"),
    )
}
