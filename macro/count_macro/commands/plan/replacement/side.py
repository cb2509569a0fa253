"""One side of a comparison: the resources and outputs of a stack and of those nested in it, with their values.

A nested stack's parameters and outputs are resolved away, so a reference leads straight to the resource, in
whichever stack that is.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ....analysis.aws_transforms import Unresolved, at, other_transforms, transformed
from ....analysis.nested.calls import Call, call_of
from ....analysis.nested.parts import Part, Unread
from ....analysis.resolver import FALSE, TRUE, Resolver
from ....analysis.serverless import Translation
from ....analysis.symbols import reference, unknown
from ....core.diagnostics import Fault, shorten
from ....core.templates import is_sam, section
from ....core.values import Json, as_list, is_record
from ....engine.expansion import Origin
from ....reporting.secrets import secret_parameters
from .other_macros import READ_BY_RESOURCES

Follow = Callable[[Call], Part]


@dataclass(frozen=True)
class Entry:
    """A resource or an output. `present` is `TRUE` or a symbol; `secret` says that it uses a NoEcho value.

    `source` is the full name of the SAM resource that has this one beside its main one. `revision` is the logical ID
    of a resource that SAM makes anew at each change, which goes by its name without the hash.
    """

    type: str
    properties: Json
    attributes: dict[str, Json]
    present: Json
    secret: bool
    origin: Origin | None
    source: str = ""
    revision: str = ""


@dataclass
class Side:
    """A stack and those nested in it, before an update or after it.

    Resources and stacks go by full name, as in `Shard1/Table`, and the root stack by the empty one. `switched_off`
    holds the resources whose condition is false. `transforms` holds, for each of the `stacks`, those that cannot be
    applied here. `outputs` are the root's, and `all_outputs` those of every stack, by full name.
    """

    resources: dict[str, Entry] = field(default_factory=dict)
    outputs: dict[str, Entry] = field(default_factory=dict)
    all_outputs: dict[str, Entry] = field(default_factory=dict)
    switched_off: dict[str, Entry] = field(default_factory=dict)
    stacks: dict[str, Part] = field(default_factory=dict)
    unread: dict[str, Unread] = field(default_factory=dict)
    transforms: dict[str, list[Json]] = field(default_factory=dict)
    assumed: set[str] = field(default_factory=set)


def stack_of(name: str) -> str:
    return name.rpartition("/")[0]


def logical_id_of(name: str) -> str:
    return name.rpartition("/")[2]


def output_label(name: str) -> str:
    """How a report names the output with this full name: `Outputs.Url`, or `Shard1/Outputs.Url`."""
    return f"{stack_of(name)}/Outputs.{logical_id_of(name)}".removeprefix("/")


def resolve(root: Part, follow: Follow) -> Side:
    """`follow` gives a nested stack's template, or raises `Unread`. Raises `InputError`."""
    side = Side()
    side.outputs = _Stack(root, TRUE, follow, side).resolve()
    return side


class _Stack:
    """Writes one stack into the side. `present` says whether its parent has it."""

    def __init__(self, part: Part, present: Json, follow: Follow, side: Side) -> None:
        with part.faults():
            self._translation: Translation = part.translation or transformed(part.template, part.lookup, part.secrets)
        self._part, self._present, self._follow, self._side = part, present, follow, side
        self._template = self._translation.template
        self._bodies = section(self._template, "Resources")
        self._resolver = Resolver(self._template, part.lookup, part.secrets, stack=part.name, refer=self._refer)
        self._outputs: dict[str, dict[str, Entry] | None] = {}  # Of the stacks nested in this one.
        self._take_secrets: set[str] = set()
        self._reading: set[str] = set()  # Ends a cycle of VPCs that read each other's range.

    def resolve(self) -> dict[str, Entry]:
        """Returns the stack's outputs."""
        part = self._part
        side = self._side
        outputs = {}
        side.stacks[part.name] = replace(part, translation=self._translation)
        with part.faults():
            if not self._bodies:
                fault = Fault("The template has no Resources.", "Give a CloudFormation template.")
                raise Unresolved(("Resources",), fault)
            for name, body in self._bodies.items():
                with at("Resources", name):
                    self._add(name, body)
            for name, body in section(self._template, "Outputs").items():
                with at("Outputs", name):
                    fields = body if is_record(body) else {"Value": body}
                    outputs[name] = self._entry(fields, self._holds(fields.get("Condition")), None)
            with at("Transform"):
                sections = (*READ_BY_RESOURCES, "Outputs") if part.name else READ_BY_RESOURCES
                listed = other_transforms(part.template, sections)
                untranslated = self._template.get("Globals") if any(map(is_sam, self._bodies.values())) else None
                side.transforms[part.name] = self._resolver.value([*listed, untranslated])
        side.assumed |= set(map(part.full_name, self._resolver.assumed))
        outputs = {name: entry for name, entry in outputs.items() if entry.present != FALSE}
        side.all_outputs |= {part.full_name(name): entry for name, entry in outputs.items()}
        return outputs

    def _add(self, name: str, body: Json) -> None:
        if name == "Fn::Transform":
            body = {"Type": name, "Properties": {name: body}}
        elif not isinstance(body, dict) or not ("Fn::Transform" in body or isinstance(body.get("Type"), str)):
            raise Fault(f"Resources.{name} has no Type.", "Write it as a mapping with Type and Properties.")
        elif "/" in name:
            raise Fault(f"{shorten(name)} is not a logical ID.", "Use only letters and digits.")
        source = self._translation.sources.get(name, name)
        full_name = self._name(name)
        entry = self._entry(body, self._presence(name), self._part.origins.get(("Resources", source)))
        if name in self._translation.stems:
            entry = replace(entry, revision=name)
        if self._part.full_name(source) != full_name:
            entry.attributes.pop("Metadata", None)  # It is only the source's again, where AWS copies that.
            entry = replace(entry, source=self._part.full_name(source))
        entries = self._side.switched_off if entry.present == FALSE else self._side.resources
        entries[full_name] = entry
        self._nested(name)
        if name in self._take_secrets:
            entries[full_name] = replace(entry, secret=True)

    def _name(self, logical_id: str) -> str:
        return self._part.full_name(self._translation.stems.get(logical_id, logical_id))

    def _nested(self, name: str) -> dict[str, Entry] | None:
        """The outputs of a nested stack, which is resolved when it is first needed. None if they cannot be told."""
        if name not in self._outputs:
            self._outputs[name] = None  # Also ends a cycle of stacks that read each other's outputs.
            body, secret_reads = self._bodies.get(name), self._resolver.secret_reads
            call = call_of(self._part, name, body, self._resolver)
            if call and self._presence(name) != FALSE:
                try:
                    child = self._follow(call)
                    stack = _Stack(child, self._presence(name), self._follow, self._side)
                    is_secret = bool(secret_parameters(child.document.tree))
                    self._outputs[name] = stack.resolve()
                except Unread as unread:
                    self._side.unread[call.name], is_secret = unread, unread.is_secret
                if is_secret:
                    self._take_secrets.add(name)
            self._resolver.secret_reads = secret_reads
        return self._outputs[name]

    def _refer(self, name: str, attribute: str = "") -> Json:
        body = section(self._bodies, name)
        if (body.get("Type"), attribute) == ("AWS::EC2::VPC", "CidrBlock") and name not in self._reading:
            return self._range_of_vpc(name)
        outputs = self._nested(name) if attribute.startswith(("Outputs.", "*")) else None
        if outputs is None:
            return reference(self._name(name), attribute)
        output = outputs.get(attribute.removeprefix("Outputs."))
        read = [output] if output else list(outputs.values())  # Where it is not known which, any could be meant.
        if any(each.secret for each in read):
            self._resolver.secret_reads += 1
        values = [each.attributes.get("Value") for each in read]
        return values[0] if output else unknown(reference(self._name(name), attribute), values)

    def _range_of_vpc(self, name: str) -> Json:
        """The written range, so that `Fn::Cidr` can cut it."""
        self._reading.add(name)
        written = self._resolver.value(section(self._bodies[name], "Properties").get("CidrBlock"))
        self._reading.remove(name)
        is_known = isinstance(written, str) and self._presence(name) != FALSE
        return written if is_known else reference(self._name(name), "CidrBlock")

    def _presence(self, name: str) -> Json:
        """A deployed resource is there, whatever its condition seems to give."""
        present = self._holds(section(self._bodies, name).get("Condition"))
        return self._present if present == FALSE and name in self._part.deployed else present

    def _holds(self, condition: Json) -> Json:
        own = TRUE if condition is None else self._resolver.condition(str(condition))
        if self._present == TRUE or own == FALSE:
            return own
        return self._present if own in (TRUE, self._present) else unknown("Fn::And", [self._present, own])

    def _entry(self, body: dict[str, Json], present: Json, origin: Origin | None) -> Entry:
        resolver, secret_reads = self._resolver, self._resolver.secret_reads
        fields = {
            str(key): resolver.value({key: value} if key == "Fn::Transform" else value) for key, value in body.items()
        }
        fields.pop("Condition", None)
        kind, properties = fields.pop("Type", None), fields.pop("Properties", None)
        if isinstance(metadata := fields.get("Metadata"), dict):
            metadata.pop("SamResourceId", None)  # The SAM CLI adds it to every resource that it deploys.
        if depends_on := fields.get("DependsOn"):
            names = as_list(depends_on)
            fields["DependsOn"] = sorted((self._translation.stems.get(str(name), name) for name in names), key=str)
        attributes = {key: value for key, value in fields.items() if value not in (None, {}, [])}
        return Entry(str(kind), properties or {}, attributes, present, resolver.secret_reads > secret_reads, origin)
