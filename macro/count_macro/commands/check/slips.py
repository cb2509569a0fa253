"""Finds text in a loop that was probably meant as a variable or a parameter, and would deploy as it is written."""

import re
from collections.abc import Iterator

from ...core.diagnostics import Path, shorten
from ...core.placeholders import Placeholder, placeholders, tokenize
from ...core.templates import FOREIGN_LOOP, strings, walk
from ...core.values import Json
from ...engine.compiler.filters import FILTERS
from ...engine.syntax.expressions import heads, parse_or_none
from ...engine.syntax.loops import CYCLE, DEFAULT_VARIABLE, EXPANDED_SECTIONS, expressions_in
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import Subject, listed, meant
from .written_loops import entry_of

_MAY_BE_A_USE = re.compile(rf"[${{<.:]|{DEFAULT_VARIABLE}")
# Inside a placeholder: `Tier.Size + 1`, but neither the shell's `Zone:-a` nor IAM's `aws:userid`.
_VARIABLE = re.compile(r"\s*(?P<name>[A-Za-z]\w*)(?:\.[\w-]+|::[A-Z]\w+)*(?P<arithmetic>\s+[-+*/%]\s.*)?\s*")
# Inside a placeholder: `upper(Each.Name)`.
_CALL = re.compile(r"\s*(?P<function>\w+)\(\s*(?P<argument>(?P<name>\w+)[\w.:-]*).*\)\s*")
# A whole value: `Each`, `Tier.Size` or `Tier::Key`. `Tier` alone is an ordinary word.
_BARE = re.compile(rf"(?P<name>{DEFAULT_VARIABLE}|\w+(?=[.:]))(?:\.[A-Z][\w.-]*|::[A-Z]\w+)?")
# `{{ Tier.Size | upper }}`, `<%= Tier %>`, `#{Tier}` and `%{Tier}`.
_USE = r"(?P<use>(?P<name>\w+)(?:\.[\w-]+|::\w+)*(?:\s*\|\s*\w+)*)"
_OTHER_BRACES = re.compile(r"(?:\{\{|<%=|[#%]\{)\s*" + _USE + r"\s*(?:\}\}?|%>)")
# `$Each`, `$(Each)` and `{Each}`; then `Each.Size` with nothing around it.
_WRONG_BRACES = re.compile(r"(?:\$\(?|(?<!\$)\{)(?P<use>Each\b(?:\.[A-Z]\w*|::\w+)*)[)}]?")
_NO_BRACES = re.compile(r"(?<![\w$({\[!])(?P<use>Each(?:\.|::)[A-Z]\w*)")
# In a script: `for x`, `read x`, `x=1` and `$x in`.
_ASSIGNED = re.compile(r"\b(?:for|read(?: -\w+)*)\s+(\w+)|\b(\w+)\s*:?=(?!=)|\$(\w+)\s+in\b")
# `Stages | contains`, unless it looks for a comma or a quote, and so means the text.
_CONTAINS = re.compile(r"(?<![\w.:])(\w+)(?:\s*\|\s*(?:lower|upper))*\s*\|\s*contains\b(?!\s*'[^']*[,\"])")
_DEFINING_KEYS = ("DefinitionSubstitutions", "Variables", "env", "parameters")
_NAMING_KEYS = {"Ref", "Fn::GetAtt", "DependsOn", "Condition", "As", "Like"}
_FACTS_ELSEWHERE = {  # Terraform's and Jinja's.
    "count.index": "::Index",
    "each.key": "::Key",
    "each.value": "",
    "loop.index": "::Number",
    "loop.index0": "::Index",
}


def written_texts(tree: Json, place: Path) -> Iterator[tuple[Path, str]]:
    """Every key and value that is text, with its path."""
    for path, node in walk(tree, place):
        yield from ((path, text) for text in (path[-1], node) if isinstance(text, str))


def near_variables(subject: Subject) -> Iterator[Finding]:
    """In the text of an `Fn::Sub`, cfn-lint refuses a placeholder with an unknown name."""
    for place, tree in subject.loops.outermost():
        foreign = defined_names(subject, place)
        for path, text in written_texts(tree, place):
            is_name = text.endswith(CYCLE) or not _NAMING_KEYS.isdisjoint(path[-2:])
            if is_name or not _MAY_BE_A_USE.search(text):
                continue
            variables = [name for name in subject.loops.variables(path) if name not in foreign]
            slips = list(_outside_placeholders(text, variables, is_key=text == path[-1]))
            if path[-1] != "Fn::Sub" and path[-2:] != ("Fn::Sub", 0):
                slips += _in_placeholders(subject, text, path, foreign)
            for written, fix in slips:
                cause = f"{shorten(written)} is left as text, since the macro reads no variable in it."
                yield RULES["near-variable"].at(subject.document, path, cause, fix)


def _outside_placeholders(text: str, variables: list[str], *, is_key: bool) -> Iterator[tuple[str, str]]:
    """A variable in another tool's braces, or in none. Gives what is written, and the fix."""
    bare = _BARE.fullmatch(text)
    if bare and bare["name"] in variables and not is_key:
        yield text, f"Did you mean !Ref {shorten(text)}?"
        return
    literal = " ".join(token for token in tokenize(text) if isinstance(token, str))
    for match in _OTHER_BRACES.finditer(literal):
        use = match["use"] if match["name"] in variables else _in_our_words(match["use"], variables)
        if use:
            yield match[0], _suggestion(use)
    literal = _OTHER_BRACES.sub(" ", literal)
    found = _WRONG_BRACES.search(literal) or _NO_BRACES.search(literal)
    if found and DEFAULT_VARIABLE in variables:
        yield found[0], _suggestion(found["use"])


def _in_placeholders(subject: Subject, text: str, path: Path, foreign: set[str]) -> Iterator[tuple[str, str]]:
    """Placeholders in plain text that the macro takes for someone else's. Gives what is written, and the fix."""
    for placeholder in placeholders(tokenize(text)):
        names = heads(placeholder.text)
        if "${" in placeholder.text:
            if _is_left_with_a_filter(subject, placeholder):
                yield f"${{{placeholder.text}}}", "Compute the name of a variable or a parameter."
        elif names and names[0] not in foreign and names[0] not in subject.loops.variables(path):
            in_script = "UserData" in path or "\n" in text
            if fix := _fix(subject, placeholder.text, path, in_script):
                yield f"${{{placeholder.text}}}", fix


def _is_left_with_a_filter(subject: Subject, computed: Placeholder) -> bool:
    """Only the result tells whether the name in `${Owner${Each} | upper}` came out as a known one."""
    literal = " ".join(token for token in computed.tokens if isinstance(token, str))
    if FILTERS.keys().isdisjoint(re.findall(r"\|\s*(\w+)", literal)):
        return False
    pattern = "".join(re.escape(token) if isinstance(token, str) else r"[^{}]*" for token in computed.tokens)
    return any(re.search(rf"\$\{{{pattern}\}}", text) for text in strings(subject.expansion.template))


def _fix(subject: Subject, text: str, path: Path, in_script: bool) -> str | None:
    """None if the placeholder is the macro's after all, or does not look as if it was meant to be."""
    variables = subject.loops.variables(path)
    parameters = [*subject.document.section("Parameters"), *subject.loops.lets]
    if use := _in_our_words(text.strip(), variables):
        return _suggestion(use)

    call = _CALL.fullmatch(text)
    if call and call["name"] in variables and call["function"] not in subject.declared:
        filter_name = call["function"] if call["function"] in FILTERS else "FILTER"
        return _suggestion(f"{call['argument']} | {filter_name}")

    names = heads(text)
    expression = parse_or_none(text)
    has_our_filter = expression is not None and any(call.filter in FILTERS for call in expression.calls)
    if has_our_filter and names[0] not in parameters:
        near = meant(names[0], [*variables, *parameters])
        return _suggestion(text.replace(names[0], near, 1)) if near else f"In scope: {listed(variables)}."

    plain = _VARIABLE.fullmatch(text)
    if not plain or any(name in variables for name in names):
        return None
    if plain["arithmetic"] and all(name in parameters for name in names):
        is_option = "ForEach" in path[2:] or path[-1] == "Count" or path[0] == "Metadata"
        return None if is_option else "To compute it, add !Sub."  # In an option, parameters are enough.

    name = plain["name"]
    near = meant(name, variables)
    if near is None or name in subject.declared:
        return None
    is_the_shells = (name.isupper() and not near.isupper()) or (in_script and name[0].islower())
    return None if is_the_shells else _suggestion(text.replace(name, near, 1))


def _in_our_words(use: str, variables: list[str]) -> str | None:
    """The expression for what another tool writes as `use`."""
    if not variables:
        return None
    if use.startswith("each.value."):
        return variables[0] + use.removeprefix("each.value")
    return variables[0] + _FACTS_ELSEWHERE[use] if use in _FACTS_ELSEWHERE else None


def _suggestion(expression: str) -> str:
    return f"Did you mean ${{{shorten(expression)}}}?"


def defined_names(subject: Subject, place: Path) -> set[str]:
    """The names that the scripts of the entry at this place assign, or that it defines for another tool to fill in."""
    names = set()
    for path, node in walk(subject.written(entry_of(place)), entry_of(place)):
        if isinstance(node, str):
            names |= {name for groups in _ASSIGNED.findall(node) for name in groups}
        match path:
            case [*_, str(key), name] if key in _DEFINING_KEYS:
                names.add(str(name))
            case [*_, "Fn::Sub", 1, str(name)]:
                names.add(name)
            case [*_, str(key)] if key.startswith("projection."):  # Athena's partitions, as in projection.region.type.
                names.add(key.split(".")[1])
            case [*_, str(key), 0] if key.startswith(FOREIGN_LOOP):
                names.add(str(node))
    return names


def texts_as_lists(subject: Subject) -> Iterator[Finding]:
    """On text, `contains` finds any part: `preprod,dev` contains `prod`."""
    document = subject.document
    fixes = {}
    for name, value in subject.expansion.values_used.items():
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
            fixes[name] = f"Write {name} | json | contains."
        elif isinstance(value, str) and "," in value:
            fixes[name] = f"Give {name} the type CommaDelimitedList, or write {name} | split ',' | contains."
    if not fixes:
        return
    for part in (*EXPANDED_SECTIONS, "Metadata"):
        for path, text in written_texts(document.tree.get(part), (part,)):
            expressions = [text] if path[-1] == "Ref" else expressions_in(text)
            for name in _CONTAINS.findall(" ; ".join(expressions)):
                if name in fixes:
                    cause = f"{name} holds a list as text, in which contains also finds a part of an item."
                    yield RULES["text-as-list"].at(document, path, cause, fixes[name])
