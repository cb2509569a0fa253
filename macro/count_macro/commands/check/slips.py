"""Finds text in a loop that was probably meant as a variable or a parameter, and would deploy as it is written."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ...core.diagnostics import Path, shorten
from ...core.placeholders import placeholders, tokenize
from ...core.templates import walk
from ...core.values import Json
from ...engine.syntax.expressions import heads
from ...engine.syntax.loops import DEFAULT_VARIABLE, uses_variable
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import Subject

# Shell operators (`${Zone:-a}`) and IAM's variables (`${aws:userid}`) do not match.
_VARIABLE = re.compile(r"\s*(?P<name>[A-Za-z]\w*)(?:\.[\w-]+)*(?P<arithmetic>\s+[-+*/%]\s.*)?\s*")
_ASSIGNED = re.compile(r"\b(?:for|read(?: -\w+)*)\s+(\w+)|\b(\w+)\s*:?=|\$(\w+)\s+in\b")
_MISBRACED = re.compile(rf"\$\(?{DEFAULT_VARIABLE}\b\)?|(?<![$\w]\{{)(?<!\$)\{{{DEFAULT_VARIABLE}\}}")
_DEFINING_KEYS = ("DefinitionSubstitutions", "Variables", "env")


def near_variables(subject: Subject) -> Iterator[Finding]:
    """In the text of an `Fn::Sub`, cfn-lint refuses such a name."""
    document = subject.document
    declared = {*document.section("Parameters"), *document.section("Resources")}
    foreign: dict[Path, set[str]] = {}
    for path, node in _looped_nodes(subject):
        for text in (path[-1], None if _is_sub(path) else node):
            if isinstance(text, str) and ("$" in text or "{" in text):
                for written, name, meant in _slips(subject, text, path):
                    if path[:2] not in foreign:
                        foreign[path[:2]] = _defined_names(document.locate(path[:2])[2].value)
                    if name not in foreign[path[:2]] and name not in declared:
                        cause = f"{shorten(written)} is left as text, since it names no variable of the loop."
                        yield RULES["near-variable"].at(document, path, cause, f"Did you mean {shorten(meant)}?")


def uncomputed_expressions(subject: Subject) -> Iterator[Finding]:
    """In plain text, the macro computes only what names a loop's variable."""
    parameters = subject.document.section("Parameters").keys()
    for path, node in _looped_nodes(subject):
        is_option = "ForEach" in path[2:] or path[-1] == "Count"  # There, parameters are enough.
        if isinstance(node, str) and not is_option and not _is_sub(path):
            for text in (placeholder.text for placeholder in placeholders(tokenize(node))):
                match = _VARIABLE.fullmatch(text)
                if match and match["arithmetic"] and parameters >= set(heads(text)):
                    cause = f"${{{shorten(text)}}} is left as text, since it names no variable of the loop."
                    yield RULES["near-variable"].at(subject.document, path, cause, "To compute it, add !Sub.")


def _is_sub(path: Path) -> bool:
    return path[-1] == "Fn::Sub" or path[-2:] == ("Fn::Sub", 0)


def _slips(subject: Subject, text: str, path: Path) -> Iterator[tuple[str, str, str]]:
    """What is written, the name in it, and what was probably meant."""
    variables = subject.variables(path)
    in_script = "UserData" in path or "\n" in text
    for placeholder in placeholders(tokenize(text)):
        match = _VARIABLE.fullmatch(placeholder.text)
        if not match or (name := match["name"]) in variables:
            continue
        for variable in variables:
            is_shell = (name.isupper() and not variable.isupper()) or (in_script and name[0].islower())
            if not is_shell and _is_near(name.lower(), variable.lower()):
                yield f"${{{placeholder.text}}}", name, f"${{{placeholder.text.replace(name, variable, 1)}}}"
                break
    if DEFAULT_VARIABLE in variables and (match := _MISBRACED.search(text)):
        yield match[0], DEFAULT_VARIABLE, f"${{{DEFAULT_VARIABLE}}}"


def _is_near(word: str, other: str) -> bool:
    """Whether one slip of the hand makes one of the other. Among short words, only a swap counts."""
    start = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(word, other, strict=False))))
    left, right = word[start:], other[start:]
    is_swap = left == right[1::-1] + right[2:]
    return is_swap or (len(other) > 3 and (left[1:] == right[1:] or left[1:] == right or left == right[1:]))


def _defined_names(entry: Json) -> set[str]:
    """The names that an entry's scripts assign, or that it defines for another tool to fill in."""
    names = set()
    for path, node in walk(entry):
        if isinstance(node, str):
            names |= {name for groups in _ASSIGNED.findall(node) for name in groups}
        if len(path) > 1 and path[-2] in _DEFINING_KEYS:
            names.add(str(path[-1]))
        if path and str(path[-1]).startswith("projection."):  # Athena's partitions, as in projection.region.type.
            names.add(str(path[-1]).split(".")[1])
    return names


def bare_parameters(subject: Subject) -> Iterator[Finding]:
    """The macro refuses this only where it can tell that no item has the name as its text."""
    parameters = subject.document.section("Parameters")
    for path, node in _looped_nodes(subject):
        if path[-1] in ("Fn::Equals", "Fn::Contains") and isinstance(node, list) and len(node) == 2:
            for index, (name, other) in enumerate((node, node[::-1])):
                is_bare = isinstance(name, str) and name in parameters
                if is_bare and uses_variable(other, subject.variables(path)):
                    cause = f"This compares a loop's variable with the word {shorten(name)}, not with the parameter."
                    fix = f"For the parameter's value, write !Ref {shorten(name)}."
                    yield RULES["bare-parameter"].at(subject.document, (*path, index), cause, fix)


def _looped_nodes(subject: Subject) -> Iterator[tuple[Path, Json]]:
    for place in subject.loops:
        if not any(place[:end] in subject.loops for end in range(len(place))):
            yield from walk(subject.document.locate(place)[2].value, place)
