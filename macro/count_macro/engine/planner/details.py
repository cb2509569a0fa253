"""The options that add to an item: `Key` and `Defaults`. Each value is computed when it is first asked for."""

from collections.abc import Callable
from functools import partial

from ...core.diagnostics import Fault, show
from ...core.evaluator import as_key
from ...core.lazy import Lazy
from ...core.values import Json, is_record, standalone, with_text_keys
from ..context import Site
from ..scope import Render, Scope, constant
from ..syntax.loops import LevelOptions
from .items import entries_of
from .options import compile_option, option_site
from .slips import refuse_as_data, refuse_as_value

_Cells = dict[str, Lazy[Json]]


def compile_details(options: LevelOptions, site: Site, *, key: bool, defaults: bool) -> Callable[[Scope], None] | None:
    """Attaches those of the two that are wanted, and written, to the item of the site's innermost level."""
    written, level = options.written, site.levels[-1]
    site = site.with_bindings(raw_slot=level.slot)
    key_of = _compile_key(options, site) if key and "Key" in written else None
    defaults_of = _compile_defaults(options, site) if defaults and written.get("Defaults") else None

    def attach(scope: Scope) -> None:
        item = scope[level.slot]
        item.given_key = Lazy(f"{level.variable}::Key", partial(key_of, scope), site.context.trail) if key_of else None
        item.defaults = defaults_of(scope) if defaults_of else None

    return attach if key_of or defaults_of else None


def before_positions(outer: Site, inner: Site) -> Site:
    """The place that sees the level's variable, but not its position or its `Let`."""
    name = inner.levels[-1].variable
    variables = outer.variables | {name: inner.variables[name]._replace(has_position=False)}
    site = outer.with_bindings(variables=variables, levels=inner.levels, slots=outer.bindings.slots + 1)
    return site.with_mode(in_loop=True)


def _compile_key(options: LevelOptions, site: Site) -> Callable[[Scope], str]:
    site = option_site(site, options.path_of("Key"))
    refuse_as_value(options.written["Key"], site)
    return compile_option(options.written["Key"], site, lambda value: as_key(site.evaluator.value(value)))


def _compile_defaults(options: LevelOptions, site: Site) -> Callable[[Scope], _Cells | Lazy[_Cells]]:
    node = options.written["Defaults"]
    path = options.path_of("Defaults")
    variable, trail = site.levels[-1].variable, site.context.trail

    def cells(fields: dict[str, Render], scope: Scope) -> _Cells:
        return {field: Lazy(f"{variable}.{field}", partial(value, scope), trail) for field, value in fields.items()}

    def known_cells(value: Json) -> _Cells:
        mapping = site.evaluator.value(value)
        if not isinstance(mapping, dict):
            raise Fault(f"Defaults must be a mapping, not {show(mapping)}.", "Write Defaults: {Name: value}.")
        return cells({str(field): constant(default) for field, default in entries_of(mapping, site)}, ())

    if not is_record(node):
        compute = compile_option(node, option_site(site, path), known_cells)
        return lambda scope: Lazy(f"{variable}'s Defaults", partial(compute, scope), trail)
    site = site.moved(path).with_mode(eager=False, counted=True)
    fields = {}
    for field, default in with_text_keys(node).items():
        refuse_as_data(default, site.at(field))
        fields[field] = compile_option(default, site.at(field), standalone)
    return partial(cells, fields)
