"""Compiles `Fn::Sub`."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import count, groupby
from typing import NamedTuple

from ...core.diagnostics import Fault, shorten
from ...core.placeholders import Placeholder, Token, sub_arguments, tokenize
from ...core.values import OMITTED, Json, function_name, no_value, ref_name, scalar_text
from .. import charges
from ..context import Role, Site
from ..scope import Render, Scope
from ..syntax.expressions import heads
from ..syntax.selectors import Form
from .containers import compile_call, compile_mapping
from .references import compile_name
from .strings import Replaced, holes_in, literal_parts, marked, merged, name_parts, skeleton

_SIMPLE_ESCAPES = re.compile(r"(?:[^$]|\$(?!\{)|\$\{[^${}]*\})*+")


class _Variable(NamedTuple):
    """A `${name}` that stays for CloudFormation."""

    name: str


class _Text(NamedTuple):
    """Text as it will be deployed. Data is what a placeholder gave."""

    text: str
    is_data: bool


_Part = str | _Variable | Render
_Bind = Callable[[Json], _Variable]  # Puts a value into the `Fn::Sub`'s map.


def compile_sub(argument: Json, site: Site) -> Render | None:
    text, variables = sub_arguments(argument)
    if not isinstance(text, str):
        return compile_call("Fn::Sub", argument, site)
    tokens = marked(text, tokenize(text, site.context.limits.depth), site)
    parts = list(_parts(tokens, variables or (), site))
    render_variables = _compile_variables(variables, site) if variables else None
    if not any(map(callable, parts)):
        return render_variables and (lambda scope: {"Fn::Sub": [text, render_variables(scope)]})
    replaces = any(isinstance(part, Replaced) for part in parts)
    stays = not replaces or any(isinstance(part, _Variable) for part in parts)
    written: list[Json] = merged(_written(part, stays) for part in parts)
    holes = holes_in(written)
    # Next to a `$`, even harmless text could complete a `${`.
    can_join = variables is None and not any(isinstance(part, str) and part.endswith("$") for part in written)

    charge = charges.value(lambda added: added, site.at())

    def assemble(values: list[Json], scope: Scope) -> Json:
        own = dict((render_variables(scope) if render_variables else variables) or {})

        def bind(value: Json) -> _Variable:
            name = _free_name(own, text, site)
            charge({"Fn::Sub": ["${" + name + "}", {name: ""}]})
            own[name] = value
            return _Variable(name)

        pieces = list(_pieces(parts, (values[index] for index, _ in holes), own, bind))
        return _assemble(pieces, own, replaces, bind)

    def render(scope: Scope) -> Json:
        values, is_plain = written.copy(), can_join
        for index, hole in holes:
            value = values[index] = hole(scope)
            if type(value) is not str or "$" in value:
                is_plain = False
        if not is_plain:
            return assemble(values, scope)
        return {"Fn::Sub": "".join(values)} if stays else "".join(values)

    return render


def _written(part: _Part, stays: bool) -> str | Render:
    if isinstance(part, str):
        return part if stays else part.replace("${!", "${")
    return "${" + part.name + "}" if isinstance(part, _Variable) else part


def _compile_variables(variables: dict[str, Json], site: Site) -> Render | None:
    render = compile_mapping(variables, site.at("Fn::Sub", 1), {}, Role.TEXT)
    # A variable that was left out would turn into a reference to whatever has its name.
    needed = [name for name in variables if "${" not in str(name) and "%d" not in str(name)]
    return render and (lambda scope: {name: no_value() for name in needed} | render(scope))


def _parts(tokens: list[Token | Render], bound: Collection[str], site: Site) -> Iterator[_Part]:
    for token in tokens:
        if isinstance(token, str):
            yield from literal_parts(token, site)
        elif not isinstance(token, Placeholder):
            yield token
        elif token.escaped:
            first, *others = token.tokens
            yield from ("${!", *_parts([str(first)[1:], *others], bound, site), "}")
        elif site.is_ordinary(token.text):
            yield _Variable(token.text)
        else:
            is_computed = len(token.tokens) > 1
            inner = name_parts(token.tokens, site.with_mode(eager=site.mode.in_loop) if is_computed else site, [])
            is_bound = token.text.strip() in bound and inner == [token.text]
            render = None if is_bound else compile_name(inner, Form.SUB, site, bound)
            if render and bound and not site.mode.eager:
                _refuse_hidden_parameter(token.text, bound, site)
            if render:
                yield Replaced(charges.text(token.text, render, partial(_in_text, site), site))
            else:
                yield _Variable(skeleton(inner))


def _refuse_hidden_parameter(text: str, bound: Collection[str], site: Site) -> None:
    """The map's value is CloudFormation's to fill in, so an expression would take the parameter of that name."""
    names = heads(text)
    hidden = [name for name in names if name in bound]
    if hidden and all(map(site.is_global, names)):
        raise Fault(
            f"{shorten(hidden[0])} is both a parameter and in this Fn::Sub's map, which no expression sees.",
            "Rename it in the map.",
        )


def _in_text(site: Site, value: Json) -> Json:
    """Text, an intrinsic, or a variable of the `Fn::Sub`'s own."""
    site.context.check_spelling(value)
    if isinstance(value, Placeholder):
        return _Variable(value.text)
    if not function_name(value):
        return "" if value is OMITTED else scalar_text(value)
    if site.evaluator.gives_list(value):
        raise Fault("Text is needed here, not a list.", "Join it with Fn::Join.")
    return value


def _pieces(
    parts: list[_Part], values: Iterator[Json], own: dict[str, Json], bind: _Bind
) -> Iterator[_Text | _Variable]:
    """An intrinsic that cannot be written between braces goes into the map."""
    for part in parts:
        value = next(values) if callable(part) else part
        if isinstance(part, str):
            yield _Text(part.replace("${!", "${"), False)
        elif isinstance(value, _Variable):
            yield value
        elif isinstance(value, str):
            yield _Text(value, True)
        else:
            name = _inline_name(value)
            yield _Variable(name) if name and name not in own else bind(value)


def _inline_name(value: Json) -> str | None:
    target = value.get("Fn::GetAtt")
    if isinstance(target, list) and all(isinstance(part, str) for part in target):
        target = ".".join(target)
    name = target if isinstance(target, str) else ref_name(value)
    return name if name and "}" not in name and not name.startswith("!") else None


def _free_name(own: dict[str, Json], source: str, site: Site) -> str:
    """A name for a new variable in the `Fn::Sub`'s map."""
    for number in count(len(own) + 1):
        name = f"Var{number}"
        if not (name in own or name in source or site.defines(name) or name in site.context.resources.copies):
            break
    return name


def _assemble(pieces: list[_Text | _Variable], own: dict[str, Json], replaces: bool, bind: _Bind) -> Json:
    texts = [piece for piece in pieces if isinstance(piece, _Text)]
    if replaces and len(texts) == len(pieces):
        return "".join(piece.text for piece in texts)
    written = []
    for is_variable, group in groupby(pieces, lambda piece: isinstance(piece, _Variable)):
        run = list(group)
        text = "".join(piece[0] for piece in run)
        if is_variable:
            written += ["${" + piece[0] + "}" for piece in run]
        elif _SIMPLE_ESCAPES.fullmatch(text) or not any(isinstance(piece, _Text) and piece.is_data for piece in run):
            written.append(text.replace("${", "${!"))
        else:  # How CloudFormation reads an unclosed or nested `${!` is not documented; a variable's value is safe.
            written.append("${" + bind(text).name + "}")
    return {"Fn::Sub": ["".join(written), own] if own else "".join(written)}
