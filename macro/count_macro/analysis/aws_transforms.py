"""The transforms that AWS runs after the macro: `Fn::ForEach` and SAM applied, and places in the result traced back."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..core.diagnostics import Fault, Path, Unknown, shorten
from ..core.limits import DEFAULT_LIMITS
from ..core.templates import FOREIGN_LOOP, descend, holds_key, is_sam, listed_transforms, section, transform_names, walk
from ..core.values import NO_VALUE, Json, as_list, function_name, ref_name
from ..engine.expansion import Expansion
from ..engine.syntax.sam import SAM_TRANSFORM
from .resolver import FALSE, TRUE, Lookup, Resolver
from .serverless import Refused, Translation, needs_sam, translate
from .symbols import unknown

LANGUAGE_EXTENSIONS = "AWS::LanguageExtensions"
# The keys under which text names something, or is filled in. In any other value `${X}` stays as it is written.
_FILLED = ("Fn::Sub", "Ref", "Fn::GetAtt", "Condition", "DependsOn")


@dataclass(eq=False)
class Unresolved(Exception):
    """A fault, with its place in the expanded template."""

    path: Path
    fault: Fault


@contextmanager
def at(*path: str) -> Iterator[None]:
    """Gives a place to the faults of a `Resolver`."""
    try:
        yield
    except Fault as fault:
        raise Unresolved(path, fault) from None
    except RecursionError:
        raise Unresolved(path, Fault("The conditions depend on each other too deeply.", "Shorten the chain.")) from None


def other_transforms(template: Json, sections: Collection[str] = ()) -> list[Json]:
    """The other macros and includes that can change any resource, in order and with their parameters.

    These stand at the top, directly under Resources, or anywhere in `sections`.
    """
    holders = [template, section(template, "Resources")]
    holders += [node for name in sections for _, node in walk(template.get(name)) if isinstance(node, dict)]
    written = [template.get("Transform"), *(holder.get("Fn::Transform") for holder in holders)]
    found = []
    for listed in filter(None, written):
        entries = as_list(listed)
        for entry, name in zip(entries, listed_transforms(entries), strict=True):
            if name not in (SAM_TRANSFORM, LANGUAGE_EXTENSIONS):
                found.append([name, section(entry, "Parameters")])
    return found


def has_other_macros(template: Json) -> bool:
    return bool(other_transforms(template)) or holds_key(template, "Fn::Transform")


def transformed(template: Json, lookup: Lookup, secrets: Collection[str]) -> Translation:
    """The template after AWS's transforms. Raises `Unresolved`, or `Refused` with SAM's own messages.

    Where another macro may be what mends it, a template that SAM refuses keeps its SAM resources.
    """
    template = unrolled(template, lookup, secrets)
    if not any(map(needs_sam, template["Resources"].values())):
        return Translation(template)
    try:
        return _translated(template, lookup, secrets)
    except Refused:
        if has_other_macros(template) or SAM_TRANSFORM not in transform_names(template):
            return Translation(template)
        raise


def check_size(translation: Translation) -> None:
    count, most = len(translation.template["Resources"]), DEFAULT_LIMITS.resources
    if translation.sources and count > most:
        cause = f"With what SAM generates the template has {count} resources, over CloudFormation's limit of {most}."
        raise Unresolved(("Resources",), Fault(cause, "Move some into nested stacks."))


def _translated(template: dict[str, Json], lookup: Lookup, secrets: Collection[str]) -> Translation:
    """SAM writes the values that it is given into names and properties, so it gets only those that may be shown."""
    resolver = Resolver(template, lookup, secrets)
    if LANGUAGE_EXTENSIONS in transform_names(template):
        with at("Resources"):
            resources = template["Resources"].items()
            settled = {name: _settled(body, resolver) for name, body in resources if needs_sam(body)}
            shared = {"Globals": _settled(template["Globals"], resolver)} if "Globals" in template else {}
        template = template | shared | {"Resources": template["Resources"] | settled}
    pseudo = {name: {"Ref": name} for name in ("AWS::Region", "AWS::Partition")}
    declared = section(template, "Parameters")
    with at("Parameters"):
        resolved = {name: resolver.value({"Ref": name}) for name in (*declared, *pseudo)}
    known = {name: value for name, value in resolved.items() if name not in secrets and _is_known(value)}
    region = known.get("AWS::Region", "us-east-1")
    with suppress(Refused):
        return translate(template, pseudo | known, region)
    # A few properties, such as AutoPublishAlias, must have a value. A stand-in differs when that value does.
    stand_ins = {name: name + unknown(resolved[name]).digest[:4] for name in declared}
    return translate(template, stand_ins | known, region)


def _is_known(value: Json) -> bool:
    return all(isinstance(item, str) for item in as_list(value))


def _settled(node: Json, resolver: Resolver) -> Json:
    """With the functions applied that AWS::LanguageExtensions applies, as far as SAM would refuse them."""
    match node:
        case {"Fn::If": [str(test), then, otherwise]} if resolver.condition(test) in (TRUE, FALSE):
            return _settled(then if resolver.condition(test) == TRUE else otherwise, resolver)
        case dict() if function_name(node):
            value, is_secret = resolver.watched(node)
            is_text = _is_known(value) and not re.fullmatch(r"[-0-9.]+|true|false", str(value))
            return value if is_text and not is_secret else node
        case dict():
            fields = {key: _settled(field, resolver) for key, field in node.items()}
            return {key: field for key, field in fields.items() if ref_name(field) != NO_VALUE}
        case list():
            items = [_settled(item, resolver) for item in node]
            return [item for item in items if ref_name(item) != NO_VALUE]
    return node


def unrolled(template: Json, lookup: Lookup, secrets: Collection[str]) -> dict[str, Json]:
    """The template with every `Fn::ForEach` unrolled. Raises `Unresolved`."""
    resolver = Resolver(template, lookup, secrets)
    result = dict(template)
    for name in ("Conditions", "Resources", "Outputs"):
        result[name] = {}
        for key, body in section(template, name).items():
            with at(name, key):
                _merge(result[name], _unroll({key: body}, resolver, {}))
        resolver.conditions = result["Conditions"]
    return result


def _unroll(node: Json, resolver: Resolver, variables: dict[str, str], is_filled: bool = False) -> Json:
    if isinstance(node, str) and is_filled:
        for name, item in variables.items():
            node = node.replace(f"${{{name}}}", item).replace(f"&{{{name}}}", re.sub("[^A-Za-z0-9]", "", item))
        return node
    if isinstance(node, list):
        return [_unroll(item, resolver, variables, is_filled) for item in node]
    if not isinstance(node, dict):
        return node
    if ref_name(node) in variables:
        return variables[node["Ref"]]
    entries: dict[str, Json] = {}
    for key, value in node.items():
        if str(key).startswith(FOREIGN_LOOP):
            for item in _items(key, value, resolver, variables):
                resolver.budget.spend_on(value[2])
                _merge(entries, _unroll(value[2], resolver, {**variables, value[0]: item}))
        elif key == "Fn::If" and isinstance(value, list):
            condition = _unroll(value[:1], resolver, variables, is_filled=True)
            entries[key] = condition + _unroll(value[1:], resolver, variables)
        else:
            name = _unroll(key, resolver, variables, is_filled=True)
            _merge(entries, {name: _unroll(value, resolver, variables, key in _FILLED)})
    return entries


def _merge(entries: dict[str, Json], more: dict[str, Json]) -> None:
    for key, value in more.items():
        if key in entries:
            raise Fault(f"Fn::ForEach gives the key {shorten(key)} twice.", "Give each item a key of its own.")
        entries[key] = value


def _items(key: str, loop: Json, resolver: Resolver, variables: dict[str, str]) -> list[str]:
    match loop:
        case [str(), collection, dict(body)] if "Ref" not in body:
            items, is_secret = resolver.watched(_unroll(collection, resolver, variables))
            if is_secret:
                raise Unknown(f"{shorten(key)} loops over a NoEcho parameter.", "Use a parameter without NoEcho.")
            if not isinstance(items, list) or not _is_known(items):
                raise Unknown(f"The list of {shorten(key)} is not known.", "Give its parameter with -p Key=Value.")
            resolver.budget.visit(len(items))
            return items
    raise Fault(f"{shorten(key)} has the wrong arguments.", "Write it as [Name, list, {Key: value}].")


def source_path(expansion: Expansion, path: Path) -> Path:
    """Where a place in the template as cfn-lint sees it, with `Globals` and `Fn::ForEach` applied, was written."""
    entries = expansion.template.get(path[0]) if len(path) > 1 else None
    if not isinstance(entries, dict):
        return expansion.source_path(path)
    name = str(path[1])
    if name not in entries:
        written = _in_for_each(entries, name) or (name,)
        path = (path[0], *written, *path[2:])
    elif is_sam(entries[name]) and path[2:3] == ("Properties",):
        in_globals = ("Globals", entries[name]["Type"].rpartition("::")[2], *path[3:])
        _, missing_here = descend(expansion.template, path)
        _, missing_there = descend(expansion.template, in_globals)
        if missing_there < min(missing_here, len(path[3:])):  # Globals has the property, and more of the path.
            path = in_globals
    return expansion.source_path(path)


def _in_for_each(entries: dict[str, Json], name: str) -> Path | None:
    """Where the entry stands whose key could give this name."""
    for key, loop in entries.items():
        match loop:
            case [_, _, dict(body)] if key.startswith(FOREIGN_LOOP):
                for written in body:
                    if fnmatchcase(name, re.sub(r"[$&]\{.*?\}", "*", written)):
                        return key, 2, written
                if inner := _in_for_each(body, name):
                    return key, 2, *inner
    return None
