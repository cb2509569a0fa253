"""Compares what the deployed macro makes of each probe with what this installation makes of it."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from ...analysis.differences import differing_paths
from ...aws.client import Aws, AwsError
from ...core.diagnostics import abridged
from ...core.limits import DEFAULT_LIMITS
from ...core.templates import section
from ...core.values import Json
from ...documents.reader import parse_template
from ...documents.toml import read_beside
from ...engine.expansion import apply_macros
from ...engine.pins import with_rule
from ...engine.syntax.loops import COUNT, EXPLODE, MACRO_NAME
from ...reporting.findings import Finding, UsageError, gathering
from ...version import QUESTION, VERSION
from .change_sets import ChangeSets, Processed

# The first match counts: a macro's own message may hold any words.
_FAILURES = {
    "different": re.compile(r"Transform \S+ failed with|malformed response from transform"),
    "not deployed": re.compile(r"No transform named"),
    "not allowed": re.compile(r"not authorized|Access ?Denied|lambda:InvokeFunction", re.IGNORECASE),
}
# The first status that any check has is the verdict.
_VERDICTS = {
    "not deployed": "{macro} is not deployed in {place}. Run `count-macro install` there, or check --macro-name.",
    "not allowed": "{macro} is deployed in {place}, but may not be invoked. Allow lambda:InvokeFunction on it.",
    "different": "{macro} in {place} differs from this installation, which is {version}. "
    "Bring both to one version with `count-macro install`, and check that no other macro has the name.",
    "failed": "CloudFormation refuses some of what {macro} needs in {place}. The checks that failed say more.",
    "not checked": "{macro} passed the checks that could run in {place}, but not all could.",
    "ok": "{macro} works in {place}.",
}


class Probe(NamedTuple):
    """A template that tries one thing. probes.toml explains the fields."""

    name: str
    template: str
    instead: str
    snippet: bool = False
    ssm: Mapping[str, str] = {}
    pins: bool = False


class Check(NamedTuple):
    """The outcome of one probe. `fix` says what to write instead."""

    name: str
    status: str
    detail: str = ""
    fix: str = ""


class Diagnosis(NamedTuple):
    """The outcome of all probes. `version` is the deployed one, if it told. `left_behind` lists undeleted stacks."""

    status: str
    message: str
    macro: str
    version: str | None
    account: str
    region: str | None
    checks: list[Check]
    left_behind: list[Finding]

    def as_data(self) -> dict[str, Json]:
        data = {key: value for key, value in self._asdict().items() if key != "left_behind"}
        return data | {"checks": [check._asdict() for check in self.checks]}


def read_probes() -> list[Probe]:
    return [Probe(**entry) for entry in read_beside(__file__, "probes.toml")["probe"]]


def examine(aws: Aws, macro_name: str | None = None) -> Diagnosis:
    macro = macro_name or MACRO_NAME
    if macro in (COUNT, EXPLODE):
        raise UsageError(f"{macro} lacks the language that doctor checks. Give the macro's main name.")
    account = aws.account_id()
    with gathering() as left_behind:
        examination = _Examination(aws, macro, ChangeSets(aws, left_behind))
        checks = examination.run()
    statuses = {check.status for check in checks}
    status = next(status for status in _VERDICTS if status in statuses)
    verdict = _VERDICTS[status].format(macro=macro, version=VERSION, place=f"account {account}, {aws.region}")
    return Diagnosis(status, verdict, macro, examination.told.get("Version"), account, aws.region, checks, left_behind)


class _Examination:
    """One run of the probes. `told` is what the macro has said of itself."""

    def __init__(self, aws: Aws, macro: str, change_sets: ChangeSets) -> None:
        self._aws, self._macro, self._change_sets = aws, macro, change_sets
        self.told: dict[str, Json] = {}

    def run(self) -> list[Check]:
        first, *others = read_probes()
        checks = self._try([first])
        if checks[0].status == "not checked":
            raise AwsError(checks[0].detail)
        if checks[0].status in ("not deployed", "not allowed"):  # The others would only say the same.
            return [checks[0]._replace(fix="")]
        checks.append(self._ask_version())
        if self.told.get("PinParameters") == "false":
            others = [probe for probe in others if not probe.pins]
            checks.append(Check("the pin", "off", "The macro's stack has PinParameters=false."))
        checks += self._try(others)
        if checks[1].status == "different":  # Another version explains a difference, and is the thing to mend.
            checks = [check._replace(fix="") if check.status == "different" else check for check in checks]
        return checks

    def _ask_version(self) -> Check:
        handle = {"Type": "AWS::CloudFormation::WaitConditionHandle"}
        question = {"Transform": self._macro, "Metadata": {QUESTION: "unanswered"}, "Resources": {"Handle": handle}}
        (processed,) = self._change_sets.process([json.dumps(question)])
        if processed.template is None:
            return Check("the version", _status_of(processed), processed.reason)
        self.told = section(section(processed.template, "Metadata"), QUESTION)
        if self.told.get("Version") == VERSION:
            return Check(f"the version, {VERSION}", "ok")
        deployed = self.told.get("Version", "too old to tell its version")
        return Check("the version", "different", f"The deployed macro is {deployed}, and this command is {VERSION}.")

    def _try(self, probes: list[Probe]) -> list[Check]:
        checks, expected = {}, {}
        for probe in probes:
            try:
                expected[probe.name] = self._expected(probe)
            except AwsError as error:
                checks[probe.name] = Check(probe.name, "not checked", error.message)
        trials = [(probe, self._text(probe)) for probe in probes if probe.name in expected]
        # A rule that a macro adds may be checked only when the processed template is used again.
        trials += [(probe, json.dumps(expected[probe.name])) for probe in probes if probe.pins]
        results = self._change_sets.process([text for _, text in trials])
        for (probe, _), processed in zip(trials, results, strict=True):
            if probe.name not in checks or checks[probe.name].status == "ok":
                checks[probe.name] = _judged(probe, expected[probe.name], processed)
        return [checks[probe.name] for probe in probes]

    def _text(self, probe: Probe) -> str:
        name = json.dumps(self._macro)
        return probe.template.replace("MACRO", name) if probe.snippet else f"Transform: {name}\n{probe.template}"

    def _expected(self, probe: Probe) -> Json:
        values = {"AWS::Region": self._aws.region, "AWS::AccountId": self._aws.account_id()}
        values |= {name: self._aws.ssm_value(key) for name, key in probe.ssm.items()}
        expansion = apply_macros(parse_template(self._text(probe), probe.name).tree, values, macro_name=self._macro)
        return with_rule(expansion.template, expansion.values_used, values, DEFAULT_LIMITS.template_bytes)


def _judged(probe: Probe, expected: Json, processed: Processed) -> Check:
    if processed.template is None:
        status = _status_of(processed)
        could_not_read_ssm = probe.ssm and status != "different"
        if status == "not checked" or could_not_read_ssm:
            return Check(probe.name, "not checked", processed.reason)
        return Check(probe.name, status, processed.reason, probe.instead)
    names = ["Conditions", "Resources", "Outputs"]
    if probe.pins:
        names.append("Rules")
    ours, theirs = ({name: template.get(name) for name in names} for template in (expected, processed.template))
    paths = [".".join(map(str, path)) for path in differing_paths(ours, theirs)]
    if not paths:
        return Check(probe.name, "ok")
    return Check(probe.name, "different", f"The results differ at {abridged(paths, 3)}.", probe.instead)


def _status_of(failure: Processed) -> str:
    if not failure.was_judged:
        return "not checked"
    return next((status for status, words in _FAILURES.items() if words.search(failure.reason)), "failed")
