"""Checks expressions: resolves their names and gives them types."""

from attrs import evolve

from rulekit import limits
from rulekit.diagnostics import Code
from rulekit.model import functions
from rulekit.model.coercion import as_list, builtin, common_type, fit, mismatch, present
from rulekit.model.game import Define
from rulekit.model.logic import BOX_HOLDER, Expr, Op
from rulekit.model.names import Names, Scope
from rulekit.model.settling import Unsettled, settle
from rulekit.model.types import (
    BOX,
    CARD,
    GAME,
    NONE,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    TEXT,
    YESNO,
    Type,
    list_of,
)
from rulekit.spans import Span
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_CONSTANTS: dict[str, tuple[Type, int | None]] = {
    "yes": (YESNO, True),
    "no": (YESNO, False),
    "true": (YESNO, True),
    "false": (YESNO, False),
    "none": (NONE, None),
    "box": (BOX, BOX_HOLDER),
    "game": (GAME, 0),
}
_STATUS = {
    "players": list_of(PLAYER),
    "winners": list_of(PLAYER),
    "current_player": PLAYER,
    "next_player": PLAYER,
    "turn_number": NUMBER,
    "round_number": NUMBER,
    "game_over": YESNO,
}
_BUILTIN_MEMBERS = {
    (PLAYER, "seat"): NUMBER,
    (PLAYER, "place"): NUMBER,
    (PLAYER, "finished"): YESNO,
    (PLAYER, "missing_turn"): YESNO,
    (PLAYER, "pawns"): list_of(PAWN),
    (PAWN, "owner"): PLAYER,
    (SPACE, "number"): NUMBER,
}
_ORDERINGS = {"less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
_ARITHMETIC = {"plus": "+", "minus": "-", "times": "*", "divided": "/", "remainder": "mod"}
_OUT_OF_REACH = {
    "player": "This event names no player. Use `current_player`, or `for p in players`.",
    "pawn": "`pawn` is known in rules about movement. Elsewhere, write `player.pawn`.",
    "origin": "`origin` is known only in rules about movement.",
    "steps": "`steps` is known only in rules about movement.",
}


class ExpressionChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.mistakes = names.mistakes

    def typed(self, node: Node, scope: Scope, wanted: Type, *, may_be_none: bool = False) -> Expr:
        return fit(self.names, self.check(node, scope), wanted, may_be_none=may_be_none)

    def constant(self, node: Node, wanted: Type | None = None) -> Expr:
        """An expression that must be known before any game begins."""
        expr = self.check(node, Scope("constant"))
        expr = fit(self.names, expr, wanted, may_be_none=wanted != NUMBER) if wanted else expr
        try:
            value = settle(expr, {})
        except Unsettled:
            hint = "Use numbers, yes or no, settings, and the names of spaces and of a kind's values."
            self.mistakes.reject(
                Code.BAD_VALUE, "This must be known before the game begins.", node.span, hint
            )
        if expr.type == NUMBER and abs(value) > limits.NUMBER:
            self.mistakes.too_much("This number is too large.", limits.NUMBER, node.span)
        return Expr(Op.CONST, expr.type, node.span, value=value)

    def check(self, node: Node, scope: Scope) -> Expr:
        kind, span = node.kind, node.span
        match kind:
            case "NUMBER":
                return Expr(Op.CONST, NUMBER, span, value=int(node.text))
            case "NAME":
                return self._name(node, scope)
            case "attribute":
                return self.member(self.check(node[0], scope), node[1], span)
            case "every_value":
                if node[0].name not in self.names.kind_values:
                    title = f"There is no kind called `{node[0].text}`."
                    self.mistakes.unknown(title, node[0].span, self.names.kind_values)
                return self._name(node[0], Scope(scope.role))
            case "call":
                return self._call(node, scope)
            case "comprehension":
                return self._comprehension(node, scope)
            case "not":
                return Expr(Op.NOT, YESNO, span, (self.typed(node[0], scope, YESNO),))
            case "both" | "either":
                return Expr(Op.AND if kind == "both" else Op.OR, YESNO, span, self._all(node, scope, YESNO))
            case "negative" | "negated":
                operand = self.typed(node[0], scope, NUMBER)
                if node[0].kind == "NUMBER":
                    return Expr(Op.CONST, NUMBER, span, value=-operand.value)
                return Expr(Op.NEGATE, NUMBER, span, (operand,))
            case "range":
                return Expr(Op.RANGE, list_of(NUMBER), span, self._all(node, scope, NUMBER))
            case "in" | "not_in":
                inside = self._membership(node, scope)
                return inside if kind == "in" else Expr(Op.NOT, YESNO, span, (inside,))
        if kind in _ARITHMETIC:
            return self._arithmetic(node, scope)
        return self._of_one_type(node, self.mistakes.each(lambda child: self.check(child, scope), node))

    def _all(self, nodes: Node, scope: Scope, wanted: Type) -> tuple[Expr, ...]:
        return tuple(self.mistakes.each(lambda child: self.typed(child, scope, wanted), nodes))

    def _arithmetic(self, node: Node, scope: Scope) -> Expr:
        left, right = self._all(node, scope, NUMBER)
        sign = _ARITHMETIC[node.kind]
        if sign in ("/", "mod") and right.op is Op.CONST and right.value == 0 and node[1].kind == "NUMBER":
            self.mistakes.reject(Code.BAD_VALUE, "Nothing can be divided by 0.", right.span)
        if sign == "*" and left.op is right.op is Op.CONST and abs(left.value * right.value) > limits.NUMBER:
            self.mistakes.too_much("This number is too large.", limits.NUMBER, node.span)
        return Expr(Op.ARITHMETIC, NUMBER, node.span, (left, right), sign)

    def _of_one_type(self, node: Node, parts: list[Expr]) -> Expr:
        """Lists, conditionals and comparisons."""
        names, span = self.names, node.span
        if node.kind == "list":
            items = [fit(names, item, item.type) for item in common_type(names, parts)] if parts else []
            return Expr(Op.LIST, list_of(items[0].type if items else NONE), span, tuple(items))
        if node.kind == "conditional":
            then, otherwise = common_type(names, [parts[0], parts[2]])
            args = (fit(names, parts[1], YESNO), then, otherwise)
            return Expr(Op.IF, then.type, span, args, optional=then.optional or otherwise.optional)
        if node.kind in _ORDERINGS:
            kind = next((part.type for part in parts if part.type.is_kind), NUMBER)
            ordered = self.mistakes.each(lambda part: fit(names, part, kind), parts)
            return Expr(Op.COMPARE, YESNO, span, tuple(ordered), _ORDERINGS[node.kind])
        return Expr(Op.COMPARE, YESNO, span, self._comparable(parts), "==" if node.kind == "equal" else "!=")

    def _comparable(self, parts: list[Expr]) -> tuple[Expr, ...]:
        types = {part.type for part in parts}
        # `a.pawn is b.pawn` can only mean "on the same space": `a is b` already asks the other thing.
        if types == {PAWN} and any(part.op is Op.HELD for part in parts):
            return tuple(fit(self.names, part, SPACE) for part in parts)
        fitted = common_type(self.names, parts)
        if fitted[0].type.item:
            return tuple(builtin("in_order", part.type, part) for part in fitted)
        # Comparing with a number that is no space is simply false.
        return tuple(p.args[0] if p.op is Op.BUILTIN and p.value == "space_numbered" else p for p in fitted)

    def _membership(self, node: Node, scope: Scope) -> Expr:
        names, ranged = self.names, node[1].kind == "range"
        nodes = [node[0], *node[1]] if ranged else list(node)
        item, *rest = self.mistakes.each(lambda child: self.check(child, scope), nodes)
        if ranged:
            scale = item.type if item.type.is_kind else SPACE if item.type in (PAWN, SPACE) else NUMBER
            ends = [
                fit(names, end, NUMBER if scale == SPACE and end.type == NUMBER else scale) for end in rest
            ]
            return Expr(Op.IN_RANGE, YESNO, node.span, (fit(names, item, scale), *ends))
        if rest[0].type == PILE:
            return Expr(Op.IN_PILE, YESNO, node.span, (fit(names, item, CARD), present(rest[0])))
        items, of = as_list(names, rest[0])
        if item.type in (PAWN, SPACE) and {item.type, of} != {PAWN}:
            of = SPACE
        elif items.op is Op.LIST and of in (NUMBER, NONE):
            of = item.type
        args = (fit(names, item, of, may_be_none=True), fit(names, items, list_of(of)))
        return Expr(Op.IN, YESNO, node.span, args)

    def clause(self, name: Node, source: Node, condition: Node, scope: Scope) -> tuple[Expr, Scope]:
        """`for name in source if condition`, and the scope inside it."""
        try:
            items, of = as_list(self.names, self.check(source, scope))
        except Rejected:
            self.mistakes.excuse(name.text)
            raise
        local = self.names.new_local(of)
        inner = scope.binding(name.name, local)
        args = (items, self.typed(condition, inner, YESNO)) if condition else (items,)
        return Expr(Op.CLAUSE, of, name.span, args, local.number), inner

    def _comprehension(self, node: Node, scope: Scope) -> Expr:
        if len(node.children) > limits.BLOCK_NESTING:
            self.mistakes.too_much("This has too many `for` parts.", limits.BLOCK_NESTING - 1, node.span)
        clauses = []
        for name, source, condition in node.children[1:]:
            clause, scope = self.clause(name, source, condition, scope)
            clauses.append(clause)
        element = self.check(node[0], scope)
        element = fit(self.names, element, element.type)
        return Expr(Op.EACH, list_of(element.type), node.span, (element, *clauses))

    def knows(self, name: str, scope: Scope) -> bool:
        known = (scope.locals, self.names.values, self.names.define_nodes, _CONSTANTS, _STATUS)
        return any(name in place for place in known)

    def check_names(self, node: Node, scope: Scope, bound: set[str]) -> None:
        """Looks only for unknown names, in an expression whose types cannot be known."""
        parts = node.children
        if node.kind == "NAME" and node.name not in bound and not self.knows(node.name, scope):
            self._name(node, scope)
        elif node.kind == "comprehension":
            bound = bound | {clause[0].name for clause in parts[1:]}
        elif node.kind == "call" and parts[0].name in functions.NAMES:
            parts = parts[1:]
        elif node.kind == "attribute":
            parts = parts[:1]
        self.mistakes.each(lambda part: self.check_names(part, scope, bound), parts)

    def _name(self, node: Node, scope: Scope) -> Expr:
        name, span = node.name, node.span
        if local := scope.locals.get(name):
            return Expr(Op.LOCAL, local.type, span, value=local.number, optional=local.optional)
        self.names.used.add(name)
        if meaning := self.names.values.get(name):
            return evolve(meaning, span=span)
        if name in self.names.define_nodes:
            return self._call_define(name, [], span)
        if name in _CONSTANTS:
            of, value = _CONSTANTS[name]
            return Expr(Op.CONST, of, span, value=value, optional=of == NONE)
        if name in _STATUS:
            return Expr(Op.STATUS, _STATUS[name], span, value=name)
        if name not in self.mistakes.excused and (hint := self._where_to_find(name)):
            self.mistakes.reject(Code.UNKNOWN_NAME, f"`{node.text}` is not known here.", span, hint)
        known = [*scope.locals, *self.names.values, *self.names.define_nodes, *_CONSTANTS, *_STATUS]
        self.mistakes.unknown(f"Nothing here is called `{node.text}`.", span, known, otherwise=_DECLARE_IT)

    def _where_to_find(self, name: str) -> str:
        for holder in (PLAYER, CARD, SPACE):
            if (holder, name) in self.names.members or name in self.names.parts.columns_of(holder):
                return f"Say whose it is, as in `{holder.name}.{name}`."
        if name in self.names.parts.dice:
            return f"Roll it first, as in `roll n with {name}`, and then use `n`."
        return _OUT_OF_REACH.get(name, "")

    def member(self, holder: Expr, name: Node, span: Span) -> Expr:
        names, key = self.names, (holder.type, name.name)
        holder = present(holder)
        if meaning := names.members.get(key):
            return evolve(meaning, span=span, args=(holder,))
        if column := names.parts.columns_of(holder.type).get(name.name):
            if column.type == TEXT:
                hint = "To use its words in rules, declare them as a `kind`."
                self.mistakes.reject(
                    Code.WRONG_TYPE, f"The column `{name.text}` is only text.", name.span, hint
                )
            optional = column.type not in (NUMBER, YESNO) and not column.type.item
            return Expr(Op.COLUMN, column.type, span, (holder,), name.name, optional)
        if key in _BUILTIN_MEMBERS:
            return Expr(
                Op.BUILTIN, _BUILTIN_MEMBERS[key], span, (holder,), "." + name.name, key[1] == "owner"
            )
        known = self._members_of(holder.type)
        if holder.type == PAWN:
            space = evolve(fit(names, holder, SPACE), span=span)
            if name.name == "space":
                return space
            known += ["space", *self._members_of(SPACE)]
            if name.name in known:
                return self.member(space, name, span)
        if not known:
            mismatch(names, holder, f"something with `{name.text}`")
        title = f"{str(holder.type).capitalize()} has nothing called `{name.text}`."
        self.mistakes.unknown(title, name.span, known)

    def _members_of(self, holder: Type) -> list[str]:
        held = [name for owner, name in [*self.names.members, *_BUILTIN_MEMBERS] if owner == holder]
        return [*held, *self.names.parts.columns_of(holder)]

    def _call(self, node: Node, scope: Scope) -> Expr:
        callee, *nodes = node
        if callee.name not in self.names.define_nodes and callee.name not in functions.NAMES:
            known = [*self.names.define_nodes, *functions.NAMES]
            self.mistakes.unknown(f"There is no function called `{callee.text}`.", callee.span, known)
        inner = evolve(scope, remembers=False) if callee.name == "old" else scope
        args = self.mistakes.each(lambda child: self.check(child, inner), nodes)
        if callee.name in self.names.define_nodes:
            return self._call_define(callee.name, args, node.span)
        return evolve(functions.check_call(self.names, callee.name, args, node.span, scope), span=node.span)

    def _call_define(self, name: str, args: list[Expr], span: Span) -> Expr:
        names = self.names
        _, parameters, _ = names.define_nodes[name]
        if len(args) != len(parameters.children):
            shape = f"{name}({', '.join(parameter.text for parameter in parameters)})"
            self.mistakes.reject(Code.WRONG_TYPE, f"`{name}` is used as `{shape}`.", span)
        if name in names.defines_under_way:
            circle = " -> ".join([*names.defines_under_way[names.defines_under_way.index(name) :], name])
            self.mistakes.reject(Code.CIRCULAR_DEFINE, f"A define cannot use itself: {circle}.", span)
        key = (name, *((argument.type, argument.optional) for argument in args))
        if key not in names.define_indices:
            names.defines_under_way.append(name)
            try:
                names.define_indices[key] = self._check_define(name, args, span)
            finally:
                names.defines_under_way.pop()
        index = names.define_indices[key]
        body = names.defines[index].body
        return Expr(Op.CALL, body.type, span, tuple(args), index, body.optional)

    def _check_define(self, name: str, args: list[Expr], span: Span) -> int:
        """A define has no types of its own, so it is checked anew for each list of argument types."""
        names = self.names
        if len(names.defines_under_way) > limits.VARIANT_DEPTH:
            self.mistakes.too_much("Too many defines use each other.", limits.VARIANT_DEPTH, span)
        _, parameters, node = names.define_nodes[name]
        bound = [names.new_local(argument.type, optional=argument.optional) for argument in args]
        scope = Scope(
            "define", {parameter.name: local for parameter, local in zip(parameters, bound, strict=True)}
        )
        body = self.check(node, scope)
        size = sum(names.define_sizes[part.value] if part.op is Op.CALL else 1 for part in body.walk())
        if size > limits.DEFINE_SIZE:
            self.mistakes.too_much(
                "Written out in full, this has too many parts.", limits.DEFINE_SIZE, node.span
            )
        names.define_sizes.append(size + 1)
        names.defines.append(Define(name, tuple(local.number for local in bound), body))
        return len(names.defines) - 1


_DECLARE_IT = "Declare it first, with `setting`, `let`, `each player has:` or `the game has:`."
