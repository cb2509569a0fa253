"""Placeholders in plain strings and keys. A string compiles to parts: literal text, and holes that each copy fills."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from ...core.diagnostics import Fault, Overrun, Reported, Unknown, shorten, unquoted
from ...core.limits import BYTES_PER_CHARACTER, Cost
from ...core.placeholders import Placeholder, Token, tokenize
from ...core.values import CONTAINERS, Json, function_name, known_text
from .. import charges
from ..context import Role, Site
from ..scope import Render, Scope, constant
from ..syntax.expressions import heads, parse_or_none
from ..syntax.loops import check_percent
from ..syntax.selectors import HOLE, fill, parse_reference
from .recognition import compile_expression, is_claimed
from .script_names import NameInScript, names_in_script

# Literal text, and functions that render to text.
Parts = list[str | Render]
_KEY_IS_KNOWN = "A key takes no function, so build it from parameters, mappings or the item's key."
_UNCLOSED = re.compile(r"\$\{\s*(\w+)")


class Replaced:
    """A part of a string that was a placeholder of the macro's."""

    __slots__ = ("render",)

    def __init__(self, render: Render) -> None:
        self.render = render

    def __call__(self, scope: Scope) -> Json:
        return self.render(scope)


def skeleton(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else HOLE for part in parts)


def merged(parts: Iterable[str | Render]) -> Parts:
    """The same parts, with each run of literal text as one. There is always at least one."""
    result: Parts = []
    for is_hole, run in groupby(parts, callable):
        if is_hole:
            result += run
        elif text := "".join(map(str, run)):
            result.append(text)
    return result or [""]


def holes_in(parts: Parts) -> tuple[tuple[int, Render], ...]:
    """The position and the function of each part that is not literal."""
    renders = [part.render if isinstance(part, Replaced) else part for part in parts]
    return tuple([(index, render) for index, render in enumerate(renders) if callable(render)])


class _PlainString:
    """A compiled string. A body may have tens of thousands, and a closure for each takes three times the memory."""

    __slots__ = ("_holes", "_literals")

    def __init__(self, parts: Parts) -> None:
        self._literals = [part if isinstance(part, str) else "" for part in parts]
        self._holes = holes_in(parts)

    def render(self, scope: Scope) -> str:
        texts = self._literals.copy()
        for index, hole in self._holes:
            texts[index] = hole(scope)
        return "".join(texts)


def computed(parts: Parts, site: Site, compile_filled: Callable[[str, tuple[str, ...]], Render]) -> Render:
    """Fills in the holes, then compiles the text and the holes' values; once for each different filling."""
    holes = [part for part in parts if not isinstance(part, str)]
    shape = skeleton(parts)
    known: dict[tuple[str, ...], Render] = {}
    spend = site.context.budget.spend

    def render(scope: Scope) -> Json:
        values = tuple(hole(scope) for hole in holes)
        spend(BYTES_PER_CHARACTER * sum(map(len, values)))
        try:
            if values not in known:
                site.context.budget.work(Cost.COMPUTED_NAME + Cost.PARSED_CHARACTER * len(shape))
                known[values] = compile_filled(fill(shape, iter(values)), values)
            return known[values](scope)
        except Fault as fault:
            fault.is_sensitive = True
            raise

    return render


def is_inert(node: Json, site: Site) -> bool:
    """Whether a node that names nothing is a scalar with nothing to replace, as most of a template is."""
    if not isinstance(node, str):
        return not isinstance(node, CONTAINERS)
    if site.mode.in_loop and ("${" in node or "%d" in node):
        return False
    return not site.context.resources.loops_named_in(node)


def compile_text(text: str, site: Site) -> Render | None:
    if is_inert(text, site):
        return None
    parts = text_parts(text, site)
    return None if parts == [text] else _PlainString(parts).render


def text_parts(text: str, site: Site) -> Parts:
    """`[text]` if nothing in it changes. Outside loops, only the names in a script can."""
    tokens = tokenize(text, site.context.limits.depth) if site.mode.in_loop else [text]
    left: list[str] = []
    parts = merged(_parts(marked(text, tokens, site), site, left))
    if left and any(callable(part) and not isinstance(part, NameInScript) for part in parts):
        raise _needs_sub(left[0], site)
    return parts


def marked(text: str, tokens: Sequence[Token], site: Site) -> list[Token | Render]:
    """The tokens of a string, with the looped resources that it names as a script cut out of the literal ones."""
    if "%d" in text and _is_numbered(site):
        check_percent(text, site.path)
    names = names_in_script(text, site)
    if not names:
        return list(tokens)
    result: list[Token | Render] = []
    start = 0
    for token in tokens:
        end = start + (len(token) if isinstance(token, str) else len(token.text) + len("${}"))
        while names and names[0][0] < end:
            position, name = names.popleft()
            if isinstance(token, str):
                result += [text[start:position], NameInScript(name, site)]
                start = position + len(name)
        result.append(text[start:end] if isinstance(token, str) else token)
        start = end
    return result


def _is_numbered(site: Site) -> bool:
    return bool(site.owner.in_body and site.owner.loop and site.owner.loop.numbered)


def literal_parts(text: str, site: Site) -> Parts:
    for unclosed in _UNCLOSED.finditer(text) if "${" in text else ():
        if unclosed[1] in site.variables:
            raise Fault(
                f"The placeholder ${{{unclosed[1]} is never closed.",
                f"Add the }}. If it is not for the macro, write ${{!{unclosed[1]} in a !Sub.",
            )
    if not ("%d" in text and _is_numbered(site)):
        return [text]
    number: Render = charges.value(lambda scope: scope[1].key, site.at())
    parts: Parts = [part for piece in text.split("%d") for part in (number, piece)]
    return parts[1:]


def name_parts(tokens: list[Token], site: Site, left: list[str]) -> Parts:
    """The parts of the text between a placeholder's braces."""
    if len(tokens) == 1 and isinstance(tokens[0], str):
        return literal_parts(tokens[0], site)
    return merged(_parts(list(tokens), site, left))


def _parts(tokens: list[Token | Render], site: Site, left: list[str]) -> Iterator[str | Render]:
    """Adds to `left` the parameters that stay as placeholders."""
    for token in tokens:
        if isinstance(token, str):
            yield from literal_parts(token, site)
        elif not isinstance(token, Placeholder):
            yield token
        elif token.escaped:
            inner = name_parts(token.tokens, site, left)
            if is_claimed(skeleton(inner).replace(HOLE, "0")[1:], site):
                inner[0] = str(inner[0])[1:]
            yield from ("${", *inner, "}")
        else:
            yield _placeholder_part(token, site, left)


def _placeholder_part(token: Placeholder, site: Site, left: list[str]) -> str | Render:
    inner = name_parts(token.tokens, site, left)
    if any(map(callable, inner)):
        return _computed_placeholder(inner, site)
    if render := _placeholder(skeleton(inner), site):
        return render
    name = token.text.strip()
    if site.is_global(name) and name not in site.bindings.foreign:
        left.append(name)
    return "${" + skeleton(inner) + "}"


def compile_placeholder(text: str, site: Site, *, is_plain: bool) -> Render | None:
    """The expression between the braces. It may be someone else's, so a fault's fix also shows the escape."""
    try:
        return compile_expression(text, site, is_plain=is_plain)
    except Fault as fault:
        if "${!" not in fault.fix and not isinstance(fault, Reported | Overrun):
            fault.fix += f" If it is not for the macro, write ${{!{unquoted(text)}}}."
        raise


def _placeholder(text: str, site: Site) -> Render | None:
    value = compile_placeholder(text, site, is_plain=True)
    if value is None:
        reference = parse_reference(text.strip())
        if site.mode.in_loop and reference.selectors and reference.name in site.context.resources.loops:
            raise _needs_sub(text, site)
        return None
    return Replaced(charges.text(text, value, partial(_known_text, text, site), site))


def _known_text(written: str, site: Site, result: Json) -> str:
    site.context.check_spelling(result)
    try:
        return site.evaluator.text(result) if function_name(result) else known_text(result)
    except Unknown as unknown:
        fix = _KEY_IS_KNOWN if site.role is Role.KEY else "Write the string with !Sub."
        if site.mode.eager:
            fix = unknown.fix
        raise Unknown(f"${{{shorten(written)}}} must be known now. {unknown.cause}", fix) from None


def _computed_placeholder(parts: Parts, site: Site) -> Render:
    def compile_filled(text: str, _: tuple[str, ...]) -> Render:
        render = _placeholder(text, site) if may_be_expression(parts, text, site) else None
        if render:
            return render
        if site.is_global(text):
            raise _needs_sub(text, site)
        return constant("${" + text + "}")

    return computed(parts, site, compile_filled)


def may_be_expression(parts: Parts, text: str, site: Site) -> bool:
    """Values are data: filled in as `text`, they may complete an expression or a name, but never start one."""
    written = parse_or_none(skeleton(parts).replace(HOLE, "x"))
    if (written and written.computes) or text.partition(".")[0] in site.context.lets:
        return True
    if site.mode.eager or not site.variables.keys().isdisjoint(heads(skeleton(parts).replace(HOLE, " "))):
        return True
    return isinstance(parts[0], str) and text.partition(".")[0] in site.variables


def _needs_sub(name: str, site: Site) -> Fault:
    shown = shorten(name)
    if site.role is Role.KEY:
        fix = _KEY_IS_KNOWN
        if site.is_global(name):
            fix = f"Give the loop Let: {{Value: !Ref {shown}}}, and write ${{Value}}."
        return Fault(f"${{{shown}}} would stay as it is, since a key is plain text.", fix)
    fix = f"Write the string with !Sub. There, ${{!{shown}}} keeps one that is not for CloudFormation."
    return Fault(f"${{{shown}}} would stay as it is, since the string is plain.", fix)
