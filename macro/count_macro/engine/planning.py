"""Plans a named loop: which copies it has, and their names. No body is rendered for this."""

from collections.abc import Callable, Iterator
from functools import cached_property

from . import on_demand
from .diagnostics import Fault, shorten, show
from .items import compile_option, option_site
from .lazy import Lazy
from .loops import Loop, Offer
from .naming import copy_name
from .options import LevelOptions, read_levels, refuse_stray_options, split_body
from .plans import Plan
from .scope import Copy, Render, Scope, constant, keys_in
from .site import Level, Role, Site
from .values import Json, is_record

# Of all `AWS::` types, only these can have a property named Count or ForEach.
TAKE_ANY_PROPERTY = frozenset(("AWS::CloudFormation::WaitCondition", "AWS::CloudFormation::CustomResource"))
_KEYWORDS = ("Count", "ForEach")


def loop_keywords(section: str, entry: Json) -> list[tuple[str, ...]]:
    """The paths, within an entry, of the keys that make it a named loop."""
    if not isinstance(entry, dict):
        return []
    found: list[tuple[str, ...]] = [(keyword,) for keyword in _KEYWORDS if keyword in entry]
    properties, kind = entry.get("Properties"), entry.get("Type")
    if section == "Resources" and isinstance(properties, dict) and ("Count" in properties or "ForEach" in properties):
        is_aws = isinstance(kind, str) and kind.startswith("AWS::") and kind not in TAKE_ANY_PROPERTY
        found += [("Properties", keyword) for keyword in _KEYWORDS if is_aws and keyword in properties]
    return found


class NamedLoop:
    """An entry of Resources, Outputs or Conditions with `Count` or `ForEach`. `site` is the entry's place."""

    is_sample = False

    def __init__(self, name: str, entry: dict[str, Json], site: Site) -> None:
        self.section, self.name, self.entry = str(site.path[0]), name, entry
        self.site = site._replace(loop=self)
        self.keywords = loop_keywords(self.section, entry)
        self.numbered = any(path[-1] == "Count" for path in self.keywords)
        self.shape: Lazy[Loop] = Lazy(name, lambda: self._at_entry(self._read), site.run.trail)
        self.plan: Lazy[Plan] = Lazy(name, lambda: self._at_entry(self._plan), site.run.trail)
        self._conditions: dict[str, Lazy[Json]] = {}

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.shape.get().levels

    @property
    def slots(self) -> int:
        return self.shape.get().site.slots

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
        source = self._option_holder().get("ForEach")
        return isinstance(source, dict) and ("Keep" in source or "LogicalId" in source)

    @cached_property
    def kept_names(self) -> frozenset[str]:
        if not self.names_freely:
            return frozenset()
        return frozenset(on_demand.keeping.written_names(self._option_holder()["ForEach"].get("Keep")))

    @cached_property
    def body(self) -> tuple[Json, Site]:
        """The entry without its loop, and the place of that with the loop's variables."""
        site = self.shape.get().site._replace(in_body=True, condition=None)
        if len(self.keywords[0]) == 2:
            properties = {key: value for key, value in self.entry["Properties"].items() if key not in _KEYWORDS}
            if "Yield" in properties:
                raise Fault("A loop under Properties copies the resource, and takes no Yield.", "Write the properties.")
            return self.entry | {"Properties": properties}, site
        body, steps = split_body(self.entry, self.keywords[0][0])
        if self.section != "Conditions" and not is_record(body):
            raise Fault(f"Each copy in {self.section} must be a mapping.", "Write its keys beside the loop.")
        return body, site.at(*steps)

    @cached_property
    def condition(self) -> Render | None:
        body, site = self.body
        return compile_own_condition(body, site) if self.section != "Conditions" else None

    def compile(self) -> Callable[[Copy], Json]:
        """The function that renders each copy, in their order."""
        return self.site.run.compile_copies(self)

    def condition_of(self, copy: Copy) -> str | None:
        if copy.name not in self._conditions:
            if not (condition := self.condition):
                return None
            self._conditions[copy.name] = Lazy(
                f"{self.name}.Condition", lambda: condition(copy.scope), self.site.run.trail
            )
        name = self._conditions[copy.name].get()
        return name if isinstance(name, str) else None

    def may_exist(self, copy: Copy) -> bool:
        condition = self.condition_of(copy)
        return condition is None or self.site.run.evaluator.decide(condition) is not False

    def option(self, name: str, read: Callable[[Json], Json]) -> Callable[[Scope], Json] | None:
        """An option of the outermost level, which sees the variables of all levels."""
        options = self._options[0]
        if name not in options.written:
            return None
        return compile_option(options.written[name], option_site(options.site(name, self.shape.get().site)), read)

    def _at_entry(self, compute: Callable[[], Json]) -> Json:
        try:
            return compute()
        except Fault as fault:
            raise self.site.report(fault) from None

    def _option_holder(self) -> dict[str, Json]:
        holder: dict[str, Json] = self.entry["Properties"] if len(self.keywords[0]) == 2 else self.entry
        return holder

    @cached_property
    def _options(self) -> list[LevelOptions]:
        path = self.keywords[0]
        return read_levels(path[-1], self._option_holder()[path[-1]], self.site.at(*path), self.section)

    @cached_property
    def _keep(self) -> "on_demand.keeping.Keep | None":
        options, loop = self._options[0], self.shape.get()
        if "Keep" not in options.written:
            return None
        return on_demand.keeping.Keep(options.written["Keep"], loop.levels, options.site("Keep", loop.site))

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
        refuse_stray_options(self.entry, self.site, is_entry=True)
        # The options can rely on the entry's condition only if it is the same for all copies, and no other loop
        # inherits their values through Like.
        condition = self.entry.get("Condition") if self.section != "Conditions" else None
        is_fixed = isinstance(condition, str) and condition in self.site.run.conditions.plain
        is_fixed = is_fixed and not self.site.run.fragment.mentions(f'"Like":"{self.name}"')
        return Loop(self._options, self.site._replace(condition=constant(condition) if is_fixed else None))

    def _plan(self) -> Plan:
        offers: list[Offer] = []
        copies = self.site.run.sections[self.section].register(self, self._copies(offers))
        if self._keep:
            self._keep.check(offers)
        return Plan(copies, offers)

    def _copies(self, offers: list[Offer]) -> Iterator[Copy]:
        loop, keep = self.shape.get(), self._keep
        pattern, slots = self.option("LogicalId", self.site.run.evaluator.text), [level.slot for level in loop.levels]
        seen: set[tuple[str, ...]] = set()
        for scope in loop.scopes((None,), offers):
            try:
                keys = keys_in(scope, slots)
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
            raise Fault(f"Condition takes the name of one condition, not {show(value)}.", "To drop copies, use Where.")
        return value

    return site.reading(render, name)
