"""Finds what the macro replaces in plain strings and keys."""

import re
from collections.abc import Iterator
from functools import partial

from . import on_demand
from .compatibility import check_percent
from .diagnostics import Fault, Unknown, shorten
from .expressions import heads
from .parts import Parts, Replaced, between, computed, joined, merged, one_variable, skeleton
from .placeholders import Placeholder, Token, tokenize
from .scope import Render, Scope, constant
from .screening import is_inert
from .selectors import HOLE, parse_reference
from .site import Site
from .values import Json, function_name, known_text
from .variables import compile_expression, is_ours

_UNCLOSED = re.compile(r"\$\{\s*(\w+)")


def compile_text(text: str, site: Site) -> Render | None:
    if is_inert(text, site):
        return None
    if found := one_variable(text, site):
        slot, literals = found
        if is_inert(HOLE.join(literals), site):
            return partial(between, literals, slot, partial(_in_full, text, site, []))
    return _compile_in_full(text, site)


def _compile_in_full(text: str, site: Site) -> Render | None:
    parts = text_parts(text, site)
    return None if parts == [text] else joined(parts, site.run.budget.spend)


def _in_full(text: str, site: Site, compiled: list[Render], scope: Scope) -> Json:
    if not compiled:
        compiled.append(_compile_in_full(text, site) or constant(text))
    return compiled[0](scope)


def text_parts(text: str, site: Site) -> Parts:
    """`[text]` if nothing in it changes."""
    left: list[str] = []
    parts = merged(_parts(marked_tokens(text, site), site, left))
    if left and any(callable(part) and part is not own_name for part in parts):
        raise _needs_sub(left[0])
    return parts


def marked_tokens(text: str, site: Site) -> list[Token | Render]:
    """The tokens of a string, with `%d` and the resource's own name cut out of the literal ones."""
    tokens, loop = tokenize(text, site.run.budget), site.loop
    if loop is None:
        return list(tokens)
    if site.in_body and loop.numbered and "%d" in text:
        check_percent(text, site.path)
    if loop.section != "Resources" or loop.name not in text:
        return list(tokens)
    marked: list[Token | Render] = []
    positions, start = on_demand.scripts.own_name_positions(text, loop.name, site.around)[::-1], 0
    if positions and not site.in_body:
        raise Fault(
            f"This script names {shorten(loop.name)}, but a loop's options are computed before its copies are named.",
            "Move the script into the resource, where the name follows the copy.",
        )
    for token in tokens:
        end = start + (len(token) if isinstance(token, str) else len(token.text) + 3)
        while positions and positions[-1] < end:
            position = positions.pop()
            if isinstance(token, str):
                marked += [text[start:position], own_name]
                start = position + len(loop.name)
        marked.append(text[start:end] if isinstance(token, str) else token)
        start = end
    return marked


def own_name(scope: Scope) -> Json:
    return scope[0].name


def copy_number(scope: Scope) -> Json:
    return scope[1].key


def literal_parts(text: str, site: Site) -> Parts:
    for unclosed in _UNCLOSED.finditer(text) if "${" in text else ():
        if unclosed[1] in site.variables:
            raise Fault(f"The placeholder ${{{unclosed[1]} is never closed.", "Add the }.")
    if not ("%d" in text and site.in_body and site.loop and site.loop.numbered):
        return [text]
    parts: Parts = [part for piece in text.split("%d") for part in (copy_number, piece)]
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
            if is_ours(skeleton(inner).replace(HOLE, "0")[1:], site):
                inner[0] = str(inner[0])[1:]
            yield from ("${", *inner, "}")
        elif (inner := name_parts(token.tokens, site, left)) and not all(isinstance(part, str) for part in inner):
            yield _computed_placeholder(inner, site)
        elif render := _placeholder(skeleton(inner), site):
            yield render
        else:
            left += [token.text] if token.text in site.run.parameters and token.text not in site.foreign else []
            yield "${" + skeleton(inner) + "}"


def _placeholder(text: str, site: Site) -> Render | None:
    value = compile_expression(text, site)
    if value is None:
        reference = parse_reference(text)
        if site.in_loop and reference.selectors and reference.name in site.run.resources.loops:
            raise _needs_sub(text)
        return None
    return Replaced(text, partial(_known_text, value, text, site), site)


def _known_text(value: Render, written: str, site: Site, scope: Scope) -> str:
    result = value(scope)
    if type(result) is int:
        return str(result)
    try:
        return site.run.evaluator.text(result) if function_name(result) else known_text(result)
    except Unknown as unknown:
        fix = unknown.fix if site.eager else "Write the string with !Sub."
        raise Unknown(f"${{{shorten(written)}}} must be known now. {unknown.cause}", fix) from None


def _computed_placeholder(parts: Parts, site: Site) -> Render:
    def compile_filled(text: str, _: tuple[str, ...]) -> Render:
        if may_be_expression(parts, text, site) and (render := _placeholder(text, site)):
            return render
        if text in site.run.parameters:
            raise _needs_sub(text)
        return constant("${" + text + "}")

    return computed(parts, site, compile_filled)


def may_be_expression(parts: Parts, text: str, site: Site) -> bool:
    """Values are data: filled in as `text`, they may complete an expression or a name, but never start one."""
    if site.eager or not site.variables.keys().isdisjoint(heads(skeleton(parts).replace(HOLE, " "))):
        return True
    return isinstance(parts[0], str) and text.partition(".")[0] in site.variables


def _needs_sub(name: str) -> Fault:
    return Fault(f"${{{shorten(name)}}} would stay as it is, since the string is plain.", "Write the string with !Sub.")
