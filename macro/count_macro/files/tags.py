"""The short forms of CloudFormation's functions."""

# CloudFormation itself reads these. The other known tags are read by the SAM CLI and cfn-lint, and never written.
WRITTEN_TAGS = (
    *("Ref", "Condition", "Base64", "Cidr", "FindInMap", "GetAtt", "GetAZs", "ImportValue", "Join", "Select"),
    *("Split", "Sub", "And", "Equals", "If", "Not", "Or"),
)
KNOWN_TAGS = (
    *WRITTEN_TAGS,
    *("Transform", "Length", "ToJsonString", "GetStackOutput"),
    *("Contains", "EachMemberEquals", "EachMemberIn", "RefAll", "ValueOf", "ValueOfAll"),
)


def function_for(tag: str) -> str:
    return tag if tag in ("Ref", "Condition") else f"Fn::{tag}"
