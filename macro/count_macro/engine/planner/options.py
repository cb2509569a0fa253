"""An option is a small template. This compiles one into a function that gives its value now.

It is the only place where the planner calls the compiler.
"""

from collections.abc import Callable
from typing import TypeVar

from ...core.diagnostics import Path
from ...core.values import Json
from .. import charges
from ..context import Place, Role, Site
from ..scope import Scope, constant

T = TypeVar("T")


def option_site(site: Site, path: Path, role: Role = Role.VALUE) -> Site:
    """The place of the option at `path`, with the variables of `site`."""
    mode = site.mode._replace(in_loop=True, eager=True, counted=True)
    return site.moved(path)._replace(role=role, place=Place.CONSUMED, mode=mode)


def compile_option(node: Json, site: Site, read: Callable[[Json], T]) -> Callable[[Scope], T]:
    """Computes an option from the scope. One that uses no variable is computed once."""
    return site.parameters.for_deciding(_compile(node, site, read), is_deciding=False)


def compile_decision(node: Json, site: Site, read: Callable[[Json], T]) -> Callable[[Scope], T]:
    """The same for an option that only counts, chooses or orders, so that no text of it reaches the result."""
    return site.parameters.for_deciding(_compile(node, site, read))


def _compile(node: Json, site: Site, read: Callable[[Json], T]) -> Callable[[Scope], T]:
    if render := site.context.compiler(node, site.with_mode(is_charged=False)):
        return site.reading(charges.computation(render, node, site), read)
    compute = site.reading(constant(node), read)
    known: list[tuple[T, tuple[str, ...]]] = []
    parameters = site.parameters

    def once(scope: Scope) -> T:
        if known:
            parameters.reads += known[0][1]
        else:
            mark = len(parameters.reads)
            known.append((compute(scope), parameters.read_since(mark)))
        return known[0][0]

    return once
