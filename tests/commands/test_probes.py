"""A probe that is not valid CloudFormation would fail on AWS, and blame the form that it tries."""

import json

import pytest
from cfnlint.api import lint

from count_macro import expand
from count_macro.commands.doctor.examination import read_probes
from tests.support.cases import load


@pytest.mark.parametrize("probe", read_probes(), ids=lambda probe: probe.name)
def test_each_probe_is_changed_by_the_macro_into_a_valid_template(probe):
    source = load(probe.template.replace("MACRO", "CountMacro"))
    values = dict.fromkeys(probe.ssm, "ami-12345678")
    result = expand(source, values, region="eu-west-1", account_id="123456789012", pin=probe.pins)
    assert result != source
    assert ("Rules" in result) == probe.pins
    assert [match for match in lint(json.dumps(result)) if match.rule.severity == "error"] == []
