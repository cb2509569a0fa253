"""What a plan has not seen. Where that could hide a loss it is a doubt, and otherwise an assumption to list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...analysis.aws_transforms import has_other_macros
from ...analysis.differences import differing_paths, reads_latest_ssm
from ...analysis.nested.parts import Part
from ...core.diagnostics import shorten
from ...core.templates import INCLUDE, section, strings, walk
from ...core.values import Json
from ...documents.document import Document, Include
from .replacement.both_sides import Sides
from .replacement.other_macros import macros_in, macros_over
from .replacement.side import Entry, logical_id_of, stack_of


def doubts(sides: Sides) -> dict[str, str]:
    """Why a resource may be lost although both sides show it alike, by its full name."""
    found: dict[str, str] = {}
    for stack, new in sides.new.stacks.items():
        old = sides.old.stacks.get(stack)
        if old:
            found |= _under_other_macros(sides, old, new)
            found |= _in_shared_files(sides, old, new)
    if sides.live:
        found |= sides.live.doubts
    return found


def _under_other_macros(sides: Sides, old: Part, new: Part) -> dict[str, str]:
    """A macro gets every parameter's value, and as much of the template as it is called for."""
    macros = macros_over(new.template, sides.trusted)
    snippets = {name: macros_in(body, sides.trusted) for name, body in section(new.template, "Resources").items()}
    if not macros and not any(snippets.values()):
        return {}
    declared = section(old.template, "Parameters") | section(new.template, "Parameters")
    has_new_values = any(old.lookup(name) != new.lookup(name) for name in declared)
    if not has_new_values:  # An include reads only values, and a snippet's own text is compared.
        snippets = {}
        macros = [macro for macro in macros if macro != INCLUDE and _reads_another_template(macro, old, new)]
    found = {}
    for name in _resources_of(sides, new):
        written = sides.new.resources[name].source or name
        own = [macro for macro in snippets.get(logical_id_of(written), ()) if macro != INCLUDE]
        if macros or own:
            macro = shorten([*macros, *own][0])
            found[name] = (
                f"the input of {macro} changes, and what it makes of that is not known; "
                f"if it leaves resources alone, give --trust-macro {macro}"
            )
    return found


def _reads_another_template(macro: str, old: Part, new: Part) -> bool:
    """A macro that is listed first reads the loops as they are written."""
    pairs = [(old.template, new.template)]
    if new.transform_order[:1] == [macro]:
        pairs.append(((old.original or old.document).tree, new.document.tree))
    return any(differing_paths(_as_read(before), _as_read(after)) for before, after in pairs)


def _as_read(template: Json) -> Json:
    """The template without `Transform`, which no macro gets, and without the names that `sam deploy` adds."""
    resources = {}
    for name, body in section(template, "Resources").items():
        metadata = {key: value for key, value in section(body, "Metadata").items() if key != "SamResourceId"}
        resources[name] = body | {"Metadata": metadata} if isinstance(body, dict) else body
    return template | {"Transform": None, "Resources": resources}


def _in_shared_files(sides: Sides, old: Part, new: Part) -> dict[str, str]:
    found = {}
    if new.name and old.files[-1:] == new.files[-1:] and sides.shares(new.files[-1]):
        found[new.name] = _shared("nest", new.document.name)
    read_before = {_place(include.file) for include in (old.original or old.document).includes}
    for include in new.document.includes:
        if _place(include.file) in read_before and _is_read_as_today(include.file, sides, old):
            found |= dict.fromkeys(_reached_by(include, sides, new), _shared("include", include.file.name))
    return found


def _place(file: Document) -> str:
    return file.files.real_path(file.path) if file.path else file.name


def _is_read_as_today(file: Document, sides: Sides, old: Part) -> bool:
    """A stack's processed template holds what was included then. Beside another macro, its original is used."""
    if sides.live:
        return has_other_macros(old.template)
    return sides.shares(file.path or "-")


def _reached_by(include: Include, sides: Sides, part: Part) -> list[str]:
    names = _resources_of(sides, part)
    match include.holder:
        case ("Resources", str(written), *_):
            return [name for name in names if _written_name(name, sides.new.resources[name]) == written]
        case ("Outputs", *_) if not part.name:
            return []
    return names


def _written_name(name: str, entry: Entry) -> str:
    return entry.origin.loop if entry.origin else logical_id_of(entry.source or name)


def _shared(verb: str, file: str) -> str:
    return (
        f"both sides {verb} the one file {file}, so an edit to it cannot be seen; "
        "keep it in git and plan with --from git:REV"
    )


def _resources_of(sides: Sides, part: Part) -> list[str]:
    return [name for name in sides.new.resources if stack_of(name) == part.name]


def assumptions(sides: Sides) -> Iterator[str]:
    """Each is a sentence that the plan takes to be true."""
    old, new = sides.old, sides.new
    yield from sides.assumptions
    if not old.stacks:
        return
    if names := sorted(old.assumed & new.assumed):
        yield f"These parameters, whose values are not known, stay the same: {_listed(names)}. Give a new one with -p."
    templates = [part.template for part in new.stacks.values()]
    macros = [macro for each in templates for macro in (*macros_over(each, ()), *macros_in(each, ()))]
    if trusted := [macro for macro in macros if macro in sides.trusted]:
        yield f"These macros, which --trust-macro names, leave the resources alone: {_listed(trusted)}."
    if others := [macro for macro in macros if macro not in (*sides.trusted, INCLUDE)]:
        yield f"These other macros make the same as before of the same input: {_listed(others)}."
    by_reason = defaultdict(list)
    for name, why in new.unread.items():
        by_reason[f"In each case {why.reason}. {why.fix}".rstrip()].append(name)
    for reason, names in by_reason.items():
        yield f"The templates of these nested stacks, which are not compared, stay the same: {_listed(names)}. {reason}"
    for warning in (warning for part in new.stacks.values() for warning in part.document.unread):
        yield f"The include at {warning.file}:{warning.line} stays the same. {warning.cause} {warning.fix}"
    if sides.live and not all(text.isascii() for text in strings(templates)):
        yield "Text outside ASCII, which CloudFormation returns as ?, stays the same where it would change in place."
    properties = [entry.properties for entry in new.resources.values()]
    if not sides.live and any(reads_latest_ssm(node) for _, node in walk(properties)):
        yield "{{resolve:ssm:...}} without a version gives the same value as before."


def _listed(names: Iterable[str]) -> str:
    return shorten(", ".join(dict.fromkeys(names)), 600)
