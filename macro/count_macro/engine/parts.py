"""Text as a list of literal parts and holes, and how it is put together for each copy."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .diagnostics import Fault
from .limits import BYTES_PER_CHARACTER
from .scope import Render, Scope
from .selectors import HOLE, fill
from .site import Site
from .values import Json

# Literal text, and functions that render to text.
Parts = list[str | Render]
_COMPILE_COST = 200
PAID_FOR = len("${A}")  # A body is charged with its placeholders, and text this short takes no more room.


class Replaced:
    """A placeholder of the macro's. Most are a loop's variable alone; then `slot` leads straight to `Item.text`."""

    __slots__ = ("render", "slot")

    def __init__(self, written: str, render: Render, site: Site) -> None:
        variable = site.variables.get(written)
        self.render, self.slot = render, variable.slot if variable and not variable.is_let else 0

    def __call__(self, scope: Scope) -> Json:
        return self.render(scope)


def skeleton(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else HOLE for part in parts)


def merged(parts: Iterator[str | Render]) -> Parts:
    result: Parts = []
    run: list[str] = []
    for part in parts:
        if isinstance(part, str):
            run.append(part)
            continue
        result += [text, part] if (text := "".join(run)) else [part]
        run = []
    return [*result, text] if (text := "".join(run)) or not result else result


def holes_in(parts: Sequence[object]) -> tuple[tuple[int, int, Render], ...]:
    """The position, the `Replaced.slot` and the function of each part that is not literal."""
    return tuple(
        (index, part.slot, part.render) if isinstance(part, Replaced) else (index, 0, part)
        for index, part in enumerate(parts)
        if callable(part)
    )


def joined(parts: Parts, spend: Callable[[int], None]) -> Render:
    holes = holes_in(parts)

    def render(scope: Scope) -> str:
        texts: list[Any] = parts.copy()
        size = 0
        for index, slot, hole in holes:
            texts[index] = text = (slot and scope[slot].text) or hole(scope)
            size += len(text)
        spend(BYTES_PER_CHARACTER * size)
        return "".join(texts)

    return render


def computed(parts: Parts, site: Site, compile_filled: Callable[[str, tuple[str, ...]], Render]) -> Render:
    """Fills in the holes, then compiles the text and the holes' values; once for each different filling."""
    holes, shape = [part for part in parts if not isinstance(part, str)], skeleton(parts)
    known: dict[tuple[str, ...], Render] = {}
    spend = site.run.budget.spend

    def render(scope: Scope) -> Json:
        values = tuple(hole(scope) for hole in holes)
        spend(BYTES_PER_CHARACTER * sum(map(len, values)))
        try:
            if values not in known:
                spend(_COMPILE_COST)
                known[values] = compile_filled(fill(shape, iter(values)), values)
            return known[values](scope)
        except Fault as fault:
            fault.is_sensitive = True
            raise

    return render


def one_variable(text: str, site: Site) -> tuple[int, list[str]] | None:
    """Most strings have only a loop's variable to replace. This gives its slot, and the text around it."""
    for level in site.levels:
        if (written := f"${{{level.variable}}}") in text and level.variable in site.variables:
            return level.slot, text.split(written)
    return None


def between(literals: list[str], slot: int, otherwise: Render, scope: Scope) -> Json:
    text = scope[slot].text
    return text.join(literals) if 0 < len(text) <= PAID_FOR else otherwise(scope)
