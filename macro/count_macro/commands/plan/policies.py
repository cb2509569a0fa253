"""What `DeletionPolicy` and `UpdateReplacePolicy` do with a resource that leaves the stack."""

from typing import NamedTuple

from .replacement.side import Entry

_OUTCOMES = ("deleted", "unknown", "snapshot", "retained")  # From the worst to the best.
_BY_POLICY = {"Delete": "deleted", "Snapshot": "snapshot", "Retain": "retained", "RetainExceptOnCreate": "retained"}


class Fate(NamedTuple):
    """`too_late` says that only the new template has the policy that would save the resource."""

    outcome: str
    policy: str
    too_late: bool = False


def fate(policy: str, old: Entry, new: Entry | None, also: Fate | None = None) -> Fate:
    """A policy protects only if both templates have it. `also` is another way in which the resource may go."""
    before, after = _outcome(policy, old), _outcome(policy, new or old)
    worst = min(before, after, key=_OUTCOMES.index)
    if also and _OUTCOMES.index(also.outcome) < _OUTCOMES.index(worst):
        return also
    return Fate(worst, policy, too_late=worst != after)


def _outcome(policy: str, entry: Entry) -> str:
    in_cluster = isinstance(entry.properties, dict) and "DBClusterIdentifier" in entry.properties
    database = entry.type == "AWS::RDS::DBCluster" or (entry.type == "AWS::RDS::DBInstance" and not in_cluster)
    default = "Snapshot" if database and policy == "DeletionPolicy" else "Delete"
    return _BY_POLICY.get(str(entry.attributes.get(policy, default)), "unknown")
