"""Unrolls `Fn::ForEach`, as AWS::LanguageExtensions will after the macro."""

import re

from ..engine.diagnostics import Fault, shorten
from ..engine.values import Json, ref_name
from ..resolution.resolver import Resolver


def unroll(node: Json, resolver: Resolver, variables: dict[str, str]) -> Json:
    if isinstance(node, str):
        for name, item in variables.items():
            node = node.replace(f"${{{name}}}", item).replace(f"&{{{name}}}", re.sub("[^A-Za-z0-9]", "", item))
        return node
    if isinstance(node, list):
        return [unroll(item, resolver, variables) for item in node]
    if not isinstance(node, dict):
        return node
    if ref_name(node) in variables:
        return variables[node["Ref"]]
    entries = {}
    for key, value in node.items():
        if str(key).startswith("Fn::ForEach::"):
            for item in _items(key, value, resolver, variables):
                resolver.budget.spend_on(value[2])
                entries.update(unroll(value[2], resolver, {**variables, value[0]: item}))
        else:
            entries[unroll(key, resolver, variables)] = unroll(value, resolver, variables)
    return entries


def _items(key: str, loop: Json, resolver: Resolver, variables: dict[str, str]) -> list[str]:
    match loop:
        case [str(), collection, dict(body)] if "Ref" not in body:
            secret_reads = resolver.secret_reads
            items = resolver.value(unroll(collection, resolver, variables))
            if resolver.secret_reads > secret_reads:
                raise Fault(f"{shorten(key)} loops over a NoEcho parameter.", "Use a parameter without NoEcho.")
            if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
                raise Fault(f"The list of {shorten(key)} is not known.", "Give its parameter with -p Key=Value.")
            resolver.budget.visit(len(items))
            return items
    raise Fault(f"{shorten(key)} has the wrong arguments.", "Write it as [Name, list, {Key: value}].")
