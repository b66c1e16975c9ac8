"""Checks defines. One has no types of its own, so it is checked anew for each list of argument types."""

from collections.abc import Callable

from rulekit.base import limits
from rulekit.base.diagnostics import Code
from rulekit.base.spans import Span
from rulekit.loader.scope import Names, Scope
from rulekit.loader.typecheck import functions
from rulekit.loader.typecheck.names import knows
from rulekit.loader.typecheck.unknown_names import refuse_name
from rulekit.model import logic
from rulekit.model.game import Define
from rulekit.model.logic import Expr
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

Check = Callable[[Node, Scope], Expr]

_STEPS_PER_PART = 5


def declare_define(names: Names, node: Node) -> None:
    name, parameters, _ = node
    if earlier := names.values.get(name.name):
        names.refuse_twice(name.name, name.span, earlier.span)
    if len({parameter.name for parameter in parameters}) < len(parameters.children):
        names.mistakes.reject(Code.DECLARED_TWICE, "Two of these have the same name.", parameters.span)
    names.define_nodes[name.name] = node


def call_define(names: Names, name: str, args: list[Expr], span: Span, check: Check) -> logic.UseDefine:
    _, parameters, _ = names.shown_nodes.get(name) or names.define_nodes[name]
    under_way = names.defines_under_way
    if len(args) != len(parameters.children):
        shape = f"{name}({', '.join(parameter.text for parameter in parameters)})".removesuffix("()")
        names.mistakes.reject(Code.WRONG_TYPE, f"`{name}` is used as `{shape}`.", span)
    if name in under_way:
        circle = " -> ".join([*under_way[under_way.index(name) :], name])
        title = f"A {_role(names, name)} cannot use itself: {circle}."
        names.mistakes.reject(Code.CIRCULAR_DEFINE, title, span)
    key = (name, *((argument.type, argument.optional) for argument in args))
    if names.defines_rejected.get(key) is names.mistakes.found:
        raise Rejected
    if key not in names.define_indices:
        under_way.append(name)
        mistakes_before = len(names.mistakes.found)
        try:
            names.define_indices[key] = _checked(names, name, args, span, check)
        except Rejected:
            names.defines_rejected[key] = names.mistakes.found
            if args and name in names.define_nodes and len(names.mistakes.found) > mistakes_before:
                names.mistakes.relate_latest(f"`{name}` is used", span)
            raise
        finally:
            under_way.pop()
    index = names.define_indices[key]
    body = names.defines[index].body
    return logic.UseDefine(body.type, span, index, tuple(args), optional=body.optional)


def _role(names: Names, name: str) -> str:
    return "shown value" if name in names.shown_nodes else "define"


def _checked(names: Names, name: str, args: list[Expr], span: Span, check: Check) -> int:
    mistakes = names.mistakes
    if len(names.defines_under_way) > limits.DEFINE_DEPTH:
        mistakes.too_much("Too many defines use each other.", limits.DEFINE_DEPTH, span)
    _, parameters, node = names.shown_nodes.get(name) or names.define_nodes[name]
    # Types can multiply with every level of defines.
    mistakes.spend(_STEPS_PER_PART * sum(1 for _ in node.walk()), span)
    bound = [names.new_local(argument.type, optional=argument.optional) for argument in args]
    named = {parameter.name: local for parameter, local in zip(parameters, bound, strict=True)}
    body = check(node, Scope(_role(names, name), named))
    size = sum(
        names.define_sizes[part.define] if isinstance(part, logic.UseDefine) else 1 for part in body.walk()
    )
    if size > limits.DEFINE_SIZE:
        mistakes.too_much("Written out in full, this has too many parts.", limits.DEFINE_SIZE, node.span)
    names.define_sizes.append(size + 1)
    if any(functions.asks_memory(names, part) for part in body.walk()):
        names.defines_asking_memory.add(len(names.defines))
    names.defines.append(Define(name, tuple(local.number for local in bound), body))
    return len(names.defines) - 1


def check_without_use(names: Names, define: Node, check: Check) -> None:
    """Without a use, parameters have no types, but a misspelt name still shows."""
    name, parameters, body = define
    if parameters.children:
        _check_names(names, body, {parameter.name for parameter in parameters})
    else:
        call_define(names, name.name, [], name.span, check)


def _check_names(names: Names, node: Node, bound: set[str]) -> None:
    parts = node.children
    if node.kind == "NAME" and node.name not in bound and not knows(names, node.name, Scope("define")):
        refuse_name(names, node, Scope("define"))
    elif node.kind == "comprehension":
        bound = bound | {clause[0].name for clause in parts[1:]}
    elif node.kind == "call" and parts[0].name in functions.NAMES:
        parts = parts[1:]
    elif node.kind == "attribute" or (node.kind in ("equal", "unequal") and parts[1].name == "empty"):
        parts = parts[:1]
    elif node.kind == "entry":
        parts = parts[::2]
    elif node.kind == "every_value":
        parts = ()
    names.mistakes.each(lambda part: _check_names(names, part, bound), parts)
