"""The old side of `plan --stack`: a deployed stack and those nested in it, and what they tell of the new side."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ....analysis.aws_transforms import Unresolved, has_other_macros, transformed
from ....analysis.differences import differing_paths
from ....analysis.nested import REMOTE, Call, Deployed, Origins, Part, Templates, Unread, as_compared, cannot_be_read
from ....analysis.resolver import Lookup
from ....analysis.serverless import Refused, Translation, is_published_application, stem
from ....analysis.symbols import Symbol, split
from ....aws.client import Aws, AwsError
from ....aws.question_marks import could_be, readings, restored, texts_in
from ....aws.stacks import Stack, read_stack
from ....core.diagnostics import ExpansionError
from ....core.parameters import is_list, is_ssm, members
from ....core.templates import holds_key, section
from ....core.values import Json
from ....documents.document import Document
from ....engine.expansion import Expansion, apply_macros
from ....engine.syntax.loops import KEYWORDS
from ....inputs.parameters import default_text
from ....reporting.findings import InputError
from ....reporting.secrets import secret_parameters
from .side import Live, Side, stack_of

_SHAPING = frozenset((*KEYWORDS, "Condition", "Conditions", "Mappings", "Transform"))


class Deployment(Templates):
    """Reads each nested stack once, when it is needed. `live` grows with the parts that are given out.

    `keeps_marks` says that the update keeps every value that the root stack returns with a `?`.
    """

    def __init__(self, aws: Aws, root: Stack, macro_name: str | None, keeps_marks: bool) -> None:
        super().__init__(macro_name)
        self._aws, self._keeps_marks = aws, keeps_marks
        self._stacks: dict[str, Stack | Unread] = {"": root}
        self._stored: dict[str, str | None] = {}
        self.live = Live(set(), {})

    def deployed(self, name: str) -> Deployed:
        try:
            stack = self._stack(name)
        except Unread:
            return Deployed(stored=self._ssm_value)
        texts = {key: text for key, text in stack.parameters.items() if "?" not in (text or "")}
        return Deployed(texts | _own_names(stack), self._ssm_value)

    def remote(self, url: str) -> Document:
        try:
            return self._aws.template_at(url)
        except AwsError as error:
            raise Unread(f"its template cannot be read: {error.message.removesuffix('.')}", REMOTE) from None

    def old_root(self, texts: Mapping[str, str | None], secrets: Collection[str], new: Side) -> Part:
        """`texts` are the stack's parameters, as `parameter_texts` gives them."""
        stack = self._stack("")
        values = {**texts, **stack.resolved, "AWS::Region": self._aws.region, "AWS::AccountId": stack.account_id}
        return self._part("", values, (values | _own_names(stack)).get, secrets, new)

    def old_child(self, call: Call, new: Side) -> Part:
        """A value that the parent takes from a resource stays a symbol, so that it compares with the next one."""
        stack = self._stack(call.name)
        declared, arguments = stack.processed.section("Parameters"), call.arguments(stack.processed)
        texts: dict[str, Json] = {name: call.parent.lookup(name) for name in ("AWS::Region", "AWS::AccountId")}
        values: dict[str, Json] = texts | _own_names(stack)
        for name, declaration in declared.items():
            text = texts[name] = stack.value(name)
            argument = arguments.get(name, default_text(declaration))
            if isinstance(argument, Symbol) and text is not None and not is_ssm(declaration):
                self._note(argument, text, declaration)
            if argument is not None and (isinstance(argument, Symbol) or text is None):
                values[name] = as_compared(declaration, argument)
            elif argument and text and could_be(text, argument):
                texts[name] = values[name] = argument
            else:
                values[name] = text
        return self._part(
            call.name, texts, values.get, call.secrets.union(secret_parameters(stack.processed.tree)), new
        )

    def _note(self, symbol: Symbol, text: str, declaration: Json) -> None:
        self.live.values[symbol] = text
        if is_list(declaration):
            items, texts = split(",", symbol, strip=True), members(declaration, text)
            pairs = zip(items, texts, strict=False) if isinstance(items, list) else [(items, texts)]
            self.live.values.update((item, value) for item, value in pairs if isinstance(item, Symbol))

    def _part(self, name: str, texts: Mapping[str, Json], lookup: Lookup, secrets: Collection[str], new: Side) -> Part:
        """The processed template is what is deployed, so it is used where the new one can be brought to that form.

        It cannot if another macro is still to come, or if a `?` hides what the copies' names are made from.
        """
        stack, peer = self._stack(name), new.stacks.get(name)
        target = peer.translation if peer and peer.translation else Translation({})
        source: Json = {}
        written: Translation | None = None
        origins: Origins = {}
        is_misnamed = False
        if stack.original:
            with suppress(ExpansionError, Unresolved, Refused):  # Without it the plan can only be more alarming.
                tree = restored(stack.original.tree, peer.document.tree if peer else {})
                expansion = apply_macros(tree, texts, macro_name=self._macro_name)
                source, origins = expansion.template, expansion.origins
                written = transformed(source, lookup, secrets)
                if self._keeps_marks and peer and _loops_alike_over_marks(tree, expansion, peer):
                    is_misnamed = _differ_by_hashes(written, stack.processed.section("Resources"))
        if written and peer and (is_misnamed or (has_other_macros(source) and has_other_macros(peer.template))):
            template, translation = source, written
        else:
            template = restored(stack.processed.tree, target.template)
            template = {key: value for key, value in template.items() if key != "Transform"}
            translation = _as_translation(template, source, written or Translation({}), target)
        part = Part(name, stack.processed, template, origins, lookup, secrets)
        part = replace(part, translation=translation, deployed=stack.resources, original=stack.original)
        existing = [*stack.resources, *(section(translation.template, "Resources") if is_misnamed else ())]
        self.live.resources.update(part.full_name(translation.stems.get(each, each)) for each in existing)
        return part

    def _stack(self, name: str) -> Stack:
        if name not in self._stacks:
            stack_id = self._stack(stack_of(name)).resources.get(name.rpartition("/")[2])
            try:
                self._stacks[name] = read_stack(self._aws, stack_id, name) if stack_id else Unread("it is not deployed")
            except AwsError as error:
                self._stacks[name] = Unread(f"the deployed stack cannot be read: {error.message.removesuffix('.')}")
            except InputError as error:
                self._stacks[name] = Unread(cannot_be_read(error))
        if isinstance(found := self._stacks[name], Unread):
            raise found
        return found

    def _ssm_value(self, key: str) -> str | None:
        if key not in self._stored:
            self._stored[key] = None
            with suppress(AwsError):
                self._stored[key] = self._aws.ssm_value(key)
        return self._stored[key]


def parameter_texts(stack: Stack, document: Document, given: Mapping[str, str | None]) -> dict[str, str | None]:
    """The stack's parameters, with each `?` spelt as in the value that is given, or that the template declares.

    A value that a condition or a mapping of the template could tell from its `?` is not known.
    """
    texts = dict(stack.parameters)
    for name, text in stack.parameters.items():
        if text and "?" in text:
            declared = readings(text, texts_in(document.section("Parameters").get(name)))
            tested = readings(text, texts_in([document.section("Conditions"), document.section("Mappings")]))
            if could_be(text, given.get(name) or ""):
                texts[name] = given[name]
            elif len(declared) == 1:
                texts[name] = declared[0]
            elif any(each != text for each in (*declared, *tested)):
                texts[name] = None
    return texts


def _loops_alike_over_marks(tree: Json, expansion: Expansion, new: Part) -> bool:
    """Whether the deployed `tree` and the new part loop over a value with a `?`, and alike however it is spelt."""
    assert new.expanded
    used = expansion.values_used
    if not texts_in(used) or used != new.expanded.expansion.values_used:
        return False
    edited = differing_paths(tree, new.document.tree)
    comparable = texts_in([new.document.section(name) for name in ("Mappings", "Conditions", "Resources")])
    return not edited or (all(map(_SHAPING.isdisjoint, edited)) and all(map(str.isascii, comparable)))


def _differ_by_hashes(written: Translation, deployed: Collection[str]) -> bool:
    """Whether the names differ and their number does not, as where a key outside ASCII has added its hash."""
    names = section(written.template, "Resources")
    return len(names) == len(deployed) and any(name not in deployed and name not in written.stems for name in names)


def _own_names(stack: Stack) -> dict[str, str | None]:
    return {"AWS::StackName": stack.name, "AWS::StackId": stack.id}


def _as_translation(processed: Json, source: Json, written: Translation, target: Translation) -> Translation:
    """A processed template, with what AWS's transforms spell in a way of their own put as it would be spelt here.

    `written` is the translation of the stack's `source`, and `target` that of the new template.
    """
    resources, originals = section(processed, "Resources"), section(written.template, "Resources")
    stems = dict(_hashed(resources, written, target))
    sources = {name: owner for name, owner in {**target.sources, **written.sources}.items() if name in resources}
    for name, found in list(stems.items()):
        twin, translation = next(
            (twin, each) for each in (written, target) for twin in each.stems if each.stems[twin] == found
        )
        sources[name] = sources[twin] = translation.sources[twin]
        if twin in originals and resources[name]["Type"] == "AWS::ApiGateway::Deployment":
            del resources[name]  # Its hash depends on the order of keys inside AWS.
            resources[twin], stems[twin] = originals[twin], found
    published = [name for name, body in section(source, "Resources").items() if is_published_application(body)]
    resources |= {name: originals[name] for name in published if name in resources and name in originals}
    outputs = section(processed, "Outputs")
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
    claims = [found for _, found in candidates if found in expected]
    for name, found in candidates:
        if found and claims.count(found) == 1 and (found == name or found not in resources):
            yield name, found
