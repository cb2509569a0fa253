"""Finds where loops run into a limit of CloudFormation or IAM, or leave a policy empty."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...analysis.aws_transforms import Unresolved, transformed
from ...analysis.resolver import TRUE
from ...analysis.serverless import Refused
from ...analysis.symbols import Symbol, items_of
from ...core.diagnostics import Path, shorten
from ...core.limits import DEFAULT_LIMITS
from ...core.templates import is_sam, section, walk
from ...core.values import Json, encode
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import Resource, Subject

NEAR = 0.9
_MOST_DYNAMIC_REFERENCES = 60
_DYNAMIC_REFERENCE = re.compile(r"\{\{resolve:[^{}]*\}\}")
_NEEDED_IN_A_STATEMENT = ("Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal")
# IAM counts the characters other than whitespace. The inline policies of one role, group or user count together.
_POLICY_LIMITS = {"Role": 10_240, "Group": 5_120, "User": 2_048}
_POLICY_LIMITS |= {"ManagedPolicy": 6_144, "BucketPolicy": 20_480, "TrustPolicy": 2_048}
_RAISED_LIMITS = {"TrustPolicy": 8_192}  # An account may have asked for a higher quota.
_SHORTEST_ARN, _USUAL_ARN, _USUAL_NAME = 16, 70, 15


def empty_policies(subject: Subject) -> Iterator[Finding]:
    for resource in subject.resources.values():
        if not subject.is_changed(resource.path):
            continue
        for path, node in subject.in_effect(resource.body, resource.path):
            field = _policy_field(path)
            if field and subject.value(node) in ([], {}) and subject.is_changed(path):
                cause = f"The loop leaves this {field} empty, and IAM refuses such a policy."
                holder = "policy" if field == "Statement" else "statement"
                fix = f"Leave the {holder} out when there are no items, with a Condition or an Fn::If."
                yield subject.finding("empty-policy", path, cause, fix)


def _policy_field(path: Path) -> str | None:
    """The part of a policy that stands at this path, if it may not be empty."""
    match [step for step in path if isinstance(step, str) and step != "Fn::If"]:
        case _ if isinstance(path[-1], int):
            return None
        case [*_, "Statement"]:
            return "Statement"
        case [*_, "Statement", field] if field in _NEEDED_IN_A_STATEMENT:
            return field
        case [*_, "Statement", "Principal" | "NotPrincipal" as field, "AWS" | "Service" | "Federated"]:
            return field
    return None


class _Policy(NamedTuple):
    """A resolved policy document. `holder` is what it counts against, and `kind` a key of `_POLICY_LIMITS`."""

    kind: str
    holder: Json
    path: Path
    document: Json


def policy_sizes(subject: Subject) -> Iterator[Finding]:
    """What is not known counts as short as it can be for the error, and as long as is usual for the warning."""
    by_holder: dict[tuple[str, str], list[_Policy]] = defaultdict(list)
    for resource in subject.resources.values():
        for policy in _policies(subject, resource) if resource.present == TRUE else ():
            by_holder[policy.kind, repr(policy.holder)].append(policy)
    for (kind, _), policies in by_holder.items():
        looped = [policy for policy in policies if subject.is_changed(policy.path[:2])]
        least = sum(_size(policy.document, _SHORTEST_ARN, 0) for policy in policies)
        usual = sum(_size(policy.document, _USUAL_ARN, _USUAL_NAME) for policy in policies)
        limit = _POLICY_LIMITS[kind]
        if not looped or usual < NEAR * limit:
            continue
        what = "This policy has" if kind.endswith("Policy") else f"The inline policies of this {kind.lower()} have"
        is_over = least > _RAISED_LIMITS.get(kind, limit)
        rule, size = ("over-limit", f"at least {least:,}") if is_over else ("near-limit", f"about {usual:,}")
        cause = f"{what} {size} characters, and AWS takes {limit:,}"
        cause += " unless the quota is raised." if kind in _RAISED_LIMITS else "."
        fix = (
            "Loop over the resources of one statement, use a wildcard, or spread the items over more policies or roles."
        )
        largest = max(looped, key=lambda policy: _size(policy.document, 0, 0))
        yield subject.finding(rule, largest.path, cause, fix)


def _policies(subject: Subject, resource: Resource) -> Iterator[_Policy]:
    kind = resource.type.rpartition("::")[2]
    place = (*resource.path, "Properties")
    if not resource.type.startswith(("AWS::IAM::", "AWS::S3::BucketPolicy", "AWS::Serverless::")):
        return
    properties, itself = subject.value(resource.properties), subject.value({"Ref": resource.name})
    if not isinstance(properties, dict):
        return
    if trust := properties.get("AssumeRolePolicyDocument"):
        yield _Policy("TrustPolicy", itself, (*place, "AssumeRolePolicyDocument"), trust)
    document = properties.get("PolicyDocument")
    if kind in ("ManagedPolicy", "BucketPolicy"):
        yield _Policy(kind, itself, (*place, "PolicyDocument"), document)
        return
    for entity in ("Role", "Group", "User") if document else ():
        for holder in items_of(properties.get(f"{entity}s") or properties.get(f"{entity}Name")):
            yield _Policy(entity, holder, (*place, "PolicyDocument"), document)
    for policy in items_of(properties.get("Policies")):
        if is_sam(resource.body) and isinstance(policy, dict) and "Statement" in policy:
            yield _Policy("Role", itself, (*place, "Policies"), policy)
        elif kind in _POLICY_LIMITS:
            yield _Policy(kind, itself, (*place, "Policies"), section(policy, "PolicyDocument"))


def _size(document: Json, arn: int, name: int) -> int:
    """`arn` and `name` are the lengths to count for an ARN, and for any other text, that is not known."""

    def stand_in(symbol: Symbol) -> str:
        if symbol.parts:
            return "".join(part if isinstance(part, str) else stand_in(part) for part in symbol.parts)
        is_arn = symbol.exact and any(found.attribute.endswith("Arn") for found in symbol.references)
        return "x" * (arn if is_arn else name)

    return len("".join(json.dumps(document, default=stand_in, ensure_ascii=False).split()))


def resource_count(subject: Subject) -> Iterator[Finding]:
    """The macro refuses more than the limit, and cfn-lint more with what SAM adds.

    SAM's translator is as slow to import as the schemas, so a command that does without those does without it.
    """
    template, most = subject.expansion.template, DEFAULT_LIMITS.resources
    copies = Counter(origin.loop for (part, _), origin in subject.origins.items() if part == "Resources")
    resources = section(template, "Resources")
    if subject.use_schemas and copies.total() > most / 20 and any(map(is_sam, resources.values())):
        with suppress(Unresolved, Refused):
            resources = transformed(template, subject.known.get, ()).template["Resources"]
    if copies and NEAR * most <= len(resources) <= most:
        ((loop, count),) = copies.most_common(1)
        cause = f"The stack has {len(resources)} of the {most} resources that CloudFormation takes."
        cause += f" {shorten(loop)} makes {count} copies."
        fix = "Spread the copies over nested stacks before they are deployed: moving a copy later deletes it."
        yield RULES["near-limit"].at(subject.document, ("Resources", loop), cause, fix)


def dynamic_references(subject: Subject) -> Iterator[Finding]:
    """AWS does not say whether a repeat counts, or one under a condition, so only different ones make an error."""
    written = Counter[Path]()
    different: set[str] = set()
    for part in ("Resources", "Outputs"):
        for name, body in section(subject.expansion.template, part).items():
            count = encode(body).count("{{resolve:")
            if count and isinstance(body, dict):
                written[subject.expansion.source_path((part, name))] += count
                if subject.holds(body.get("Condition")) == TRUE:
                    texts = (_text(node) for _, node in walk(subject.value(body)))
                    different.update(found for text in texts for found in _DYNAMIC_REFERENCE.findall(text))
    if written.total() > _MOST_DYNAMIC_REFERENCES:
        ((place, count),) = written.most_common(1)
        rule = "too-many-references" if len(different) > _MOST_DYNAMIC_REFERENCES else "many-references"
        cause = f"The expanded template has {written.total()} dynamic references, {count} of them from here"
        cause += f", and CloudFormation takes {_MOST_DYNAMIC_REFERENCES}."
        fix = "Pass a value that copies share as a parameter, or spread the copies over nested stacks."
        yield RULES[rule].at(subject.document, place, cause, fix)


def _text(value: Json) -> str:
    """A resolved text, in which each unknown part stands as its digest."""
    if isinstance(value, Symbol):
        return "".join(part if isinstance(part, str) else part.digest for part in value.parts)
    return value if isinstance(value, str) else ""
