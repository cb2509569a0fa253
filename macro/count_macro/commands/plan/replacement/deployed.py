"""The old side of `plan --stack`: a deployed stack and those nested in it, and what they tell of the new side."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ....analysis.aws_transforms import Unresolved, has_other_macros, transformed
from ....analysis.nested import REMOTE, Call, Deployed, Part, Templates, Unread, as_compared, cannot_be_read
from ....analysis.serverless import Refused, Translation, is_published_application, stem
from ....analysis.symbols import Symbol, split
from ....aws.client import Aws, AwsError
from ....aws.stacks import Stack, read_stack
from ....core.diagnostics import ExpansionError
from ....core.parameters import is_list, is_ssm, members
from ....core.templates import holds_key, section
from ....core.values import Json
from ....documents.document import Document
from ....engine.expansion import apply_macros
from ....inputs.parameters import default_text
from ....reporting.findings import InputError
from ....reporting.secrets import secret_parameters
from .side import Live, Side, stack_of


class Deployment(Templates):
    """A deployed stack and its nested stacks, each read once. `live` grows with the parts that are given out."""

    def __init__(self, aws: Aws, root: Stack, macro_name: str | None) -> None:
        super().__init__(macro_name)
        self._aws = aws
        self._stacks: dict[str, Stack | Unread] = {"": root}
        self._stored: dict[str, str | None] = {}
        self.live = Live(set(), {})

    def deployed(self, name: str) -> Deployed:
        try:
            stack = self._stack(name)
        except Unread:
            return Deployed(stored=self._ssm_value)
        return Deployed(stack.previous_values | _own_names(stack), self._ssm_value)

    def remote(self, url: str) -> Document:
        try:
            return self._aws.template_at(url)
        except AwsError as error:
            raise Unread(f"its template cannot be read: {error.message.removesuffix('.')}", REMOTE) from None

    def old_root(self, secrets: Collection[str], new: Side) -> Part:
        return self._part("", {}, secrets, new)

    def old_child(self, call: Call, new: Side) -> Part:
        """A value that the parent takes from a resource stays a symbol, so that it compares with the next one."""
        stack = self._stack(call.name)
        arguments, passed = call.arguments(stack.processed), {}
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
            items, texts = split(",", symbol, strip=True), members(declaration, text)
            pairs = zip(items, texts, strict=False) if isinstance(items, list) else [(items, texts)]
            self.live.values.update((item, value) for item, value in pairs if isinstance(item, Symbol))

    def _part(self, name: str, passed: Mapping[str, Json], secrets: Collection[str], new: Side) -> Part:
        """`passed` are the parameters that compare as the parent gives them, and not as the stack shows them.

        The processed template is what is deployed, so it is used unless another macro is still to come on the new side.
        """
        stack, peer = self._stack(name), new.stacks.get(name)
        texts = {**stack.values, "AWS::Region": self._aws.region, "AWS::AccountId": stack.account_id}
        values = texts | _own_names(stack)

        def lookup(key: str) -> Json:
            """Text with a `?` is taken at its word only where the new side has the very same."""
            is_hidden = "?" in (values.get(key) or "") and not (peer and peer.lookup(key) == values[key])
            return passed.get(key, None if is_hidden else values.get(key))

        source: Json = {}
        written, origins = Translation({}), {}
        if stack.original:
            with suppress(ExpansionError, Unresolved, Refused):  # Without it the plan can only be more alarming.
                expansion = apply_macros(stack.original.tree, texts, macro_name=self._macro_name)
                source, origins = expansion.template, expansion.origins
                written = transformed(source, lookup, secrets)
        if written.template and peer and has_other_macros(source) and has_other_macros(peer.template):
            template, translation = source, written
        else:
            template = {key: value for key, value in stack.processed.tree.items() if key != "Transform"}
            target = peer.translation if peer and peer.translation else Translation({})
            translation = _as_translation(template, source, written, target)
        part = Part(name, stack.processed, template, origins, lookup, secrets)
        self.live.resources.update(part.full_name(translation.stems.get(each, each)) for each in stack.resources)
        return replace(part, translation=translation, deployed=stack.resources, original=stack.original)

    def _stack(self, name: str) -> Stack:
        if name not in self._stacks:
            stack_id = self._stack(stack_of(name)).resources.get(name.rpartition("/")[2])
            try:
                self._stacks[name] = read_stack(self._aws, stack_id, name) if stack_id else Unread("it is not deployed")
            except AwsError as error:
                self._stacks[name] = Unread(f"the deployed stack cannot be read: {error.message.removesuffix('.')}")
            except InputError as error:
                self._stacks[name] = Unread(cannot_be_read(error))
        found = self._stacks[name]
        if isinstance(found, Unread):
            raise found
        return found

    def _ssm_value(self, key: str) -> str | None:
        if key not in self._stored:
            self._stored[key] = None
            with suppress(AwsError):
                self._stored[key] = self._aws.ssm_value(key)
        return self._stored[key]


def _own_names(stack: Stack) -> dict[str, str | None]:
    return {"AWS::StackName": stack.name, "AWS::StackId": stack.id}


def _as_translation(processed: Json, source: Json, written: Translation, target: Translation) -> Translation:
    """A processed template, with what AWS's transforms spell in a way of their own put as it would be spelt here.

    `written` is the translation of the stack's `source`, and `target` that of the new template.
    """
    resources, originals = dict(section(processed, "Resources")), section(written.template, "Resources")
    stems = dict(_hashed(resources, written, target))
    sources = {name: owner for name, owner in {**target.sources, **written.sources}.items() if name in resources}
    twins = {found: (twin, each) for each in (target, written) for twin, found in each.stems.items()}
    for name, found in list(stems.items()):
        twin, translation = twins[found]
        sources[name] = sources[twin] = translation.sources[twin]
        if twin in originals and resources[name]["Type"] == "AWS::ApiGateway::Deployment":
            del resources[name]  # Its hash depends on the order of keys inside AWS.
            resources[twin], stems[twin] = originals[twin], found
    published = [name for name, body in section(source, "Resources").items() if is_published_application(body)]
    resources |= {name: originals[name] for name in published if name in resources and name in originals}
    outputs = dict(section(processed, "Outputs"))
    for entries, own in ((resources, originals), (outputs, section(written.template, "Outputs"))):
        entries |= {name: body for name, body in own.items() if name in entries and holds_key(body, "Fn::ToJsonString")}
    conditions = section(written.template, "Conditions") | section(processed, "Conditions")
    return Translation(
        processed | {"Resources": resources, "Outputs": outputs, "Conditions": conditions}, sources, stems
    )


def _hashed(resources: dict[str, Json], *translations: Translation) -> Iterator[tuple[str, str]]:
    """The deployed resources that SAM has named by a hash, each with its stem."""
    expected = {found for each in translations for found in each.stems.values()}
    plain = {name for each in translations for name in section(each.template, "Resources") if name not in each.stems}
    candidates = [(name, stem(name, body)) for name, body in resources.items() if name not in plain]
    matched = [found for _, found in candidates if found in expected]
    for name, found in candidates:
        if found and matched.count(found) == 1 and (found == name or found not in resources):
            yield name, found
