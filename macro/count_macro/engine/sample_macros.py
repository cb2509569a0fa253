"""Translates a loop written for AWS's Count or Explode sample into a plan and one plain entry for each copy.

Live stacks depend on what the samples did, so where their result was garbled this is an error, never a better guess.
"""

import json
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from ..core.diagnostics import Fault, Path, shorten, show, show_all
from ..core.lazy import Lazy
from ..core.limits import COPY_OVERHEAD, Budget
from ..core.values import Json, json_size, scalar_text, whole_number, with_text_keys
from .compiler.entries import compile_entry, compile_own_condition
from .context import Site
from .named_loops import Level, NamedLoop, Shape, Source
from .planner.items import sorted_entries
from .scope import Copy, Plan, constant
from .syntax.loops import loop_keywords

_FIELD = re.compile(r"!Explode (\w+)", re.IGNORECASE)
_MOST_ROUNDS = 1000


class SampleLoop(NamedLoop):
    """An entry with the `Count` or `ExplodeMap` of AWS's samples.

    `is_native` says that the macro's own language applies as well, as it does under any name but the samples'.
    """

    is_sample = True

    def __init__(self, name: str, entry: dict[str, Json], site: Site, keyword: str, *, is_native: bool) -> None:
        # The one level has no variable, so nothing pairs with it.
        shape = Shape((Level("", 0, Source({}, None, counts=False, literal=False)),), {}, [])
        trail = site.context.trail
        super().__init__(str(site.path[0]), name, entry, Lazy(name, lambda: shape, trail), trail)
        self.site, self._keyword, self._is_native = site, keyword, is_native
        self._mappings = site.evaluator.mappings
        self._replacers: dict[str, Callable[[str], Json]] = {}
        self._bodies: dict[str, Json] = {}

    def renderer(self) -> Callable[[Copy], Json]:
        return self._render

    def condition_of(self, copy: Copy) -> str | None:
        condition = compile_own_condition(self._body_of(copy), self.site) if self.section != "Conditions" else None
        name = condition(copy.scope) if condition else None
        return name if isinstance(name, str) else None

    def _render(self, copy: Copy) -> Json:
        body = self._body_of(copy)
        render = compile_entry(body, self.site) if self._is_native else None
        return render(copy.scope) if render else body

    def _body_of(self, copy: Copy) -> Json:
        if copy.name not in self._bodies:
            body = {key: value for key, value in self.entry.items() if key != self._keyword}
            self.site.context.budget.spend(json_size(body) + len(copy.name) + COPY_OVERHEAD)
            self._bodies[copy.name] = self._replace(body, copy, ())
        return self._bodies[copy.name]

    def _make_plan(self) -> Plan:
        try:
            keywords = loop_keywords(self.section, self.entry)
            if keywords and self._is_native:
                raise Fault(f"An entry takes one loop, and this has ExplodeMap and {keywords[0][-1]}.", "Keep one.")
            find = self._counted if self._keyword == "Count" else self._exploded
            read = self.site.at(self._keyword).reading(constant(self.entry[self._keyword]), lambda node: [*find(node)])
            return Plan(self.site.context.sections[self.section].register(self.name, read(())), [])
        except Fault as fault:
            raise self.site.report(fault) from None

    def _counted(self, node: Json) -> Iterator[Copy]:
        budget = self.site.context.budget
        value = self.site.evaluator.value(node)
        for number, item in _count_items(value, budget):
            self._replacers[self.name + number] = _count_replacer(number, item, budget)
            yield Copy(self.name + number, (number,))

    def _exploded(self, node: Json) -> Iterator[Copy]:
        budget, name = self.site.context.budget, scalar_text(node)
        if not isinstance(self._mappings.get(name), dict):
            fix = f"There are: {show_all(self._mappings)}."
            raise Fault(f"There is no mapping named {shorten(name)}.", fix, (name, self._mappings))
        budget.visit(len(self._mappings[name]))
        for key, fields in sorted_entries(self._mappings[name]):
            if not isinstance(fields, dict):
                raise Fault(f"The key {show(key)} of {shorten(name)} has no fields.", "Give it a mapping.")
            copy = Copy(scalar_text(fields.get("ResourceName", f"{self.name}{key}")), (str(key),))
            self._replacers[copy.name] = _explode_replacer(with_text_keys(fields), budget)
            yield copy

    def _replace(self, node: Json, copy: Copy, path: Path) -> Json:
        """A string with a fault is reported and becomes blank, so that the others are still looked at."""
        if isinstance(node, list):
            return [self._replace(item, copy, (*path, index)) for index, item in enumerate(node)]
        replace = self._replacers[copy.name]
        try:
            if not isinstance(node, dict):
                return replace(node) if isinstance(node, str) else node
            keys = [replace(key) if self._keyword == "Count" and isinstance(key, str) else key for key in node]
            if len(set(keys)) < len(keys):
                raise Fault("Two keys here would become the same.", "Make each key different.")
        except Fault as fault:
            self.site.at(*path).report(fault, copy.scope)
            return ""
        return {new: self._replace(node[old], copy, (*path, old)) for new, old in zip(keys, node, strict=True)}


def _count_items(value: Json, budget: Budget) -> list[tuple[str, str | None]]:
    """What the Count sample puts for `%d` and `%s` in each copy."""
    if not isinstance(value, list):
        text = value if isinstance(value, str) else str(_scalar(value))
        if text.isnumeric():
            count = whole_number(text, "Count")
            budget.visit(count)
            return [(str(number), None) for number in range(1, count + 1)]
        value = _json_list(text) if "[" in text else [text]
    budget.visit(len(value))
    return [(str(index), str(_scalar(item))) for index, item in enumerate(value)]


def _scalar(value: Json) -> Json:
    scalar_text(value)
    return value


def _json_list(text: str) -> list[Json]:
    for attempt in (text.replace("'", '"'), text):
        try:
            if isinstance(items := json.loads(attempt), list):
                return items
        except (ValueError, RecursionError):
            continue
    raise Fault(f"Count has a [, but {show(text)} is no JSON list.", 'Write one such as ["a", "b"].')


def _count_replacer(number: str, item: str | None, budget: Budget) -> Callable[[str], Json]:
    def replace(text: str) -> str:
        text = _replaced(text, "%d", number, budget)
        return text if item is None else _replaced(text, "%s", item, budget)

    return replace


def _explode_replacer(fields: dict[str, Json], budget: Budget) -> Callable[[str], Json]:
    def replace(text: str) -> Json:
        for _ in range(_MOST_ROUNDS):
            match = _FIELD.search(text)
            if match is None:
                return text
            budget.spend(len(text))
            value = _field(match[1], text, fields)
            if isinstance(value, str):
                text = _replaced(text, match[0], value, budget)
            elif match[0] == text:
                budget.spend_on(value)
                return value
            else:
                raise Fault(f"The field {shorten(match[1])} is {show(value)}, inside longer text.", "Quote it as text.")
        raise Fault("The fields of !Explode refer to each other without end.", "Remove the cycle from the mapping.")

    return replace


def _field(name: str, text: str, fields: dict[str, Json]) -> Json:
    for first, second in pairwise(sorted(set(_FIELD.findall(text)))):
        if second.startswith(first):
            cause = f"The field name {shorten(first)} starts {shorten(second)}, and the Explode sample garbles that."
            raise Fault(cause, "Rename one of them.")
    if name not in fields:
        raise Fault(f"The mapping has no field {shorten(name)} here.", f"It has: {show_all(fields)}.", (name, fields))
    return fields[name]


def _replaced(text: str, old: str, new: str, budget: Budget) -> str:
    if old not in text:
        return text
    budget.spend(text.count(old) * len(json.dumps(new)))
    return text.replace(old, new)
