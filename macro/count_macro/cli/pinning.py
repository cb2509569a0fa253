"""Makes CloudFormation refuse an expanded template with other values than those that shaped it."""

from collections.abc import Mapping

from ..engine.parameters import PSEUDO, is_ssm, value_type
from ..engine.values import Json

_RULE = "PinnedByCountMacro"
_NAME_CONSTRAINTS = ("AllowedPattern", "MinLength", "MaxLength")


def pin(template: Json, values_used: Mapping[str, Json]) -> Json:
    """AllowedValues holds for each member of a list, so a Rule demands that none is missing."""
    parameters, assertions = dict(template.get("Parameters") or {}), []
    for name, value in values_used.items():
        members = list(dict.fromkeys(value)) if isinstance(value, list) else [value]
        default = ",".join(value) if isinstance(value, list) else value
        reason = f"This template was expanded for {name}={default}. Expand its source again to change that."
        tests: list[Json] = []
        if name in PSEUDO:
            tests = [{"Fn::Equals": [{"Ref": name}, value]}]
        else:
            pinned = {"Default": default, "AllowedValues": members, "ConstraintDescription": reason}
            parameters[name] = _holding_its_value(parameters[name]) | pinned
            if isinstance(value, list) and len(members) > 1:
                tests = [{"Fn::Contains": [{"Ref": name}, member]} for member in members]
        short_reason = f"This template was expanded for another value of {name}."
        assertions += [{"Assert": test, "AssertDescription": short_reason} for test in tests]
    result = {**template, "Parameters": parameters} if parameters else dict(template)
    if assertions:
        rules = template["Rules"] if isinstance(template.get("Rules"), dict) else {}
        rule = next(rule for n in range(len(rules) + 1) if (rule := f"{_RULE}{n or ''}") not in rules)
        result["Rules"] = {**rules, rule: {"Assertions": assertions}}
    return result


def _holding_its_value(declaration: Json) -> dict[str, Json]:
    """Constraints on an SSM type hold for the name, whose value can change, so the type becomes the value's own."""
    if not is_ssm(declaration):
        return declaration if isinstance(declaration, dict) else {}
    kind = value_type(declaration).replace("List<String>", "CommaDelimitedList")
    return {key: value for key, value in declaration.items() if key not in _NAME_CONSTRAINTS} | {"Type": kind}
