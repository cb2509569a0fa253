"""Translates a loop written for AWS's Count or Explode sample into a plan and one plain entry for each copy."""

from collections.abc import Callable, Iterator
from functools import cached_property

from .compatibility import sample_keyword
from .diagnostics import Fault, Path, shorten, show, show_all
from .entries import compile_entry
from .items import sorted_entries
from .planning import NamedLoop, compile_own_condition
from .plans import Plan
from .replacing import count_items, count_replacer, explode_replacer
from .scope import Copy
from .site import Level, Site, Source
from .values import Json, json_size, scalar_text, with_text_keys


class SampleLoop(NamedLoop):
    is_sample = True
    names_freely = True
    kept_names: frozenset[str] = frozenset()

    def __init__(self, name: str, entry: dict[str, Json], site: Site) -> None:
        super().__init__(name, entry, site)
        self.site = site
        self._keyword = str(sample_keyword(site.run.macro_name, self.section, entry))
        self._replacers: dict[str, Callable[[str], Json]] = {}
        self._bodies: dict[str, Json] = {}

    @cached_property
    def levels(self) -> tuple[Level, ...]:
        """The one level has no variable, so nothing pairs with it."""
        return (Level("", 0, Source(None, counts=False, literal=False)),)

    @property
    def is_waiting(self) -> bool:
        return self.plan.busy

    def body_of(self, copy: Copy) -> Json:
        if copy.name not in self._bodies:
            body = {key: value for key, value in self.entry.items() if key != self._keyword}
            self.site.run.budget.spend(json_size(body))
            self._bodies[copy.name] = self._replace(body, copy, ())
        return self._bodies[copy.name]

    def compile(self) -> Callable[[Copy], Json]:
        return self._render

    def _render(self, copy: Copy) -> Json:
        body = self.body_of(copy)
        self.site.run.budget.spend(len(copy.name) + 4)
        render = compile_entry(body, self.site) if self.site.run.is_native else None
        return render(copy.scope) if render else body

    def condition_of(self, copy: Copy) -> str | None:
        condition = compile_own_condition(self.body_of(copy), self.site) if self.section != "Conditions" else None
        name = condition(copy.scope) if condition else None
        return name if isinstance(name, str) else None

    def _plan(self) -> Plan:
        if self.site.run.is_native and self.keywords:
            raise Fault(f"An entry takes one loop, and this has ExplodeMap and {self.keywords[0][-1]}.", "Keep one.")
        copies = self._counted if self._keyword == "Count" else self._exploded
        read = self.site.at(self._keyword).reading(lambda _: self.entry[self._keyword], lambda node: list(copies(node)))
        return Plan(self.site.run.sections[self.section].register(self, read(())), [])

    def _counted(self, node: Json) -> Iterator[Copy]:
        run = self.site.run
        value = run.evaluator.value(node)
        for number, item in count_items(value, run.budget):
            self._replacers[self.name + number] = count_replacer(number, item, run.budget)
            yield Copy(self.name + number, (number,))

    def _exploded(self, node: Json) -> Iterator[Copy]:
        run, name = self.site.run, scalar_text(node)
        if not isinstance(run.mappings.get(name), dict):
            fix = f"There are: {show_all(run.mappings)}."
            raise Fault(f"There is no mapping named {shorten(name)}.", fix, (name, run.mappings))
        run.budget.visit(len(run.mappings[name]))
        for key, fields in sorted_entries(run.mappings[name]):
            if not isinstance(fields, dict):
                raise Fault(f"The key {show(key)} of {shorten(name)} has no fields.", "Give it a mapping.")
            copy = Copy(scalar_text(fields.get("ResourceName", f"{self.name}{key}")), (str(key),))
            self._replacers[copy.name] = explode_replacer(with_text_keys(fields), run.budget)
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
