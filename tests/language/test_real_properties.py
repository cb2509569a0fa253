"""The macro must never take a real property of a resource for a loop. cfn-lint's schemas say which are real."""

import pytest
from cfnlint.helpers import REGIONS
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from count_macro import expand

# Takes any property, whatever its schema lists.
CUSTOM_RESOURCE = "AWS::CloudFormation::CustomResource"


@pytest.fixture(scope="module")
def schemas():
    """Each AWS type's schema, from the first region that has the type."""
    found = {}
    for region in ["us-east-1", *REGIONS]:
        for name in PROVIDER_SCHEMA_MANAGER.get_resource_types(region):
            if name.startswith("AWS::") and name not in found:
                found[name] = PROVIDER_SCHEMA_MANAGER.get_resource_schema(region, name).schema
    assert len(found) > 1000
    return found


def property_names(schema):
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        schema = list(schema.values())
    if isinstance(schema, list):
        for child in schema:
            yield from property_names(child)


@pytest.mark.parametrize("loop", [{"Count": 1}, {"ForEach": ["a"]}], ids=["Count", "ForEach"])
def test_only_types_that_can_have_such_a_property_keep_it(schemas, loop):
    real = {name for name, schema in schemas.items() if {"Count", "ForEach"} & schema.get("properties", {}).keys()}
    kept = {
        name for name in schemas if "R" in expand({"Resources": {"R": {"Type": name, "Properties": loop}}})["Resources"]
    }
    assert kept == real | {CUSTOM_RESOURCE}


def test_no_type_has_a_property_named_foreach_or_yield_at_any_depth(schemas):
    names = {name for schema in schemas.values() for name in property_names(schema)}
    assert names & {"Count", "ForEach", "Yield"} == {"Count"}
