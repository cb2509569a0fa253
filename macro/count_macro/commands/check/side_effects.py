"""Tells apart the cfn-lint findings that are true of the expansion, but not of the source."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from ...analysis.aws_transforms import source_path
from ...core.diagnostics import Path
from ...core.parameters import PSEUDO
from ...core.templates import section, strings, walk
from ...core.values import Json, as_list
from ...documents.reader import read_template
from ...engine.syntax.loops import loop_keywords, uses_variable
from ...reporting.findings import Finding, InputError
from .mentions import Mentions
from .subject import Subject
from .written_loops import entry_of

_UNUSED = ("W2001", "W7001", "W8001")
_UNUSED_VARIABLE, _NEEDLESS_JOIN = "W1019", "I1022"
_UNREACHABLE, _NEEDS_PACKAGING, _NEEDLESS_DEPENDENCY = "W1028", "W3002", "W3005"
_CONSTANT_CONDITION, _FIXED_ZONE, _FIXED_ARN = "W8003", "W3010", "I3042"
_BAD_DEFAULT = "E2015"
_SAMENESS = ("shared-name", "shared-value", "contested-value")
_NESTED_OUTPUT = re.compile(r"'Outputs\.\w+' is not one of")


class SideEffects:
    """The findings on one template that its author did not cause: the macro did, or an invented parameter value."""

    def __init__(self, subject: Subject, stand_ins: Mapping[str, str]) -> None:
        self._subject, self._document, self._expansion = subject, subject.document, subject.expansion
        self._origins, self._used = self._expansion.origins, self._expansion.values_used
        self._stand_ins = stand_ins
        words = (word for text in stand_ins.values() for word in text.split(",") if not word.isdigit())
        words = (word for word in words if not _holds_text(self._document.tree, word))
        self._invented = [re.compile(rf"(?<![a-z]){re.escape(word)}(?![a-z])", re.I) for word in words]

    def explain_own(self, finding: Finding) -> bool:
        """Whether one of our findings is on values that are equal, perhaps only because they come from a stand-in."""
        if finding.rule not in _SAMENESS or not self._rests_on_stand_in(finding.path):
            return False
        node = self._subject.written(finding.path)
        return uses_variable(node, self._subject.loops.variables(finding.path))

    def explain(self, rule: str, path: Path, message: str) -> bool:
        """Whether the finding, at this path of the result, is one of them."""
        if len(path) < 2:
            return False
        if any(word.search(message) for word in self._invented) or self._quotes_a_stand_in(path, message):
            return True
        kind, name = str(path[0]), str(path[1])
        quoted = message.partition("'")[2].partition("'")[0]
        if rule in _UNUSED:
            origin = self._origins.get((kind, name))
            return name in self._used or self._mentions.may_name(kind, origin.loop if origin else name)
        if rule == _BAD_DEFAULT:  # A given value stands in its place, and is checked where it is given.
            return self._subject.expanded.values.texts.get(name) is not None
        if rule == _UNUSED_VARIABLE:  # A computed name may use it in another copy.
            return self._subject.is_changed(path[:2]) and self._mentions.may_name("Parameters", quoted)
        if rule == _NEEDLESS_JOIN:  # Its path is that of the delimiter.
            return self._subject.is_changed(path[:-1])
        if rule == _CONSTANT_CONDITION:
            return bool(self._document.section(kind).get(name) != self._subject.made(path[:2]))
        if rule == _UNREACHABLE:
            return self._is_branch_of_the_macro(path)
        if rule == _NEEDS_PACKAGING:
            return os.path.exists(self._beside_the_template(self._subject.made(path)))
        if rule == _NEEDLESS_DEPENDENCY:
            # BatchSize adds some, and a loop's name stands for all its copies.
            written = self._written((kind, name, "DependsOn"))
            return quoted not in as_list(written)
        if rule == _FIXED_ZONE:
            return self._is_zone_from_elsewhere(path, quoted)
        if rule == _FIXED_ARN:
            return self._subject.is_changed(path) and not self._used.keys().isdisjoint(PSEUDO)
        if _NESTED_OUTPUT.match(message):  # `missing-output` takes its place, where the values are real.
            return not self._stand_ins or any(f"'Outputs.{name}'" in message for name in self._looped_outputs)
        return False

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self._document.tree)

    def _quotes_a_stand_in(self, path: Path, message: str) -> bool:
        """Whether it is about a value that the macro computed, in an entry that a stand-in shapes."""
        if not self._stand_ins or not isinstance(made := self._subject.made(path), str | int):
            return False
        row = self._expansion.record_path(path)
        if row and self._subject.written(row) == made:
            return False
        is_quoted = message.startswith((f"{made} ", f"'{made}' ")) and self._subject.is_changed(path)
        return is_quoted and self._rests_on_stand_in(source_path(self._expansion, path))

    def _rests_on_stand_in(self, place: Path) -> bool:
        """Whether the entry at this place of the source may read a stand-in, also through `Like` or `Let`."""
        loops = self._subject.loops
        return any(entry_of(place) in loops.readers(("Parameters", name)) for name in self._stand_ins)

    def _written(self, path: Path) -> Json:
        """What the source has in the place that made this one of the result."""
        return self._subject.written(source_path(self._expansion, path))

    def _beside_the_template(self, relative: Json) -> str:
        return os.path.join(os.path.dirname(self._document.name) or ".", str(relative))

    def _is_branch_of_the_macro(self, path: Path) -> bool:
        """Whether the macro wrote one of the conditions that lead here, or the test of one, or a part of that test."""
        tests = [(*path[: depth + 1], 0) for depth, step in enumerate(path) if step == "Fn::If"]
        if "Condition" in section(section(self._expansion.template, str(path[0])), str(path[1])):
            tests.append((*path[:2], "Condition"))
        return any(self._subject.is_changed(test) or self._subject.made(test) in self._decided for test in tests)

    @cached_property
    def _decided(self) -> list[str]:
        """The conditions that are not as written, and those that rest on them."""
        written, made = self._document.section("Conditions"), section(self._expansion.template, "Conditions")
        decided = [name for name, test in made.items() if written.get(name) != test]
        for name in decided:  # It grows as it is read.
            resting = (other for other, test in made.items() if any(n == {"Condition": name} for _, n in walk(test)))
            decided += [other for other in resting if other not in decided]
        return decided

    def _is_zone_from_elsewhere(self, path: Path, zone: str) -> bool:
        """cfn-lint has nothing against a zone from a parameter or a mapping, or one that is made from the region."""
        if self._written(path) == zone:
            return False
        if "AWS::Region" in self._used and not _holds_text(self._document.tree, zone):
            return True
        return _holds_text([self._used, self._document.section("Mappings")], zone)

    @cached_property
    def _looped_outputs(self) -> set[str]:
        """cfn-lint reads a nested stack's local template as it is written, so it knows no copy of these."""
        names: set[str] = set()
        entries = section(self._expansion.template, "Resources").values()
        places = [section(entry, "Properties").get(key) for entry in entries for key in ("TemplateURL", "Location")]
        for place in {place for place in places if isinstance(place, str)}:
            with suppress(InputError):
                outputs = read_template(self._beside_the_template(place)).section("Outputs")
                names.update(name for name, output in outputs.items() if loop_keywords("Outputs", output))
        return names


def _holds_text(tree: Json, part: str) -> bool:
    """Whether a key or a value has this in it."""
    return any(part in text for text in strings(tree))
