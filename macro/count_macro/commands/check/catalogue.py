"""Every rule that `check` adds to cfn-lint's, and how one is switched off."""

from typing import Any, NamedTuple

from ...core.diagnostics import Path
from ...core.templates import descend, is_resource
from ...documents.document import Document
from ...reporting.findings import Finding, Severity


class Rule(NamedTuple):
    """A rule's name and summary. Its `id` is in cfn-lint's style, and starts with E for an error."""

    name: str
    id: str
    summary: str

    @property
    def severity(self) -> Severity:
        return "error" if self.id.startswith("E") else "warning"

    def at(self, document: Document, path: Path, cause: str, fix: str) -> Finding:
        """`path` is a place in the source."""
        return document.finding(path, cause, fix, severity=self.severity, rule=self.name)


# These stand for the findings that name no rule, where cfn-lint needs one.
MACRO_ERROR = Rule("macro-error", "E9700", "CountMacro cannot expand the template")
INPUT_WARNING = Rule("input-warning", "W9701", "A key, a tag or a parameter's value may not be read as it was meant")
STAND_IN = Rule("stand-in", "I9702", "A loop's parameter has no value, so a stand-in was linted")

RULES = {
    rule.name: rule
    for rule in (
        Rule("missing-transform", "E9710", "The template needs the macro, but Transform does not list it"),
        Rule("transform-order", "E9711", "The macro is listed after SAM's transform or AWS::LanguageExtensions"),
        Rule("shared-name", "E9712", "Copies have the same physical name or export name, which must be unique"),
        Rule("left-as-data", "W9713", "A ForEach is no loop, or a %d stays although it looks like no format"),
        Rule("shared-value", "E9714", "Copies share what only one resource can have"),
        Rule("contested-value", "W9715", "Copies may share what only one can have, or take it from each other"),
        Rule("signal-count", "W9716", "A wait condition counts another number of signals than the copies send"),
        Rule("stale-name", "W9717", "A script's signals do not reach the copies that wait for them"),
        Rule("near-variable", "W9718", "Text in a loop reads like a use of a variable, and stays text"),
        Rule("outer-pairing", "W9719", "A bare reference pairs with an outer level, past an inner one Like its target"),
        Rule("unmatched-keep", "W9720", "A Keep key matches no item, and no parameter could supply it"),
        Rule("per-copy-path", "E9722", "The macro makes a local path or a build setting, which packaging misses"),
        Rule("yaml-alias", "W9723", "The file has YAML aliases, which CloudFormation does not read"),
        Rule("too-many-references", "E9724", "The result has more than 60 different dynamic references"),
        Rule("many-references", "W9725", "The result has over 60 dynamic references, if repeats and unused ones count"),
        Rule("out-of-reach", "E9726", "A loop, a placeholder or an expression stands where the macro does not look"),
        Rule("repeated-name", "W9727", "Several stacks of one nested template have the same physical or export name"),
        Rule("nested-parameter", "E9728", "A nested stack and its template disagree on a parameter"),
        Rule("unread-field", "E9729", "Nothing reads a record's field, and its name is near one that is expected"),
        Rule("retyped-item", "E9730", "YAML changes the spelling of an item or field that becomes a key or text"),
        Rule("empty-policy", "E9731", "A loop leaves a policy's Statement, Action, Resource or Principal empty"),
        Rule("text-as-list", "W9732", "contains searches the text of a parameter that holds a list"),
        Rule("missing-output", "E9733", "A parent reads an output that its nested template does not make"),
        Rule("over-limit", "E9734", "Loops make a policy too long, or a tree of nested stacks too large"),
        Rule("near-limit", "W9735", "Loops bring a policy, a stack or a tree of nested stacks near its limit"),
        Rule("sam-sees-source", "E9736", "The SAM CLI runs before the macro, and fails or builds the wrong code"),
        Rule("module", "W9738", "A template that lists the macro has a module"),
        Rule("skipped-template", "W9739", "A nested template is not checked"),
        Rule("unused-entry", "W9740", "Nothing uses an entry of the template's Let or Loops"),
    )
}
SAM_VALIDATE = Rule("sam-sees-source", "W9737", "The SAM CLI runs before the macro, and `sam validate` fails")
ALL_RULES = (MACRO_ERROR, INPUT_WARNING, STAND_IN, *RULES.values(), SAM_VALIDATE)


def rule_of(finding: Finding) -> Rule:
    """For a finding that is not cfn-lint's."""
    if finding.rule == SAM_VALIDATE.name and finding.severity == "warning":
        return SAM_VALIDATE
    unnamed = MACRO_ERROR if finding.severity == "error" else INPUT_WARNING
    return next((rule for rule in ALL_RULES if rule.name == finding.rule), unnamed)


def is_ignored(finding: Finding, document: Document, config: Any) -> bool:
    """Whether one of our findings is switched off in a way that works for cfn-lint's, or by its rule's name.

    `config` is cfn-lint's, and has been told of the template's `Metadata`.
    """
    rule = rule_of(finding)
    if rule.id.startswith(tuple(config.mandatory_checks)):
        return False
    ignored = [str(entry) for entry in config.ignore_checks if entry]
    if rule.name in ignored or rule.id.startswith(tuple(ignored)):
        return True
    for depth in range(2, len(finding.path) + 1):
        node, _ = descend(document.tree, finding.path[:depth])
        if finding.path[0] == "Resources" and is_resource(node):
            listed, _ = descend(node, ("Metadata", "cfn-lint", "config", "ignore_checks"))
            return isinstance(listed, list) and (rule.id in listed or rule.name in listed)
    return False
