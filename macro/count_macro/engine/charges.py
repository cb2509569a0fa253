"""The points at which rendering is charged to the budget. Each wraps a function, whose own code need know no limit.

A body is charged the size of its source, and a value its own size as it goes into the result. Together those are at
least the size of the result, which `Run` relies on.
"""

from collections.abc import Callable
from typing import TypeVar

from ..core.limits import COPY_OVERHEAD, Cost, effort
from ..core.values import Json, json_size
from .context import Place, Site
from .scope import Copy, Render, Scope

A = TypeVar("A")
T = TypeVar("T")


def copy(render: Render, source: Json, site: Site) -> Callable[[Copy], Json]:
    """For the body of a named loop, which is rendered once for each copy."""
    spend, size = site.context.budget.spend, json_size(source) + COPY_OVERHEAD

    def charged(copy: Copy) -> Json:
        spend(size + len(copy.name))
        return render((copy, *copy.slots))

    return charged


def item(render: Callable[[Scope], T], source: Json, site: Site) -> Callable[[Scope], T]:
    """For the body of an inner loop, which is rendered once for each item."""
    budget, size = site.context.budget, json_size(source) + 1

    def charged(scope: Scope) -> T:
        budget.take_item()
        budget.spend(size)
        return render(scope)

    return charged


def value(make: Callable[[A], Json], site: Site) -> Callable[[A], Json]:
    """For what puts into the result something that is not written in its place, such as a variable's value."""
    if site.place is Place.CONSUMED:
        return make
    spend_on = site.context.budget.spend_on

    def charged(argument: A) -> Json:
        made = make(argument)
        spend_on(made)
        return made

    return charged


def text(written: str, render: Render, convert: Callable[[Json], Json], site: Site) -> Render:
    """For the placeholder `${written}`. `convert` turns its value into what goes into the text."""
    budget, slot = site.context.budget, _item_slot(written, site)

    def charged(scope: Scope) -> Json:
        if slot and (numeral := scope[slot].numeral):
            return numeral
        made = render(scope)
        if type(made) is int and 0 <= made <= 9999:  # It is no longer than `${A}`, which the body has paid for.
            return f"{made}"
        made = convert(made)
        budget.spend_on(made)
        return made

    return charged


def _item_slot(written: str, site: Site) -> int:
    """Most placeholders are a loop's variable alone. Then this is the slot of its item, and otherwise 0."""
    variable = site.variables.get(written)
    return variable.slot if variable and not variable.is_let else 0


def computation(compute: Callable[[Scope], T], source: Json, site: Site, steps: int = 0) -> Callable[[Scope], T]:
    """For an option or an inline condition, which the macro evaluates."""
    work = site.context.budget.work
    steps += effort(source)

    def charged(scope: Scope) -> T:
        work(steps)
        return compute(scope)

    return charged


def decision(decide: Callable[[Scope], T], test: Json, site: Site) -> Callable[[Scope], T]:
    return computation(decide, test, site, Cost.DECISION)


def skipping(render: Render, source: Json, site: Site) -> Render:
    """For a part of a body whose source, or some of it, does not go into the result: a branch that is not taken."""
    if not site.mode.is_charged:
        return render
    allow, size = site.context.budget.allow, json_size(source)

    def excused(scope: Scope) -> Json:
        allow(size)
        return render(scope)

    return excused
