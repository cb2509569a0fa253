"""Makes a looped resource's name in a script, as in `cfn-signal --resource Group`, follow the rules of `Ref`."""

from collections import deque

from ...core.diagnostics import Fault, shorten, unquoted
from ...core.templates import strings
from ...core.values import NO_VALUE, Json, ref_name
from .. import charges
from ..context import Site
from ..scope import Scope
from ..syntax.scripts import is_command, name_positions, surroundings
from ..syntax.selectors import Form, Reference
from .targets import Unpaired, compile_looped

# For items of a list, the text that stands before and after each when the list is read as one script.
Surroundings = dict[int, tuple[str, str]]


class NameInScript:
    """The part of a string that renders to the name of the copy that a script means."""

    def __init__(self, name: str, site: Site) -> None:
        self._name = name
        self._loop = loop = site.context.resources.loops[name]
        if site.owner.loop is loop and not site.owner.in_body:
            raise Fault(
                f"This script names {shorten(name)}, but a loop's options are computed before its copies are named.",
                "Move the script into the resource, where the name follows the copy.",
            )
        is_own = site.path[:2] == ("Resources", name) and (site.owner.in_body or loop.is_sample)
        try:
            render = _own_copy if is_own else compile_looped(loop, Reference(name, (), ""), Form.REF, site)
        except Unpaired:
            raise self._unpaired() from None
        self._copy = charges.value(render, site.at())

    def __call__(self, scope: Scope) -> str:
        try:
            target = ref_name(self._copy(scope))
        except Unpaired:
            raise self._unpaired() from None
        if target is None or target == NO_VALUE:  # A copy may be missing where the script is switched off.
            return self._name
        return target

    def _unpaired(self) -> Fault:
        name = shorten(self._name)
        copies = [] if self._loop.is_waiting else self._loop.plan.get().copies
        example = f", such as {unquoted(copies[0].name)}" if copies else ""
        return Fault(
            f"This script names {name}, which has many copies, and none of them pairs with this place.",
            f"Loop this resource with ForEach: {{Like: {name}}}, or write a copy's name{example}. "
            f"To keep the word, split it as the shell allows: {name[:1]}''{name[1:]}.",
        )


def _own_copy(scope: Scope) -> Json:
    return {"Ref": scope[0].name}


def names_in_script(text: str, site: Site) -> deque[tuple[int, str]]:
    """Each position, in order, at which the text names a looped resource as cfn-init and cfn-signal take it."""
    names = site.context.resources.loops_named_in(text)
    return deque(sorted((position, name) for name in names for position in name_positions(text, name, site.around)))


def joined_surroundings(delimiter: str, items: list[Json], site: Site) -> Surroundings:
    """For the items of an `Fn::Join`."""
    resources = site.context.resources
    names = {name for text in strings(items) for name in resources.loops_named_in(text)} if resources.loops else ()
    return {index: pair for name in names for index, pair in surroundings(delimiter, items, name, site.around).items()}


def command_surroundings(items: list[Json], site: Site) -> Surroundings:
    """For any other list, which may be a command and its arguments."""
    words = " ".join([item for item in items if isinstance(item, str)])
    if words and any(is_command(items, name) for name in site.context.resources.loops_named_in(words)):
        return joined_surroundings(" ", items, site)
    return {}
