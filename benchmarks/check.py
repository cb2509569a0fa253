"""What `check`'s own rules cost beside cfn-lint."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from count_macro.commands.check.rules import own_findings
from count_macro.commands.check.run import Checker
from count_macro.commands.check.subject import Subject
from count_macro.documents.writer import to_yaml
from count_macro.inputs.loader import Inputs

from . import workloads
from .timing import Figure, check, ratio


def figures() -> Iterator[Figure]:
    """Both run in this process, so the import of cfn-lint does not flatter the share."""
    work, template = "check's own rules on 100 copies", workloads.looped(100)
    for resource in template["Resources"].values():
        resource["Properties"] |= {"SubnetId": "subnet-12345678", "PrivateIpAddress": "10.0.0.9"}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source.yaml")
        source.write_text(to_yaml({"Transform": "CountMacro"} | template), "utf-8")
        expanded = Inputs().load(str(source)).expand(trace=True)

        def rules() -> list[str]:
            return [finding.rule for finding in own_findings(Subject(expanded, None))]

        check(rules() == ["shared-value"], work)
        check("shared-value" in (finding.rule for finding in Checker().template(str(source), Inputs())), work)
        yield Figure(work, ratio(rules, lambda: Checker().template(str(source), Inputs()), 3), "x check", 0.1)
