"""`Metadata.CountMacro`: the values and loops that belong to the template, and to no one resource."""

from contextlib import suppress
from functools import partial

from ..core.diagnostics import Fault, Reported, shorten
from ..core.lazy import Lazy
from ..core.templates import section
from ..core.values import Json, is_record
from .context import Context, Site
from .named_loops import Followed
from .planner.levels import Loop, compile_let, name_fault
from .scope import Copy, Offer, Plan
from .syntax.loops import LETS, LOOPS, MACRO_NAME, SHARED, SHARED_PARTS, read_levels, shared_block

_HELD_TYPES = ("String", "Number", "CommaDelimitedList")


class SharedLoop(Followed):
    """An entry of `Loops`. It makes nothing, so its copies have no names, and need keys only if a follower does."""

    def __init__(self, name: str, node: Json, site: Site) -> None:
        self._node, self._site = node, site
        self._loop = Lazy(name, partial(site.placing, self._read), site.context.trail)
        super().__init__(name, self._loop, site.context.trail)

    def _read(self) -> Loop:
        context = self._site.context
        levels = read_levels(self._site.path, "ForEach", self._node, None, context.report)
        return Loop(context.fragment.template, levels, self._site)

    def _make_plan(self) -> Plan:
        offers: list[Offer] = []
        scopes = self._site.placing(lambda: list(self._loop.get().scopes((None,), offers)))
        return Plan([Copy("", (), scope[1:]) for scope in scopes], offers)


def declare(context: Context) -> None:
    """Gives the context the shared values and loops. None is computed before it is used."""
    template = context.fragment.template
    for part in SHARED_PARTS:
        if isinstance(template.get(part), dict):
            fix = f"Move it to Metadata: {{{MACRO_NAME}: {{{part}: ...}}}}."
            context.report.add(Fault(f"{part} is no section of a template.", fix), (part,))
    block = shared_block(template)
    for part, entries in block.items():
        if fault := _part_fault(part, entries):
            context.report.add(fault, (*SHARED, part))
    context.report.close()
    # No rule can hold a result to a parameter of an AWS type, so its value would go stale there in silence.
    declared = context.parameters.declarations
    left = {name for name in declared if section(declared, name).get("Type") not in _HELD_TYPES} if block else set()
    for name, node in section(block, "Let").items():
        site = context.site(*LETS, name)
        if fault := name_fault(name, True, {}, site):
            site.report(fault)
        context.lets[name] = Lazy(name, partial(site.placing, partial(_compute, node, left, site)), context.trail)
    for name, node in section(block, "Loops").items():
        site = context.site(*LOOPS, name)
        if name in context.resources.entries or name in context.lets:
            owner = "a value in Let" if name in context.lets else "a resource"
            site.report(Fault(f"The loop {shorten(name)} has the name of {owner}.", "Rename it, here and in Like."))
        context.loops[name] = SharedLoop(name, node, site)
    context.report.close()


def _part_fault(part: str, entries: Json) -> Fault | None:
    if part == "Fn::Transform" or (isinstance(entries, dict) and "Fn::Transform" in entries):
        return Fault("This mapping is completed by an Fn::Transform that has not run.", "Write its entries out.")
    if part not in SHARED_PARTS:
        cause = f"Metadata.{MACRO_NAME} takes Let and Loops, and not {shorten(str(part))}."
        return Fault(cause, "Move it under one of them, or out of this block.", (str(part), SHARED_PARTS))
    if entries is not None and not is_record(entries):
        return Fault(f"{part} must be a mapping that is written out.", f"Write {part}: {{Name: ...}}.")
    return None


def _compute(node: Json, left: set[str], site: Site) -> Json:
    return compile_let(node, site, site.path, left)((None,))


def finish(context: Context) -> None:
    """Looks for faults in the entries that nothing used. The parameters that those read have not shaped the result."""
    used = dict(context.parameters.used)
    for part, entries in (("Let", context.lets), ("Loops", {name: loop.plan for name, loop in context.loops.items()})):
        for name, entry in entries.items():
            site = context.site(*SHARED, part, name)
            if name in context.resources.copies:
                site.report(Fault(f"{shorten(name)} is also the name of a looped resource's copy.", "Rename it here."))
            with suppress(Reported):
                site.placing(entry.get)
    context.parameters.used = used


def without_block(template: dict[str, Json]) -> dict[str, Json]:
    """The template without the block, and without `Metadata` if that held nothing else."""
    metadata = {key: value for key, value in template["Metadata"].items() if key != MACRO_NAME}
    return {
        key: metadata if key == "Metadata" else value
        for key, value in template.items()
        if metadata or key != "Metadata"
    }
