"""The old side of `plan --stack`: a deployed stack and those nested in it, and what they tell of the new side."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from ....analysis.aws_transforms import Unresolved, has_other_macros, transformed
from ....analysis.nested.calls import Call, as_compared
from ....analysis.nested.parts import REMOTE, Part, Unread
from ....analysis.nested.templates import Deployed, Templates, cannot_be_read
from ....analysis.serverless import Refused, Translation
from ....analysis.symbols import Symbol, split
from ....aws.client import UNUSABLE, Aws, AwsRefusal
from ....aws.stacks import Stack, find_stack
from ....core.diagnostics import ExpansionError
from ....core.parameters import is_list, is_ssm, members
from ....core.templates import section
from ....core.values import Json
from ....documents.document import Document
from ....engine.expansion import apply_macros
from ....engine.syntax.loops import loop_keywords
from ....inputs.includes import Includes
from ....inputs.parameters import default_text
from ....reporting.findings import InputError
from ....reporting.secrets import secret_parameters
from .live import Live
from .other_macros import macros_in, macros_over
from .processed import as_translation
from .side import Side, logical_id_of, stack_of


class DeployedStacks(Templates):
    """A deployed stack and its nested stacks, each read once. `live` grows with the parts that are given out."""

    def __init__(self, aws: Aws, root: Stack | None, macro_name: str | None, trusted: Collection[str]) -> None:
        super().__init__(macro_name)
        self._aws, self._trusted = aws, trusted
        self._stacks: dict[str, Stack | Unread] = {
            "": root if root and not root.is_empty else Unread("it is not deployed")
        }
        self._stored: dict[str, str | None] = {}
        self.live = Live(aws)

    def deployed(self, name: str) -> Deployed:
        try:
            stack = self._stack(name)
        except Unread:
            return Deployed(stored=self._ssm_value)
        return Deployed(stack.previous_values | _own_names(stack), self._ssm_value)

    def remote(self, url: str) -> Document:
        try:
            return self._aws.template_at(url)
        except AwsRefusal as error:
            # An object in S3 can be overwritten under its URL. A version of a published application cannot.
            identity = REMOTE if error.code == UNUSABLE else None
            raise Unread(f"its template cannot be read: {error.message.removesuffix('.')}", identity) from None

    def old_root(self, secrets: Collection[str], new: Side) -> Part:
        return self._part("", {}, secrets, new)

    def old_child(self, call: Call, new: Side) -> Part:
        """A value that the parent takes from a resource stays a symbol, so that it compares with the next one."""
        stack = self._stack(call.name)
        arguments = call.arguments(stack.processed)
        passed = {}
        for name, declaration in stack.processed.section("Parameters").items():
            text, argument = stack.values.get(name), arguments.get(name, default_text(declaration))
            if isinstance(argument, Symbol) and text is not None and not is_ssm(declaration):
                self._note(argument, text, declaration)
            if argument is not None and (isinstance(argument, Symbol) or text is None):
                passed[name] = as_compared(declaration, argument)
        return self._part(call.name, passed, call.secrets.union(secret_parameters(stack.processed.tree)), new)

    def _note(self, symbol: Symbol, text: str, declaration: Json) -> None:
        self.live.values[symbol] = text
        if is_list(declaration):
            items = split(",", symbol, strip=True)
            texts = members(declaration, text)
            pairs = zip(items, texts, strict=False) if isinstance(items, list) else [(items, texts)]
            self.live.values.update((item, value) for item, value in pairs if isinstance(item, Symbol))

    def _part(self, name: str, passed: Mapping[str, Json], secrets: Collection[str], new: Side) -> Part:
        """`passed` are the parameters that compare as the parent gives them, and not as the stack shows them."""
        stack = self._stack(name)
        peer = new.stacks.get(name)
        texts = {**stack.values, "AWS::Region": self._aws.region, "AWS::AccountId": stack.account_id}
        values = texts | _own_names(stack)

        def lookup(key: str) -> Json:
            """Text with a `?` is taken at its word only where the new side has the very same."""
            is_hidden = "?" in (values.get(key) or "") and not (peer and peer.lookup(key) == values[key])
            return passed.get(key, None if is_hidden else values.get(key))

        source: Json = {}
        written = Translation({})
        origins = {}
        original = stack.original
        if original:
            # Without the original's loops, the plan can only be more alarming.
            with suppress(InputError, ExpansionError, Unresolved, Refused):
                original = Includes(aws=self._aws).resolve(original, texts)
                expansion = apply_macros(original.tree, texts, macro_name=self._macro_name)
                source, origins = expansion.template, expansion.origins
                written = transformed(source, lookup, secrets)
        template = {key: value for key, value in stack.processed.tree.items() if key != "Transform"}
        target = peer.translation if peer and peer.translation else Translation({})
        translation = as_translation(template, source, written, target)
        part = Part(
            name, stack.processed, template, origins, lookup, secrets, deployed=stack.resources, original=original
        )
        translation = self._with_live_resources(part, stack, translation)
        if written.template and peer and has_other_macros(source) and has_other_macros(peer.template):
            part = replace(part, template=source)
            translation = self._before_other_macros(part, stack, written, translation)
        return replace(part, translation=translation)

    def _with_live_resources(self, part: Part, stack: Stack, processed: Translation) -> Translation:
        """After an update that has failed, a stack has resources that its template lacks, or shows otherwise."""
        self.live.stacks[part.name] = stack
        resources = dict(section(processed.template, "Resources"))
        for logical_id, resource in stack.resources.items():
            name = part.full_name(processed.stems.get(logical_id, logical_id))
            self.live.resources.add(name)
            if logical_id not in resources and logical_id not in processed.stems:
                resources[logical_id] = {"Type": resource.type}
                self.live.doubts[name] = "the stack's template lacks it, so its properties are not known"
            elif resource.status == "UPDATE_FAILED":
                self.live.doubts[name] = "its last update failed, so its properties are not known"
        return processed._replace(template=processed.template | {"Resources": resources})

    def _before_other_macros(
        self, part: Part, stack: Stack, written: Translation, processed: Translation
    ) -> Translation:
        """The new side has yet to pass its other macros, and so is compared with the original template's expansion.

        That need not be what is deployed, as after "Use existing template". So it is held to the stack's resources.
        """
        deployed = {processed.stems.get(name, name): name for name in section(processed.template, "Resources")}
        resources = {}
        for name, body in section(written.template, "Resources").items():
            is_copy = ("Resources", written.sources.get(name, name)) in part.origins
            if deployed.pop(written.stems.get(name, name), None) or not is_copy:
                resources[name] = body
        macros = [*macros_over(part.template, self._trusted), *macros_in(part.template, self._trusted)]
        for name in (name for name in deployed.values() if name in stack.resources):
            body = processed.template["Resources"][name]
            if name not in stack.processed.section("Resources") or _may_be_a_copy(name, body, stack):
                resources[name] = body
            elif macros:
                resources[name] = body
                self.live.made_by_others[part.full_name(name)] = (
                    f"only {macros[0]} could make it again, which is not known; "
                    f"if it does, give --trust-macro {macros[0]}"
                )
        conditions = section(processed.template, "Conditions") | section(written.template, "Conditions")
        return written._replace(template=written.template | {"Resources": resources, "Conditions": conditions})

    def _stack(self, name: str) -> Stack:
        if name not in self._stacks:
            self._stacks[name] = self._read_child(name)
        found = self._stacks[name]
        if isinstance(found, Unread):
            raise found
        return found

    def _read_child(self, name: str) -> Stack | Unread:
        """Only a stack that is missing or forbidden cannot be read. Any other failure stops the plan."""
        resource = self._stack(stack_of(name)).resources.get(logical_id_of(name))
        if not resource or not resource.physical_id:
            return Unread("it is not deployed")
        try:
            stack = find_stack(self._aws, resource.physical_id, name)
        except AwsRefusal as error:
            return Unread(f"the deployed stack cannot be read: {error.message.removesuffix('.')}")
        except InputError as error:
            return Unread(cannot_be_read(error))
        return stack if stack and not stack.is_empty else Unread("the deployed stack cannot be read: it does not exist")

    def _ssm_value(self, key: str) -> str | None:
        if key not in self._stored:
            self._stored[key] = None
            with suppress(AwsRefusal):
                self._stored[key] = self._aws.ssm_value(key)
        return self._stored[key]


def _own_names(stack: Stack) -> dict[str, str | None]:
    return {"AWS::StackName": stack.name, "AWS::StackId": stack.id}


def _may_be_a_copy(name: str, body: Json, stack: Stack) -> bool:
    """Whether a deployed resource has the type of a loop in the original template, or starts with its name."""
    written = stack.original.section("Resources") if stack.original else {}
    loops = {loop: entry for loop, entry in written.items() if any(loop_keywords("Resources", entry))}
    return any(name.startswith(loop) or entry.get("Type") == body.get("Type") for loop, entry in loops.items())
