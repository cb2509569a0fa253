"""The rules that put a question to the macro itself, by expanding a source with one thing changed."""

import re
from collections.abc import Iterator
from itertools import islice, product
from math import prod

from ...core.diagnostics import Path, did_you_mean, shorten
from ...core.parameters import is_list, is_ssm, value_type
from ...core.templates import names_used, rewrite, section, walk
from ...core.values import Json, is_record, scalar_text
from ...engine.syntax.loops import loop_keywords
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import MOST_TRIALS, Subject, listed

_SMALL_NUMBER = re.compile("[0-9]{1,4}")
_BODIES: dict[str, Json] = {
    "Resources": {"Type": "Custom::Stub"},
    "Outputs": {"Value": ""},
    "Conditions": {"Yield": True},
}
_NOT_OF_ITEMS = ("Where", "Keep", "LogicalId", "BatchSize")


def outer_pairings(subject: Subject) -> Iterator[Finding]:
    """A bare reference is suspect if selecting by the inner level, which is `Like` its target, gives another result."""
    for path, name, inner, outer in islice(_bare_references(subject), MOST_TRIALS):
        selected = f"{name}({inner}::Key)"
        source = _replaced(subject.document.tree, path, _selecting(subject.written(path), name, selected))
        trial = subject.trial(source, subject.known)
        if trial and trial.template != subject.expansion.template:
            cause = f"This {name} is the copy for the outer {outer}, although an inner level is Like {name}."
            fix = f"Write {selected} for the inner level's copy, or {name}({outer}::Key) for the outer one's."
            yield RULES["outer-pairing"].at(subject.document, path, cause, fix)


def _bare_references(subject: Subject) -> Iterator[tuple[Path, str, str, str]]:
    """Each bare reference to a loop that an inner level is `Like` under another variable.

    Gives its place, the loop's name, the inner level's variable and the loop's own.
    """
    for place, tree in subject.loops.outermost():
        for path, node in walk(tree, place):
            used = [node] if isinstance(node, str) and "DependsOn" in path[-2:] else names_used(node)
            for name in dict.fromkeys(text.partition(".")[0] for text in used):
                own = subject.loops.levels(("Resources", name))
                inner = [level for level in subject.loops.in_scope(path)[1:] if level.options.get("Like") == name]
                if inner and len(own) == 1 and inner[-1].variables != own[0].variables:
                    yield path, name, inner[-1].variables[0], own[0].variables[0]


def _replaced(tree: Json, place: Path, replacement: Json) -> Json:
    return rewrite(tree, lambda path, node: replacement if path == place else node)


def _selecting(node: Json, name: str, selected: str) -> Json:
    """The reference with `selected` in place of the bare name."""

    bare = re.compile(rf"(?:^|(?<=\$\{{)){re.escape(name)}(?=[.}}]|$)")
    return rewrite(node, lambda _, text: bare.sub(selected, text) if isinstance(text, str) else text)


def unmatched_keeps(subject: Subject) -> Iterator[Finding]:
    """The macro ignores a key that a parameter might supply. This tries the values that the parameters allow."""
    for place, (keyword, options) in subject.loops.options.items():
        keep = section(options, "Keep")
        if len(place) != 2 or not keep:
            continue
        kept = [tuple(map(str, path)) for path, node in walk(keep, into=is_record) if not is_record(node)]
        made = {origin.keys for origin in subject.copies(place).values()}
        missing = [keys for keys in kept if not _is_among(keys, made)]
        possible = _possible_keys(subject, place) if missing else None
        if possible is None:
            continue
        for keys in missing:
            if not _is_among(keys, possible):
                yield _unmatched(subject, (*keyword, "Keep"), keys, possible)


def _unmatched(subject: Subject, keep: Path, keys: tuple[str, ...], possible: set[tuple[str, ...]]) -> Finding:
    depth = next(depth for depth in range(len(keys)) if not _is_among(keys[: depth + 1], possible))
    choices = sorted({each[depth] for each in possible if each[:depth] == keys[:depth]})
    cause = f"The Keep key {shorten(keys[depth])} matches no item, whatever the parameters' values."
    fix = did_you_mean(keys[depth], choices) or f"The keys are: {listed(choices) or 'none'}."
    fix += " A deployed resource that has the kept name is deleted."
    return RULES["unmatched-keep"].at(subject.document, keep + keys[: depth + 1], cause, fix)


def _is_among(keys: tuple[str, ...], copies: set[tuple[str, ...]]) -> bool:
    return any(each[: len(keys)] == keys for each in copies)


def _possible_keys(subject: Subject, place: Path) -> set[tuple[str, ...]] | None:
    """The keys of a loop's items, before `Where`, under every allowed value. None if that cannot be told."""
    source = _items_only(subject, place)
    first = subject.trial(source, subject.known)
    if not first:
        return None
    declared = subject.document.section("Parameters")
    choices = {name: _allowed(declared.get(name)) for name in first.values_used}
    if not 0 < prod(map(len, choices.values())) <= MOST_TRIALS:
        return None
    keys = set()
    for values in product(*choices.values()):
        trial = subject.trial(source, subject.known | dict(zip(choices, values, strict=True)))
        if not trial or trial.values_used.keys() - choices.keys():
            return None
        keys |= {origin.keys for (part, _), origin in trial.origins.items() if (part, origin.loop) == place}
    return keys


def _items_only(subject: Subject, place: Path) -> Json:
    """The source with no loop but this and those that it is `Like`, each without its body and with every item."""
    document, loops = subject.document, subject.loops
    source = {name: document.tree[name] for name in ("Transform", "Parameters", "Mappings") if name in document.tree}
    conditions = document.section("Conditions").items()
    source["Conditions"] = {name: body for name, body in conditions if not loop_keywords("Conditions", body)}
    plain = [name for name in document.section("Resources") if ("Resources", name) not in loops.options]
    source["Resources"] = dict.fromkeys(["CountMacroStub", *plain], _BODIES["Resources"])
    shared: dict[str, Json] = {"Let": loops.lets, "Loops": {}}
    waiting = [place]
    for loop in waiting:  # It grows as it is read.
        options: Json = None
        for level in reversed(loops.levels(loop)):
            own = {key: value for key, value in level.options.items() if key not in _NOT_OF_ITEMS}
            options = own | {"ForEach": options} if options else own
            if "Like" in own and loops.named(own["Like"]) not in waiting:
                waiting.append(loops.named(own["Like"]))
        part = str(loop[0])
        name = loop[-1]
        if part == "Metadata":
            shared["Loops"][name] = options
        else:
            source.setdefault(part, {})[name] = _BODIES[part] | {"ForEach": options}
    return source | {"Metadata": {"CountMacro": shared}}


def _allowed(declaration: Json) -> list[str]:
    """Values that together give every item that the parameter can. Nothing if it is not bounded."""
    if not isinstance(declaration, dict) or is_ssm(declaration):
        return []
    allowed = declaration.get("AllowedValues")
    if isinstance(allowed, list):
        texts = [scalar_text(value) for value in allowed if isinstance(value, str | int | float)]
        return [",".join(texts)] if is_list(declaration) else texts
    least, most = str(declaration.get("MinValue", 0)), str(declaration.get("MaxValue"))
    if value_type(declaration) == "Number" and _SMALL_NUMBER.fullmatch(least) and _SMALL_NUMBER.fullmatch(most):
        return [str(number) for number in range(int(least), int(most) + 1)]
    return []
