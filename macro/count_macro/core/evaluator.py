"""Evaluates CloudFormation's own functions. Loop variables and references to copies are gone before it is called."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property, partial
from ipaddress import IPv4Network, IPv6Network, ip_network
from itertools import islice
from operator import is_
from typing import Protocol

from .diagnostics import Fault, Path, Unknown, shorten, show, show_all, unquoted
from .json_text import read_json, refuse_cut_json
from .lazy import Lazy, Trail
from .limits import DEFAULT_LIMITS, Budget, Cost, too_deep
from .parameters import Parameters, is_list
from .placeholders import read_sub
from .templates import children_of, rewrite, walk
from .values import (
    CONTAINERS,
    NO_VALUE,
    OMITTED,
    Json,
    Pieces,
    as_list,
    function_name,
    is_blank,
    is_record,
    known_text,
    ref_name,
    standalone,
    whole_number,
    with_text_keys,
    without_trailing_blanks,
)

_LIST_FUNCTIONS = ("Fn::Split", "Fn::GetAZs", "Fn::Cidr")
_FULL_LENGTH = "Fn::Length, with blanks"
_USE_PARAMETER = "Use a parameter, a mapping or a literal value here."
_INCOMPLETE = "The mapping is completed by an Fn::Transform that has not run.", "Write it out."
_INSTEAD = {
    "Fn::GetAZs": (
        'Use Count with !Select [!Ref Each::Index, !GetAZs ""], '
        "or loop over a parameter of the type List<AWS::EC2::AvailabilityZone::Name>."
    ),
    "Fn::ImportValue": (
        "Pass the exported value as a parameter, "
        'or use Count with !Select [!Ref Each::Index, !Split [",", the import]].'
    ),
}


class Definitions(Protocol):
    """What the evaluator asks about the template's resources and conditions."""

    def is_resource(self, name: str) -> bool: ...

    def condition(self, name: str) -> Json:
        """The condition's body; raises `Unknown` if there is none."""


class Evaluator:
    """Computes the functions that are known early. One that is not raises `Unknown`."""

    def __init__(
        self, parameters: Parameters, mappings: Json, definitions: Definitions, budget: Budget | None = None
    ) -> None:
        self.parameters, self.mappings, self._definitions = parameters, mappings, definitions
        self._budget = budget or Budget(DEFAULT_LIMITS)
        self.trail = Trail(self._budget.limits.depth)
        self._conditions: dict[str, Lazy[bool]] = {}
        # Every copy tends to ask about the same lists, so these keep what was found out about them.
        self.json_values: dict[str, Json] = {}
        self._blocks: dict[tuple[str, int, int], list[str]] = {}
        self._splits: dict[tuple[str, str], Pieces] = {}
        self._present: dict[int, tuple[list[Json], list[Json]]] = {}
        self._texts: dict[int, tuple[list[Json], frozenset[str] | None]] = {}

    def value(self, node: Json) -> Json:
        """Evaluates the outermost functions only: a list may still hold intrinsics. `AWS::NoValue` is `OMITTED`."""
        for _ in range(self._budget.limits.depth + 1):
            name = function_name(node)
            if name is None:
                return node
            if name not in _FUNCTIONS:
                raise Unknown(f"{shorten(name)} is not known while the macro runs.", _INSTEAD.get(name, _USE_PARAMETER))
            node = _FUNCTIONS[name](self, node[name])
        raise too_deep(self._budget.limits.depth)

    def text(self, node: Json) -> str:
        return known_text(self.value(node))

    def whole(self, node: Json, what: str) -> int:
        value = self.value(node)
        return whole_number(known_text(value) if isinstance(value, str) else value, what)

    def index(self, node: Json) -> int:
        return self.parameters.for_deciding(self.whole)(node, "The index of Fn::Select")

    def holds(self, node: Json) -> bool:
        if isinstance(node, dict) and len(node) == 1 and "Condition" in node:
            node = node["Condition"]
        value = self.value(node)
        if isinstance(value, bool):
            return value
        if isinstance(value, dict) and len(value) == 1 and "Condition" in value:
            return self.holds(value)
        if not isinstance(value, str):
            example = "!Ref (Items | length) > 0" if isinstance(value, CONTAINERS) else "!Equals [!Ref Each, a]"
            raise Fault(f"A condition is needed here, not {show(value)}.", f"Write one such as {example}.")
        if value in ("true", "false"):
            return value == "true"
        if known_text(value) not in self._conditions:
            self._conditions[value] = Lazy(value, partial(self._named_condition, value), self.trail)
        return self._conditions[value].get()

    def _named_condition(self, name: str) -> bool:
        """CloudFormation decides the template's conditions too, and it counts the blanks at the end of a list."""
        body = self._definitions.condition(name)
        return self.holds(rewrite(body, _counting_blanks))

    def decide(self, node: Json) -> bool | None:
        """Whether a condition holds, or None if that is not known now."""
        try:
            return self.holds(node)
        except Unknown:
            return None

    def settle(self, node: Json, left: Collection[str] = ()) -> Json:
        """Evaluates what is known now, at any depth. The other intrinsics stay, as does a `Ref` to one of `left`."""
        if left and ref_name(node) in left:
            return node
        try:
            value = self.value(node)
        except Unknown:
            return node
        if isinstance(value, Pieces):
            return without_trailing_blanks(value)
        if not isinstance(value, CONTAINERS):
            return standalone(value)
        self._budget.work(Cost.ITEM * len(value))
        children = value.values() if isinstance(value, dict) else value
        settled = [
            self.settle(child, left) if isinstance(child, CONTAINERS) else standalone(child) for child in children
        ]
        if all(map(is_, settled, children)):
            return standalone(value)  # It stays the source's own, by which a fault in it finds its place.
        return dict(zip(value, settled, strict=True)) if isinstance(value, dict) else settled

    def json(self, text: str, check: Callable[[Json], None]) -> Json:
        """The value that JSON text holds. `check` raises if that is not wanted."""
        if text not in self.json_values:
            self._budget.work(Cost.ITEM * (1 + text.count(",") + text.count("[") + text.count("{")))
            value = read_json(text, self._budget.limits)
            check(value)
            self.json_values[text] = value
        return self.json_values[text]

    def gives_list(self, node: Json) -> bool:
        name = function_name(node)
        return name in _LIST_FUNCTIONS or is_list(self.parameters.declarations.get(ref_name(node) or ""))

    def known_list(self, node: Json) -> Json:
        """The list that an intrinsic gives, if it gives one that is known now. Otherwise the intrinsic."""
        if self.gives_list(node) or (function_name(node) == "Fn::FindInMap" and self._mappings_hold_lists):
            with suppress(Unknown):
                if isinstance(value := self.value(node), list):
                    return without_trailing_blanks(value) if isinstance(value, Pieces) else value
        return node

    @cached_property
    def _mappings_hold_lists(self) -> bool:
        return any(isinstance(node, list) for _, node in walk(self.mappings))

    def without_absent(self, items: list[Json]) -> list[Json]:
        """The items that CloudFormation will keep: those that are not `AWS::NoValue` or an `Fn::If` that gives it."""
        if id(items) not in self._present:
            self._budget.work(Cost.ITEM * len(items))
            self._present[id(items)] = items, [item for item in items if not self._is_absent(item)]
        return self._present[id(items)][1]

    def contains(self, source: Json, wanted: Json) -> bool:
        """Whether a list has an item with this text. Pieces of text are trimmed, as `ForEach` trims them."""
        items = self._list(source, "Fn::Contains")
        text = self.text(wanted)
        if id(items) not in self._texts:
            self._texts[id(items)] = items, self._known_texts(items)
        _, texts = self._texts[id(items)]
        if texts is not None:
            return text in texts
        self._budget.work(Cost.ITEM * len(items))
        return text in map(self.text, items)  # An item that is not known matters only if it is reached.

    def _known_texts(self, items: list[Json]) -> frozenset[str] | None:
        self._budget.work(Cost.ITEM * len(items))
        if isinstance(items, Pieces):
            refuse_cut_json(items)
            return frozenset(known_text(piece).strip() for piece in without_trailing_blanks(items))
        try:
            return frozenset(known_text(item) for item in items)
        except Fault:
            return None

    def _is_absent(self, item: Json) -> bool:
        if function_name(item) == "Fn::If" and any(node == NO_VALUE for _, node in walk(item)):
            return self._is_absent(self._if(item["Fn::If"]))
        return bool(item == {"Ref": NO_VALUE})

    def _list(self, node: Json, function: str) -> list[Json]:
        value = self.value(node)
        if not isinstance(value, list):
            raise Fault(f"{function} needs a list, not {show(value)}.", 'Split text with !Split [",", text].')
        return value if isinstance(value, Pieces) else self.without_absent(value)

    def _ref(self, argument: Json) -> Json:
        name = self.text(argument)
        if name == NO_VALUE:
            return OMITTED
        if name in self.parameters:
            return self.parameters.value(name)
        if self._definitions.is_resource(name):
            raise Unknown(f"The ID of resource {show(name)} is not known while the macro runs.", _USE_PARAMETER)
        if name in self.mappings:
            raise Unknown(f"There is no parameter named {unquoted(name)}.", "For the mapping, use Fn::FindInMap.")
        near = (name, self.parameters.declarations)
        raise Unknown(f"There is no parameter named {unquoted(name)}.", "Declare it under Parameters.", near)

    def _get_att(self, argument: Json) -> Json:
        name = ".".join(part for part in as_list(argument) if isinstance(part, str))
        raise Unknown(f"The attribute {show(name)} (Fn::GetAtt) is not known while the macro runs.", _USE_PARAMETER)

    def _find_in_map(self, argument: Json) -> Json:
        keys = list(_arguments("Fn::FindInMap", argument, (1, 2, 3, 4), "[Name, Top, Second]"))
        has_default = len(keys) > 1 and is_record(keys[-1]) and "DefaultValue" in keys[-1]
        default = keys.pop() if has_default else None
        found = self.mappings
        is_whole = True
        for depth, node in enumerate(keys):
            key = self.text(node)
            found = found if isinstance(found, dict) else {}
            is_whole = is_whole and "Fn::Transform" not in found
            if key not in found:
                found = with_text_keys(found)
            if key not in found:
                if not is_whole:
                    raise Unknown(*_INCOMPLETE)
                if default and depth:
                    return default["DefaultValue"]
                cause = f"Fn::FindInMap finds no {'key' if depth else 'mapping'} {show(key)}."
                raise Fault(cause, f"There are: {show_all(found)}.", (key, found))
            found = found[key]
        if isinstance(found, dict) and id(found) in self._incomplete_records:
            raise Unknown(*_INCOMPLETE)  # `Defaults` would stand in for the fields that are not there yet.
        return found

    @cached_property
    def _incomplete_records(self) -> set[int]:
        """The identities of the records that hold an `Fn::Transform`, and of the mappings that they are in."""
        found = set()
        for _, mapping in children_of(self.mappings):
            for _, record in children_of(mapping):
                if isinstance(record, dict) and "Fn::Transform" in record:
                    found |= {id(mapping), id(record)}
        return found

    def _if(self, argument: Json) -> Json:
        test, then, otherwise = _arguments("Fn::If", argument, (3,), "[condition, then, else]")
        return then if self.parameters.for_deciding(self.holds)(test) else otherwise

    def _select(self, argument: Json) -> Json:
        position, source = _arguments("Fn::Select", argument, (2,), "[index, list]")
        index = self.index(position)
        items = self._list(source, "Fn::Select")
        if not 0 <= index < len(items):
            raise out_of_range(index, items)
        return items[index]

    def _split(self, argument: Json) -> Json:
        delimiter, source = map(self.text, _arguments("Fn::Split", argument, (2,), "[delimiter, text]"))
        if not delimiter:
            raise Fault("The delimiter of Fn::Split is empty.", 'Give one such as ",".')
        self._budget.scan(source)
        if (delimiter, source) not in self._splits:
            self._budget.spend(len(source))
            self._splits[delimiter, source] = Pieces(source.split(delimiter), delimiter)
        return self._splits[delimiter, source]

    def _join(self, argument: Json) -> Json:
        delimiter, source = _arguments("Fn::Join", argument, (2,), "[delimiter, list]")
        between = self.text(delimiter)
        items = self._list(source, "Fn::Join")
        self._budget.work(Cost.ITEM * len(items))
        return self._joined(between, [self.text(item) for item in items])

    def _sub(self, argument: Json) -> Json:
        pair = [argument, {}] if isinstance(argument, str) else argument
        text, variables = _arguments("Fn::Sub", pair, (2,), "[text, {Name: value}]")
        if not isinstance(variables, dict):
            raise Fault("The variables of Fn::Sub are not a mapping.", "Write it as [text, {Name: value}].")

        def variable(name: str) -> str:
            value = self.value(variables.get(name, {"Fn::GetAtt" if "." in name else "Ref": name}))
            return "" if value is OMITTED else known_text(value)

        return self._joined("", read_sub(self.text(text), variable))

    def _joined(self, delimiter: str, texts: list[str]) -> str:
        self._budget.spend(sum(map(len, texts)) + (len(delimiter) + 1) * len(texts))
        return delimiter.join(texts)

    def length(self, source: Json) -> int:
        items = self.parameters.for_deciding(self._list)(source, "Fn::Length")
        if not (items and is_blank(items[-1])):
            return len(items)
        self._budget.work(Cost.ITEM * len(items))
        return len(without_trailing_blanks(items))

    def _full_length(self, source: Json) -> int:
        return len(self._list(source, "Fn::Length"))

    def _cidr(self, argument: Json) -> Json:
        block, count, bits = _arguments("Fn::Cidr", argument, (3,), "[block, count, host bits]")
        wanted = self.text(block), self.whole(count, "The count"), self.whole(bits, "The host bits")
        if wanted not in self._blocks:
            self._blocks[wanted] = _cut(*wanted)
            self._budget.work(Cost.CIDR_BLOCK * wanted[1])
        return self._blocks[wanted]

    def _equals(self, argument: Json) -> Json:
        left, right = map(self._comparable, _arguments("Fn::Equals", argument, (2,), "[left, right]"))
        return left == right

    def _comparable(self, node: Json) -> str | None:
        value = self.value(node)
        return None if value is OMITTED else known_text(value)

    def _contains(self, argument: Json) -> Json:
        return self.contains(*_arguments("Fn::Contains", argument, (2,), "[list, value]"))

    def _not(self, argument: Json) -> Json:
        return not self.holds(_arguments("Fn::Not", argument, (1,), "[condition]")[0])

    def _any_is(self, wanted: bool, operands: Json) -> bool:
        """An unknown operand matters only if no other decides."""
        if not isinstance(operands, list):
            raise Fault("Fn::And and Fn::Or need a list.", "Write it as [condition, condition].")
        results = [self.decide(operand) for operand in operands]
        if wanted not in results and None in results:
            self.holds(operands[results.index(None)])
        return wanted in results


_FUNCTIONS: dict[str, Callable[[Evaluator, Json], Json]] = {
    "Ref": Evaluator._ref,
    "Fn::GetAtt": Evaluator._get_att,
    "Fn::FindInMap": Evaluator._find_in_map,
    "Fn::If": Evaluator._if,
    "Fn::Select": Evaluator._select,
    "Fn::Split": Evaluator._split,
    "Fn::Join": Evaluator._join,
    "Fn::Sub": Evaluator._sub,
    "Fn::Length": Evaluator.length,
    _FULL_LENGTH: Evaluator._full_length,
    "Fn::Cidr": Evaluator._cidr,
    "Fn::Equals": Evaluator._equals,
    "Fn::Contains": Evaluator._contains,
    "Fn::Not": Evaluator._not,
    "Fn::And": lambda evaluator, operands: not evaluator._any_is(False, operands),
    "Fn::Or": lambda evaluator, operands: evaluator._any_is(True, operands),
}


def _counting_blanks(_: Path, node: Json) -> Json:
    return {_FULL_LENGTH: node["Fn::Length"]} if function_name(node) == "Fn::Length" else node


def _arguments(function: str, argument: Json, counts: Collection[int], shape: str) -> list[Json]:
    if not isinstance(argument, list) or len(argument) not in counts:
        raise Fault(f"{function} has the wrong arguments.", f"Write it as {shape}.")
    return argument


def read_cidr(block: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(block, strict=False)
    except ValueError:
        raise Fault(f"{show(block)} is not a CIDR block.", "Give one such as 10.0.0.0/16.") from None


def _cut(block: str, count: int, host_bits: int) -> list[str]:
    network = read_cidr(block)
    spare_bits = network.max_prefixlen - network.prefixlen - host_bits
    if not (1 <= count <= 256 and host_bits >= 0 and spare_bits >= 0 and count <= 2**spare_bits):
        raise Fault(
            f"Fn::Cidr cannot cut {show(count)} blocks of {show(host_bits)} host bits from {show(block)}.",
            "Ask for 1 to 256 blocks that fit.",
        )
    return [str(subnet) for subnet in islice(network.subnets(spare_bits), count)]


def out_of_range(index: int, items: list[Json]) -> Fault:
    return Fault(
        f"Fn::Select has no index {show(index)} in a list of {len(items)}.",
        "Indexes start at 0. To wrap around, use Each::Cycle.",
    )


def as_key(value: Json) -> str:
    """A known value as the key of an item."""
    if isinstance(value, float):
        raise Fault(f"The key {show(value)} is a fraction, and YAML reads 1.10 as 1.1.", "Put it in quotes.")
    return one_line(known_text(value))


def one_line(key: str) -> str:
    if "\n" in key or "\r" in key:
        raise Fault(f"The key {show(key)} has a line break, and would make one copy.", "Put commas between items.")
    return key
