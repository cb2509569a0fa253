"""The options that add to an item: `Key` and `Defaults`. Each value is computed when it is first asked for."""

from collections.abc import Callable

from ...core.evaluator import as_key
from ...core.lazy import Lazy
from ...core.values import Json, standalone, with_text_keys
from ..context import Site
from ..scope import Scope
from ..syntax.loops import LevelOptions
from .options import compile_option, option_site
from .slips import refuse_as_data, refuse_as_value


def compile_details(options: LevelOptions, site: Site, *, key: bool, defaults: bool) -> Callable[[Scope], None] | None:
    """Attaches those of the two that are wanted, and written, to the item of the site's innermost level."""
    written, evaluator = options.written, site.evaluator
    variable, slot = site.levels[-1].variable, site.levels[-1].slot
    site = site.with_bindings(raw_slot=slot)
    key_of, fields = None, {}
    if key and "Key" in written:
        key_site = option_site(site, options.path_of("Key"))
        refuse_as_value(written["Key"], key_site)
        key_of = compile_option(written["Key"], key_site, lambda value: as_key(evaluator.value(value)))
    if defaults and "Defaults" in written:
        defaults_site = site.moved(options.path_of("Defaults")).with_mode(eager=False, counted=True)
        for field, node in with_text_keys(written["Defaults"]).items():
            refuse_as_data(node, defaults_site.at(field))
            fields[field] = compile_option(node, defaults_site.at(field), standalone)

    def attach(scope: Scope) -> None:
        def cell(label: str, compute: Callable[[Scope], Json]) -> Lazy[Json]:
            return Lazy(label, lambda: compute(scope), site.context.trail)

        item = scope[slot]
        item.given_key = cell(f"{variable}::Key", key_of) if key_of else None
        item.defaults = {field: cell(f"{variable}.{field}", compute) for field, compute in fields.items()} or None

    return attach if key_of or fields else None
