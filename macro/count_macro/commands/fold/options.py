"""The options of a loop: those that give it its items, and those that give its copies their names."""

from collections.abc import Iterable
from itertools import repeat

from ...core.values import Json, encode, is_record, no_value
from ...engine.logical_ids import copy_name
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .editing.dialect import Rows
from .families import Family, Row
from .formulas import DraftLevel, Formulas

Notes = dict[int, list[str]]  # The comments that go above an item, by its position.

_MOST_EXCEPTIONS = 2  # How many rows may differ from a default.


def item_options(level: DraftLevel, notes: Notes | None = None) -> dict[str, Json]:
    options: dict[str, Json] = {}
    if level.key_field:
        defaults, records = _records(level)
        options["In"] = Rows(records, notes)
        if level.has_keys:
            options["Key"] = {"Ref": level.key}
        if defaults:
            options["Defaults"] = defaults
    elif level.is_count:
        options["Count"] = len(level.keys)
        if level.keys[0] != 1:
            options["Start"] = level.keys[0]
    else:  # A list's items with only one field are the values of that field.
        options["In"] = Rows(next(iter(level.fields.values()), level.keys), notes)
    if level.variable != DEFAULT_VARIABLE:
        options["As"] = level.variable
    return options


def name_options(family: Family, levels: tuple[DraftLevel, ...]) -> dict[str, Json]:
    """The options that give each copy the logical ID that it has."""

    def keys_at(row: Row) -> tuple[str, ...]:
        return tuple(str(level.keys[place]) for level, place in zip(levels, row, strict=True))

    def placeholder(index: int) -> str:
        return Formulas(levels).text({row: family.keys[index][row[index]] for row in family.rows}) or ""

    options: dict[str, Json] = {}
    regular = (row for row in family.rows if row not in family.kept)
    if any(copy_name(family.name, keys_at(row)) != family.rows[row].name for row in regular):
        options["LogicalId"] = "".join(part if isinstance(part, str) else placeholder(part) for part in family.pattern)
    if family.kept and len(levels) == 1 and levels[0].is_count:
        return options | {"Keep": family.kept[0,]}
    for row, name in family.kept.items():
        *outer_keys, key = keys_at(row)
        names = options.setdefault("Keep", {})
        for outer_key in outer_keys:
            names = names.setdefault(outer_key, {})
        names[key] = name
    return options


def shortest(options: dict[str, Json]) -> Json:
    """Without options, a list of records below an entry could pass for data, so it keeps its `In`."""
    return options["In"] if options.keys() == {"In"} and not any(map(is_record, options["In"])) else options


def _records(level: DraftLevel) -> tuple[dict[str, Json], list[Json]]:
    """The defaults, and each row without the fields that they give it."""
    defaults = {}
    records: list[Json] = [{level.key_field: key} if level.has_keys else {} for key in level.keys]
    for name, values in level.fields.items():
        default, exceptions = _default(level, values)
        if default is not None:
            defaults[name] = default
        for place in exceptions:
            records[place][name] = values[place]
    return defaults, records


def _default(level: DraftLevel, values: tuple[Json, ...]) -> tuple[Json, list[int]]:
    """A field's default or None, and the rows that it does not fit.

    That is `AWS::NoValue` if a row lacks the field. Otherwise it is a value, or a spelling of the key, that most rows
    have, and all but one or two.
    """

    def exceptions(given: Iterable[Json]) -> list[int]:
        pairs = zip(values, given, strict=False)
        return [place for place, (value, default) in enumerate(pairs) if encode(value) != encode(default)]

    if no_value() in values:
        return no_value(), exceptions(repeat(no_value()))
    choices = [(value, exceptions(repeat(value))) for value in values[: _MOST_EXCEPTIONS + 1]]
    if not level.is_numbered:
        choices += [({"Ref": each.expression}, exceptions(each.values)) for each in Formulas((level,)).key_texts(0)]
    default, others = min(choices, key=lambda choice: len(choice[1]))
    if len(others) <= _MOST_EXCEPTIONS and len(others) * 2 < len(values):
        return default, others
    return None, list(range(len(values)))
