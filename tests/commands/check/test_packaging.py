"""What packaging would skip, and CloudFormation would refuse to read."""

import pytest


@pytest.mark.parametrize(
    ("kind", "body", "is_made"),
    [
        ("Serverless::Function", "Properties: {CodeUri: 'src/${Each}'}", True),
        ("Serverless::Function", "Properties: {CodeUri: !Ref Each}", True),
        ("Serverless::Function", "Properties: {CodeUri: !If [!Equals [!Ref Each, a], one, two]}", True),
        ("Serverless::Function", "Properties: {CodeUri: !FindInMap [Paths, !Ref Each, Code]}", True),
        ("Serverless::Function", "Metadata: {DockerContext: '${Each}'}", True),
        ("Serverless::Function", "Metadata: {DockerContext: src, Dockerfile: '${Each}.docker'}", True),
        ("Serverless::Function", "Metadata: {BuildProperties: {EntryPoints: ['${Each}.ts']}}", True),
        ("Serverless::Function", "Metadata: {Dockerfile: one, Note: '${Each}'}", False),
        ("CloudFormation::Stack", "Properties: {TemplateURL: !Sub '${Each}-${Env}.yaml'}", True),
        ("SNS::Topic", "Metadata: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: '${Each}.yaml'}}}", True),
        ("SNS::Topic", "Properties: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: a.yaml}}}", False),
        ("Serverless::Function", "Properties: {CodeUri: src, Handler: '${Each}.handler'}", False),
        ("Serverless::Function", "Properties: {CodeUri: !Sub 'src/${Env}'}", False),
        ("Serverless::Function", "Properties: {CodeUri: 's3://code/${Each}'}", False),
        ("CloudFormation::Stack", "Properties: {TemplateURL: 'https://example.com/${Each}'}", False),
    ],
)
def test_a_local_path_that_the_loop_makes(findings, kind, body, is_made):
    found = findings(f"""
        Parameters: {{Env: {{Type: String, Default: test}}}}
        Mappings: {{Paths: {{a: {{Code: one}}, b: {{Code: two}}}}}}
        Resources:
          It: {{Type: "AWS::{kind}", ForEach: [a, b], {body}}}
    """)
    assert [(each.rule, each.line) for each in found] == [("per-copy-path", 4)] * is_made


def test_a_local_path_that_an_expression_makes(findings):
    (found,) = findings("""
        Parameters: {Env: {Type: String, Default: Test}}
        Resources:
          It: {Type: AWS::Serverless::Function, Properties: {CodeUri: !Sub "src/${Env | lower}"}}
    """)
    assert (found.rule, found.line) == ("per-copy-path", 3)


def test_aliases_are_one_warning_at_the_first(findings):
    (found,) = findings("""
        Resources:
          One: &topic {Type: AWS::SNS::Topic}
          Two: *topic
          Three: {<<: *topic}
    """)
    assert (found.rule, found.line, found.column, found.path) == ("yaml-alias", 3, 8, ("Resources", "Two"))
    assert "or the 1 after it" in found.cause
