"""Local paths stay right in another folder."""

import copy

from count_macro.documents.relocation import relocate


def test_relocation(tmp_path):
    def template(up, default):
        def resource(kind, **properties):
            return {"Type": f"AWS::{kind}", "Properties": properties}

        nested = resource("CloudFormation::Stack", TemplateURL={"Fn::If": ["C", f"{up}a.yaml", "https://host/b"]})
        return {
            "Globals": {"Api": {"DefinitionUri": f"{up}api.yaml"}},
            "Resources": {
                "Sub": resource("Serverless::Function", CodeUri={"Fn::Sub": up + "src/${Stage}"}),
                "Default": resource("Serverless::Function", **default),
                "Image": {
                    **resource("Serverless::Function", ImageUri="repo:1"),
                    "Metadata": {"DockerContext": f"{up}d"},
                },
                "Remote": resource("Serverless::LayerVersion", ContentUri="s3://bucket/key"),
                "Absolute": resource("Lambda::Function", Code="/code", Handler="a/b"),
                "Job": resource("Glue::Job", Command={"ScriptLocation": f"{up}job.py"}),
                "Fn::ForEach::X": ["X", ["a"], {"Stack${X}": nested}],
                "Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": f"{up}more.yaml"}},
            },
        }

    source = template("", {})
    before = copy.deepcopy(source)
    assert relocate(source, str(tmp_path), str(tmp_path / "build")) == template("../", {"CodeUri": ".."})
    assert relocate(source, str(tmp_path), str(tmp_path)) == source == before
