"""The whole comparison: the plan, and the names that would save what it removes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from ..engine.diagnostics import ExpansionError
from ..engine.transforms import Expansion
from ..engine.values import Json
from ..resolution.resolver import Lookup
from ..resolution.trees import section
from .comparison import Action, Plan, compare
from .keeping import Keep, keeps
from .lookalikes import lookalikes
from .versions import Unresolved, Version, resolve


class Rename(NamedTuple):
    """`outcome` is what would happen to the resource under its old name; None is nothing."""

    old: str
    new: str
    outcome: Action | None = None


class Hint(NamedTuple):
    """`tried` says that the template was expanded with `keep` and gave the old names. `advice` is for if not."""

    renames: list[Rename]
    keep: Keep | None = None
    tried: bool = False
    advice: str = ""


@dataclass(frozen=True)
class Preview:
    """`expand` expands a source as the new template was expanded. `deployed` is as for `compare`."""

    old: Version
    source: Json
    expand: Callable[[Json], Expansion]
    lookup: Lookup
    secrets: Collection[str]
    region: str | None
    deployed: Collection[str] | None

    def version(self, expansion: Expansion) -> Version:
        return resolve(expansion.template, self.lookup, expansion.origins, self.secrets)

    def plan(self, new: Version) -> Plan:
        return compare(self.old, new, self.region, self.deployed)

    def hints(self, expansion: Expansion, new: Version, plan: Plan) -> list[Hint]:
        taken = {*new.resources, *new.switched_off, *section(self.source, "Parameters")}
        names = lookalikes(plan, taken, self.region)
        options, mended = keeps(self.source, expansion.origins, names)
        outcomes, failure = self._try(mended) if options else ({}, "")
        loops = {name: origin.loop for (part, name), origin in expansion.origins.items() if part == "Resources"}
        hints = []
        for keep in options:
            pairs = [(old, name) for name, old in names.items() if loops.get(name) == keep.loop]
            renames = [Rename(old, name, outcomes.get(old)) for old, name in pairs]
            tried = all(old in outcomes for old, _ in pairs)
            advice = "" if tried else failure or "Keep works only with Transform: CountMacro."
            hints.append(Hint(renames, keep, tried, advice))
        for name, old in names.items():
            if name not in loops:
                hints.append(Hint([Rename(old, name)], advice=f"To keep it, name it {old} again."))
            elif not any(keep.loop == loops[name] for keep in options):
                advice = f"To keep it, give its entry in the ExplodeMap the field ResourceName: {old}."
                hints.append(Hint([Rename(old, name)], advice=advice))
        return hints

    def _try(self, mended: Json) -> tuple[dict[str, Action | None], str]:
        """What would happen to each copy of the mended source, or why it does not expand."""
        try:
            new = self.version(self.expand(mended))
        except ExpansionError as error:
            return {}, f"Then mend {error.diagnostics[0]}"
        except Unresolved as error:
            return {}, f"Then mend this: {error.fault.cause} {error.fault.fix}"
        actions = {change.name: change.action for change in self.plan(new).changes}
        return {name: actions.get(name) for name, entry in new.resources.items() if entry.origin}, ""
