"""Applies parameters, mappings and conditions, so that two spellings of one value compare equal.

The engine's evaluator stops at the first unknown; this one carries unknowns along as symbols.
"""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_network

from ..core.diagnostics import Fault
from ..core.evaluator import Evaluator
from ..core.limits import Budget, Limits
from ..core.parameters import NOT_SENT, PSEUDO, REGIONAL, Parameters, as_declared, is_list, is_ssm, value_text
from ..core.placeholders import read_sub, sub_arguments
from ..core.templates import holds_key, section, walk
from ..core.values import NO_VALUE, Json, function_name, scalar_text, with_text_keys
from ..inputs.parameters import Stored
from .symbols import Symbol, choice_of, chosen, is_id, joined, may_be_absent, parts_of, reference, split, unknown

Lookup = Callable[[str], Json]
TRUE, FALSE = "true", "false"
_SYMBOL_BYTES = 32
_CIDR_COUNTS = frozenset(str(count) for count in range(1, 257))


class Resolver:
    """Turns the nodes of one template into resolved values.

    `lookup` gives the value of a parameter or pseudo parameter: text, a symbol, `Stored` or None. `stack` is the name
    of a nested stack, whose unknowns are its own. `refer` gives a resource's `Ref` or attribute.

    `secret_reads` counts the uses of `secrets`, and `assumed` gathers the parameters that were needed and not known.
    """

    def __init__(
        self,
        template: Json,
        lookup: Lookup,
        secrets: Collection[str],
        *,
        stack: str = "",
        refer: Callable[..., Json] = reference,
    ) -> None:
        self._lookup = lookup
        self._secrets = secrets
        self._stack = stack
        self._refer = refer
        self._declarations = section(template, "Parameters")
        self._mappings = section(template, "Mappings")
        self.conditions = section(template, "Conditions")
        self._decided: dict[str, Json] = {}
        self.budget = Budget(Limits())
        self.secret_reads = 0
        self.assumed: set[str] = set()

    def value(self, node: Json) -> Json:
        if name := function_name(node):
            return self._call(name, node[name])
        if isinstance(node, dict):
            fields = {key: self.value(field) for key, field in with_text_keys(node).items()}
            if "Fn::Transform" in fields:
                return unknown(fields)
            return {key: field for key, field in fields.items() if field is not None}
        if isinstance(node, list):
            return [item for item in map(self.value, node) if item is not None]
        return None if node is None else scalar_text(node)

    def watched(self, node: Json) -> tuple[Json, bool]:
        """The value, and whether it uses a secret."""
        secret_reads = self.secret_reads
        return self.value(node), self.secret_reads > secret_reads

    def condition(self, name: str) -> Json:
        """`TRUE`, `FALSE` or a symbol."""
        if name not in self._decided:
            self._decided[name] = unknown("Condition", self._stack, name)  # Stays if missing, and ends a cycle.
            if name in self.conditions:
                self._decided[name] = self._test(self.conditions[name])
        return self._decided[name]

    def is_resource(self, name: str) -> bool:
        return name not in self._declarations and name not in PSEUDO

    def _test(self, node: Json) -> Json:
        """The truth of a condition's name, of `{Condition: name}` or of a function."""
        if isinstance(node, dict) and list(node) == ["Condition"]:
            node = node["Condition"]
        value = self.value(node)
        if value in (TRUE, FALSE) or isinstance(value, Symbol):
            return value
        return self.condition(value) if isinstance(value, str) else unknown(value)

    def _call(self, function: str, argument: Json) -> Json:
        """The functions that decide for themselves which of their arguments to resolve, and how."""
        match function, argument:
            case "Fn::If", [test, then, otherwise]:
                return self._if(self._test(test), then, otherwise)
            case "Fn::Not", [test]:
                holds = self._test(test)
                return unknown(function, holds) if isinstance(holds, Symbol) else _truth(holds == FALSE)
            case "Fn::And" | "Fn::Or", [*tests]:
                return _combined(function, [self._test(test) for test in tests])
            case ("Fn::Sub", [sole]) | ("Fn::Sub", sole):
                text, variables = sub_arguments(sole)
                return self._sub(self.value(text), variables or {})
            case "Fn::ToJsonString", _:
                data = self._as_data(argument)
                if not any(isinstance(node, Symbol) or function_name(node) for _, node in walk(data)):
                    return self._joined([json.dumps(data, separators=(",", ":"))])
                return unknown(function, data)
            case _, [*arguments]:
                return self._apply(function, [self.value(each) for each in arguments])
        return self._apply(function, self.value(argument))

    def _as_data(self, node: Json) -> Json:
        """Like `value`, but a written number, boolean or null stays one."""
        if function_name(node) == "Fn::If" and isinstance(node["Fn::If"], list) and len(node["Fn::If"]) == 3:
            test, then, otherwise = node["Fn::If"]
            holds = self._test(test)
            if not isinstance(holds, Symbol):
                return self._as_data(then if holds == TRUE else otherwise)
        if function_name(node):
            return self.value(node)
        if isinstance(node, dict):
            fields = {key: self._as_data(field) for key, field in node.items()}
            return {key: field for key, field in fields.items() if field is not None or node[key] is None}
        if isinstance(node, list):
            items = [(self._as_data(item), item) for item in node]
            return [item for item, written in items if item is not None or written is None]
        return node

    def _if(self, holds: Json, then: Json, otherwise: Json) -> Json:
        if not isinstance(holds, Symbol):
            return self.value(then if holds == TRUE else otherwise)
        return chosen(holds, {TRUE: self.value(then), FALSE: self.value(otherwise)})

    def _apply(self, function: str, arguments: Json) -> Json:
        """A function of resolved arguments."""
        match function, arguments:
            case "Ref", str(name):
                return self._ref(name)
            case "Fn::GetAtt", str(name):
                return self._refer(*name.split(".", 1))
            case "Fn::GetAtt", [*names] if all(isinstance(name, str) for name in names):
                return self._refer(*".".join(names).split(".", 1))
            case "Fn::GetAtt", [str(name), attribute]:
                return unknown(function, self._refer(name, "*"), attribute)
            case "Fn::Join", [str(delimiter), list(items)]:
                pieces = [piece for item in items for piece in (delimiter, item)]
                return self._joined(pieces[1:])
            case "Fn::Split", [str(delimiter), str(text)] if delimiter:
                return text.split(delimiter)
            case "Fn::Split", [str(delimiter), Symbol() as text] if delimiter:
                return split(delimiter, text)
            case "Fn::Select", [str(index), list(items)] if index in map(str, range(len(items))):
                if not any(map(may_be_absent, items[: int(index) + 1])):  # Fn::Select skips AWS::NoValue.
                    return items[int(index)]
            case "Fn::Length", list(items) if not any(isinstance(item, Symbol) for item in items):
                return str(len(items))
            case "Fn::Equals", [str(left), str(right)]:
                return _truth(left == right)
            case "Fn::Equals", [Symbol() as text, ""] | ["", Symbol() as text] if _is_never_empty(text):
                return FALSE
            case "Fn::FindInMap", [*keys]:
                return self._find_in_map(keys)
            case "Fn::GetAZs", "":
                return unknown(function, self._ref("AWS::Region"))
            case "Fn::Base64", _:
                return {function: arguments}
            case "Fn::Cidr", [block, str(count), bits] if count in _CIDR_COUNTS:
                with suppress(Fault):
                    return self._cidr(block, count, bits)
        return unknown(function, arguments)

    def _cidr(self, block: Json, count: str, bits: Json) -> list[Json]:
        """Each range depends on its place and not on the count. CloudFormation spells IPv6 without `::`."""
        if not (isinstance(block, str) and isinstance(bits, str)):
            return [unknown("Fn::Cidr", block, bits, place) for place in range(int(count))]
        ranges = Evaluator(Parameters({}, {}), {}, self, self.budget).value({"Fn::Cidr": [block, count, bits]})
        return [_spelt_out(text) if ":" in text else text for text in ranges]

    def _ref(self, name: str) -> Json:
        if name == NO_VALUE:
            return None
        if self.is_resource(name):
            return self._refer(*name.split(".", 1))  # In an Fn::Sub it may be an attribute.
        if name in NOT_SENT:
            return self._lookup(name) or unknown("Ref", self._stack, name)
        if name in PSEUDO:
            source = "AWS::Region" if name in REGIONAL else name
            with suppress(Fault):
                return Parameters({}, {source: self._lookup(source)}).value(name)
            return unknown("Ref", name)
        return self._parameter(name)

    def _parameter(self, name: str) -> Json:
        declaration = self._declarations[name]
        value = self._lookup(name)
        if name in self._secrets:
            self.secret_reads += 1
        if value is None or isinstance(value, Stored):
            self.assumed.add(name)
            return unknown("Ref", self._stack, name, is_list(declaration), is_ssm(declaration), value)
        if isinstance(value, Symbol):
            return split(",", value, strip=True) if is_list(declaration) else value
        text = value_text(value)
        self.budget.spend(len(text))
        return as_declared(declaration, text)

    def _sub(self, text: Json, variables: dict[str, Json]) -> Json:
        bound = {name: self.value(value) for name, value in variables.items()}
        if not isinstance(text, str):
            return unknown("Fn::Sub", text, bound)
        pieces = read_sub(text, lambda name: bound[name] if name in bound else self._ref(name))
        return self._joined([piece for piece in pieces if piece is not None])

    def _joined(self, pieces: list[Json]) -> Json:
        for piece in pieces:
            self.budget.spend(sum(len(part) if isinstance(part, str) else _SYMBOL_BYTES for part in parts_of(piece)))
        return joined(pieces)

    def _find_in_map(self, keys: list[Json]) -> Json:
        options = None
        if keys and isinstance(keys[-1], dict):
            options = keys.pop()
        found: Json = self._mappings
        for depth, key in enumerate(keys):
            if isinstance(key, Symbol) and options is None and not self._has_included_mappings:
                entry = self._entry(found, keys[depth:])
                return unknown("Fn::FindInMap", keys) if entry is None else entry
            if not isinstance(key, str):  # Any entry could be meant, so a change to any of them counts.
                return unknown("Fn::FindInMap", self.value(found), keys[depth:], options)
            found = with_text_keys(found).get(key) if isinstance(found, dict) else None
            if found is None:
                return self._missing_entry(keys, options)
        return self.value(found)

    def _entry(self, table: Json, keys: list[Json]) -> Json:
        """What the keys select in a mapping, with a choice for each that is not known. None if nothing is there."""
        if not keys:
            return self.value(table)
        key, *rest = keys
        entries = with_text_keys(table) if isinstance(table, dict) else {}
        if not isinstance(key, Symbol):
            return self._entry(entries.get(key), rest) if isinstance(key, str) else None
        if choice := choice_of(key):  # The key is one of a few, such as what another mapping gives.
            self.budget.spend(_SYMBOL_BYTES * len(choice.cases))
            key = choice.selector
            found = {label: self._entry(table, [case, *rest]) for label, case in choice.cases.items()}
        else:
            found = {label: self._entry(entry, rest) for label, entry in entries.items()}
        cases = {label: value for label, value in found.items() if value is not None}
        return chosen(key, cases) if cases else None

    @cached_property
    def _has_included_mappings(self) -> bool:
        return holds_key(self._mappings, "Fn::Transform")

    def _missing_entry(self, keys: list[Json], options: dict[str, Json] | None) -> Json:
        if self._has_included_mappings:  # The transform may add the entry.
            return unknown("Fn::FindInMap", keys, options, self.value(self._mappings))
        if options is None:
            return unknown("Fn::FindInMap", keys)
        return options.get("DefaultValue")


def _combined(function: str, results: list[Json]) -> Json:
    """`Fn::And` or `Fn::Or`. An unknown operand matters only if no other decides."""
    decisive, neutral = (TRUE, FALSE) if function == "Fn::Or" else (FALSE, TRUE)
    if decisive in results:
        return decisive
    undecided = [result for result in results if isinstance(result, Symbol)]
    if len(undecided) > 1:
        return unknown(function, undecided)
    return undecided[0] if undecided else neutral


def _spelt_out(ipv6_range: str) -> str:
    address, length = ip_network(ipv6_range).exploded.split("/")
    groups = [group.lstrip("0") or "0" for group in address.split(":")]
    return f"{':'.join(groups)}/{length}"


def _is_never_empty(text: Symbol) -> bool:
    return any(isinstance(part, str) or is_id(part) for part in parts_of(text))


def _truth(holds: bool) -> str:
    return TRUE if holds else FALSE
