"""A model of CloudFormation's `Rules`, written apart from the engine. It knows only what AWS documents for a rule."""

PIN = "PinnedByCountMacro"


def _operands(operands):
    assert 2 <= len(operands) <= 10, "Fn::And and Fn::Or take 2 to 10 operands"
    return operands


FUNCTIONS = {
    "Fn::And": lambda *operands: all(_operands(operands)),
    "Fn::Or": lambda *operands: any(_operands(operands)),
    "Fn::Not": lambda operand: not operand,
    "Fn::Equals": lambda left, right: left == right,
    "Fn::Contains": lambda members, text: text in members,
    "Fn::EachMemberEquals": lambda members, text: all(member == text for member in members),
    "Fn::EachMemberIn": lambda members, allowed: set(members) <= set(allowed),
}


def evaluate(node, values):
    if isinstance(node, list):
        return [evaluate(item, values) for item in node]
    if not isinstance(node, dict):
        return node
    ((function, argument),) = node.items()
    return values[argument] if function == "Ref" else FUNCTIONS[function](*evaluate(argument, values))


def refusals(template, values):
    """The description of each assertion that fails. `values` has text and lists of text, and the pseudo parameters."""
    return [
        assertion.get("AssertDescription", name)
        for name, rule in template.get("Rules", {}).items()
        if evaluate(rule.get("RuleCondition", True), values)
        for assertion in rule["Assertions"]
        if not evaluate(assertion["Assert"], values)
    ]


def pin_refusals(template, event):
    """The same for the macro's rule alone, with the values of an event."""
    pseudo = {"AWS::Region": event["region"], "AWS::AccountId": event["accountId"]}
    rules = {name: rule for name, rule in template.get("Rules", {}).items() if name == PIN}
    return refusals({"Rules": rules}, event["templateParameterValues"] | pseudo)


def without_pin(template):
    rules = template.get("Rules")
    if not isinstance(rules, dict) or PIN not in rules:
        return template
    others = {name: rule for name, rule in rules.items() if name != PIN}
    return {key: others if key == "Rules" else part for key, part in template.items() if others or key != "Rules"}
