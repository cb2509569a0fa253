"""Brings a stack's processed template to the form that AWS's transforms give here, so that the two compare."""

from collections.abc import Iterator

from ....analysis.serverless import Translation, is_published_application, stem
from ....core.templates import holds_key, section
from ....core.values import Json


def as_translation(processed: Json, source: Json, written: Translation, target: Translation) -> Translation:
    """A processed template, with what AWS's transforms spell in a way of their own put as it would be spelt here.

    `written` is the translation of the stack's `source`, and `target` that of the new template.
    """
    resources = dict(section(processed, "Resources"))
    originals = section(written.template, "Resources")
    stems = dict(_hashed(resources, written, target))
    sources = {name: owner for name, owner in {**target.sources, **written.sources}.items() if name in resources}
    twins = {found: (twin, each) for each in (target, written) for twin, found in each.stems.items()}
    for name, found in list(stems.items()):
        twin, translation = twins[found]
        sources[name] = sources[twin] = translation.sources[twin]
        if twin in originals and resources[name]["Type"] == "AWS::ApiGateway::Deployment":
            del resources[name]  # Its hash depends on the order of keys inside AWS.
            resources[twin], stems[twin] = originals[twin], found
    published = [name for name, body in section(source, "Resources").items() if is_published_application(body)]
    resources |= {name: originals[name] for name in published if name in resources and name in originals}
    outputs = dict(section(processed, "Outputs"))
    for entries, own in ((resources, originals), (outputs, section(written.template, "Outputs"))):
        entries |= {name: body for name, body in own.items() if name in entries and holds_key(body, "Fn::ToJsonString")}
    conditions = section(written.template, "Conditions") | section(processed, "Conditions")
    return Translation(
        processed | {"Resources": resources, "Outputs": outputs, "Conditions": conditions}, sources, stems
    )


def _hashed(resources: dict[str, Json], *translations: Translation) -> Iterator[tuple[str, str]]:
    """The deployed resources that SAM has named by a hash, each with its stem."""
    expected = {found for each in translations for found in each.stems.values()}
    plain = {name for each in translations for name in section(each.template, "Resources") if name not in each.stems}
    candidates = [(name, stem(name, body)) for name, body in resources.items() if name not in plain]
    matched = [found for _, found in candidates if found in expected]
    for name, found in candidates:
        if found and matched.count(found) == 1 and (found == name or found not in resources):
            yield name, found
