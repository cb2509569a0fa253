"""The rules that put a question to the macro itself, by expanding a source with one thing changed."""

from collections.abc import Iterator
from itertools import product
from math import prod

from ...core.diagnostics import Path, nearest, shorten
from ...core.parameters import is_list, is_ssm, value_type
from ...core.placeholders import sub_arguments, tokenize
from ...core.templates import names_used, rewrite, section, walk
from ...core.values import Json, is_record, scalar_text
from ...engine.syntax.loops import loop_keywords
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import MOST_TRIALS, Subject, listed

_NOT_OF_ITEMS = ("Where", "Keep", "LogicalId", "BatchSize")


def outer_pairings(subject: Subject) -> Iterator[Finding]:
    """A bare reference is suspect if selecting by the inner level, which is `Like` its target, gives another result."""
    tree, trials = subject.document.tree, 0
    if not any("Like" in level.options and "As" in level.options for p in subject.loops for level in subject.levels(p)):
        return
    for path, node in walk(tree):
        names = names_used(node) if "DependsOn" not in path[-2:] else [node]
        for name in dict.fromkeys(name.partition(".")[0] for name in names if isinstance(name, str)):
            levels, own = subject.in_scope(path), subject.levels(("Resources", name))
            inner = next((level for level in reversed(levels[1:]) if level.options.get("Like") == name), None)
            if not inner or len(own) != 1 or inner.variables == own[0].variables or trials >= MOST_TRIALS:
                continue
            trials += 1
            selected = f"{name}({inner.variables[0]}::Key)"
            other = subject.trial(_replaced(tree, path, _selecting(subject, node, name, selected)), subject.known)
            if other and other.template != subject.expansion.template:
                outer = own[0].variables[0]
                cause = f"This {name} is the copy for the outer {outer}, although an inner level is Like {name}."
                fix = f"Write {selected} for the inner level's copy, or {name}({outer}::Key) for the outer one's."
                yield RULES["outer-pairing"].at(subject.document, path, cause, fix)


def _replaced(tree: Json, place: Path, replacement: Json) -> Json:
    return rewrite(tree, lambda path, node: replacement if path == place else node)


def _selecting(subject: Subject, node: Json, name: str, selected: str) -> Json:
    def renamed(text: str) -> str:
        head, dot, attribute = text.strip().partition(".")
        return selected + dot + attribute if head == name else text

    if isinstance(node, str):
        return renamed(node)
    ((function, argument),) = node.items()
    if function == "Fn::Sub":
        text, variables = sub_arguments(argument)
        tokens = tokenize(text)
        text = "".join(token if isinstance(token, str) else f"${{{renamed(token.text)}}}" for token in tokens)
        return {function: [text, variables] if variables else text}
    return {function: [renamed(argument[0]), *argument[1:]] if isinstance(argument, list) else renamed(argument)}


def unmatched_keeps(subject: Subject) -> Iterator[Finding]:
    """The macro ignores a key that a parameter might supply. This tries the values that the parameters allow."""
    for place, (keyword, _) in subject.loops.items():
        levels = subject.levels(place)
        if len(place) != 2 or not levels or not is_record(keep := levels[0].options.get("Keep")):
            continue
        made = {origin.keys for origin in subject.copies(place).values()}
        kept = [tuple(map(str, path)) for path, node in walk(keep, into=is_record) if not is_record(node)]
        missing = [keys for keys in kept if not _is_among(keys, made)]
        if missing and (possible := _possible_keys(subject, place)) is not None:
            for keys in missing:
                if not _is_among(keys, possible):
                    depth = next(depth for depth in range(len(keys)) if not _is_among(keys[: depth + 1], possible))
                    choices = sorted({each[depth] for each in possible if each[:depth] == keys[:depth]})
                    near = nearest(keys[depth], choices)
                    cause = f"The Keep key {shorten(keys[depth])} matches no item, whatever the parameters' values."
                    fix = f"Did you mean {shorten(near)}?" if near else f"The keys are: {listed(choices) or 'none'}."
                    fix += " A deployed resource that has the kept name is deleted."
                    yield RULES["unmatched-keep"].at(
                        subject.document, (*keyword, "Keep", *keys[: depth + 1]), cause, fix
                    )


def _is_among(keys: tuple[str, ...], copies: set[tuple[str, ...]]) -> bool:
    return any(each[: len(keys)] == keys for each in copies)


def _possible_keys(subject: Subject, place: Path) -> set[tuple[str, ...]] | None:
    """The keys of a loop's items, before `Where`, under every allowed value. None if that cannot be told."""
    source = _items_only(subject, place)
    if not (first := subject.trial(source, subject.known)):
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
    document = subject.document
    source = {name: document.tree[name] for name in ("Transform", "Parameters", "Mappings") if name in document.tree}
    conditions = document.section("Conditions").items()
    source["Conditions"] = {name: body for name, body in conditions if not loop_keywords("Conditions", body)}
    stub = {"Type": "Custom::Stub"}
    plain = [name for name in document.section("Resources") if ("Resources", name) not in subject.loops]
    source["Resources"] = dict.fromkeys(["CountMacroStub", *plain], stub)
    waiting = [place]
    for part, name in waiting:
        options: Json = None
        for level in reversed(subject.levels((part, name))):
            own = {key: value for key, value in level.options.items() if key not in _NOT_OF_ITEMS}
            options = own | {"ForEach": options} if options else own
            if "Like" in own and ("Resources", own["Like"]) not in waiting:
                waiting.append(("Resources", own["Like"]))
        body = {"Resources": stub, "Outputs": {"Value": ""}}.get(str(part), {"Yield": True})
        source[str(part)] = section(source, str(part)) | {str(name): {**body, "ForEach": options}}
    return source


def _allowed(declaration: Json) -> list[str]:
    """Values that together give every item that the parameter can. Nothing if it is not bounded."""
    if not isinstance(declaration, dict) or is_ssm(declaration):
        return []
    if isinstance(allowed := declaration.get("AllowedValues"), list):
        texts = [scalar_text(value) for value in allowed if isinstance(value, str | int | float)]
        return [",".join(texts)] if is_list(declaration) else texts
    least, most = (str(declaration.get(bound, default)) for bound, default in (("MinValue", 0), ("MaxValue", "")))
    is_bounded = value_type(declaration) == "Number" and all(
        text.isdecimal() and len(text) < 5 for text in (least, most)
    )
    return list(map(str, range(int(least), int(most) + 1))) if is_bounded else []
