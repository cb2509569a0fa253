"""Brings a deployed stack's template to the stage at which the new one can be seen."""

from ..engine.values import Json, encode
from ..resolution.trees import section
from .serverless import untranslate
from .versions import other_transforms


def has_other_macros(template: Json) -> bool:
    return bool(other_transforms(template)) or '"Fn::Transform":' in encode(template)


def comparable(processed: Json, written: Json | None, new: Json) -> Json:
    """`written` is the stack's original template after this macro alone, if that could be made.

    The processed template is what is deployed, so it is used wherever the new one has no transform still to come.
    """
    deployed = {key: value for key, value in processed.items() if key != "Transform"}
    if written is None:
        return deployed
    if has_other_macros(new) and has_other_macros(written):
        return written
    resources, originals = section(processed, "Resources"), section(written, "Resources")
    restored = untranslate(resources, originals, section(new, "Resources"))
    for name in restored.keys() & originals.keys():
        if '"Fn::ToJsonString":' in encode(originals[name]):  # AWS::LanguageExtensions has turned it into text.
            restored[name] = originals[name]
    if restored == resources:
        return deployed
    return deployed | {
        "Resources": restored,
        "Outputs": section(written, "Outputs"),
        "Globals": section(written, "Globals"),
        "Conditions": section(processed, "Conditions") | section(written, "Conditions"),
    }
