"""Plans a named loop: which copies it has, and their names."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from ...core.diagnostics import Fault, shorten, show
from ...core.lazy import Lazy
from ...core.values import Json, is_record
from ..context import Level, Role, Site, Variable
from ..logical_ids import copy_name
from ..scope import Copy, Offer, Plan, Render, Scope, constant
from ..syntax.loops import (
    LevelOptions,
    long_form,
    loop_keywords,
    loop_value,
    read_levels,
    refuse_stray_options,
    split_body,
    without_loop,
)
from .items import refuse_line_breaks
from .keep import Keep, written_names
from .levels import Loop
from .options import compile_decision, compile_option, option_site


class NamedLoop:
    """An entry of Resources, Outputs or Conditions with `Count` or `ForEach`. `site` is the entry's place."""

    is_sample = False

    def __init__(self, name: str, entry: dict[str, Json], site: Site) -> None:
        self.section, self.name, self.entry = str(site.path[0]), name, entry
        self.site = site._replace(loop=self)
        self.keywords = loop_keywords(self.section, entry)
        self.numbered = any(path[-1] == "Count" for path in self.keywords)
        self.shape: Lazy[Loop] = Lazy(name, lambda: self._at_entry(self._read), site.context.trail)
        self.plan: Lazy[Plan] = Lazy(name, lambda: self._at_entry(self._plan), site.context.trail)
        self._conditions: dict[str, Lazy[Json]] = {}

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.shape.get().levels

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.shape.get().variables

    @property
    def counts(self) -> bool:
        return all(level.source.counts for level in self.levels)

    @property
    def is_waiting(self) -> bool:
        """Whether planning it now would lead back to a plan that is under way."""
        return self.plan.busy or self.shape.busy or any(model.is_waiting for model in self.shape.get().models)

    @property
    def names_freely(self) -> bool:
        """Whether a copy's name might not start with the loop's."""
        return "Keep" in self._written or "LogicalId" in self._written

    @cached_property
    def kept_names(self) -> frozenset[str]:
        return written_names(self._written.get("Keep"))

    @cached_property
    def body(self) -> tuple[Json, Site]:
        """The entry without its loop, and the place of that with the loop's variables."""
        site = self.shape.get().site._replace(in_body=True, condition=None)
        if len(self.keywords[0]) == 2:
            if "Yield" in self.entry["Properties"]:
                raise Fault("A loop under Properties copies the resource, and takes no Yield.", "Write the properties.")
            return without_loop(self.entry, self.keywords[0]), site
        body, steps = split_body(self.entry, self.keywords[0][0])
        if self.section != "Conditions" and not is_record(body):
            raise Fault(f"Each copy in {self.section} must be a mapping.", "Write its keys beside the loop.")
        return body, site.at(*steps)

    @property
    def body_source(self) -> Json:
        return self.body[0]

    @cached_property
    def condition(self) -> Render | None:
        body, site = self.body
        return compile_own_condition(body, site) if self.section != "Conditions" else None

    def condition_of(self, copy: Copy) -> str | None:
        if copy.name not in self._conditions:
            if not (condition := self.condition):
                return None
            self._conditions[copy.name] = Lazy(
                f"{self.name}.Condition", lambda: condition(copy.scope), self.site.context.trail
            )
        name = self._conditions[copy.name].get()
        return name if isinstance(name, str) else None

    def may_exist(self, copy: Copy) -> bool:
        condition = self.condition_of(copy)
        return condition is None or self.site.evaluator.decide(condition) is not False

    def option(self, name: str, read: Callable[[Json], Json]) -> Callable[[Scope], Json] | None:
        """An option of the outermost level, which sees the variables of all levels."""
        options = self._options[0]
        if name not in options.written:
            return None
        compiler = compile_decision if name == "BatchSize" else compile_option
        return compiler(options.written[name], option_site(self.shape.get().site.moved(options.path_of(name))), read)

    def _at_entry(self, compute: Callable[[], Json]) -> Json:
        try:
            return compute()
        except Fault as fault:
            raise self.site.report(fault) from None

    @cached_property
    def _written(self) -> dict[str, Json]:
        """The outermost options, before they are checked."""
        return long_form(self.keywords[0][-1], loop_value(self.entry, self.keywords[0]))

    @cached_property
    def _options(self) -> list[LevelOptions]:
        steps = self.keywords[0]
        return read_levels(
            self.site.path + steps, loop_value(self.entry, steps), self.section, self.site.context.report
        )

    @cached_property
    def _keep(self) -> Keep | None:
        options, loop = self._options[0], self.shape.get()
        if "Keep" not in options.written:
            return None
        return Keep(options.written["Keep"], loop.levels, loop.site.moved(options.path_of("Keep")))

    def _read(self) -> Loop:
        if len(self.keywords) > 1:
            both = " and ".join(".".join(path) for path in self.keywords)
            raise Fault(f"An entry takes one loop, and this has {both}.", "Keep one; the long form of ForEach nests.")
        if not self.name:
            raise Fault("A loop's name cannot be empty.", "Name it; LogicalId can give its copies any names.")
        if "${" in self.name or "%d" in self.name:
            pattern = shorten(self.name.replace("%d", "${Each}"))
            raise Fault(
                "A loop's name cannot hold a placeholder.",
                f'Give it a plain name, and the pattern to the long form: LogicalId: "{pattern}".',
            )
        refuse_stray_options(self.entry, self.site.path, self.site.context.report, is_entry=True)
        # The options can rely on the entry's condition only if it is the same for all copies, and no other loop
        # inherits their values through Like.
        condition = self.entry.get("Condition") if self.section != "Conditions" else None
        is_fixed = isinstance(condition, str) and condition in self.site.context.conditions.plain
        is_fixed = is_fixed and self.name not in self.site.context.liked
        return Loop(self.entry, self._options, self.site._replace(condition=constant(condition) if is_fixed else None))

    def _plan(self) -> Plan:
        offers: list[Offer] = []
        copies = self.site.context.sections[self.section].register(self.name, self._copies(offers))
        if self._keep:
            self._keep.check(offers)
        return Plan(copies, offers)

    def _copies(self, offers: list[Offer]) -> Iterator[Copy]:
        loop, keep = self.shape.get(), self._keep
        pattern, slots = self.option("LogicalId", self.site.evaluator.text), [level.slot for level in loop.levels]
        seen: set[tuple[str, ...]] = set()
        for scope in loop.scopes((None,), offers):
            try:
                keys = tuple([scope[slot].final_key() for slot in slots])
                refuse_line_breaks(keys)
                if keys in seen:
                    raise Fault(f"Two items have the key {', '.join(map(show, keys[:5]))}.", "Remove one, or set Key.")
            except Fault as fault:
                raise self.site.at(*self.keywords[0]).report(fault, scope) from None
            seen.add(keys)
            name = keep.name_of(scope) if keep else None
            if name is None:
                name = pattern(scope) if pattern else copy_name(self.name, keys)
            yield Copy(name, keys, scope[1:])


def compile_own_condition(body: Json, site: Site) -> Render | None:
    """Renders the name in an entry's `Condition`, if it has one."""
    if not (isinstance(body, dict) and "Condition" in body):
        return None
    site = site.at("Condition", role=Role.CONDITION)
    render = site.compile(body["Condition"])
    if render is None:
        return constant(body["Condition"])

    def name(value: Json) -> Json:
        if isinstance(value, bool | list) or value in ("true", "false"):
            fix = "To drop copies, use Where." if site.in_loop else "Define the test under Conditions, and name it."
            raise Fault(f"Condition takes the name of one condition, not {show(value)}.", fix)
        return value

    return site.reading(render, name)
