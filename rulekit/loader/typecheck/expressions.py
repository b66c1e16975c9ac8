"""Checks expressions: resolves their names and gives them types."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from attrs import evolve

from rulekit.base import limits
from rulekit.base.diagnostics import Code, Fix, closest
from rulekit.loader.const_eval import NumberTooLarge, Unsettled, settle
from rulekit.loader.scope import SHOWN, Names, Scope
from rulekit.loader.typecheck import functions, lists
from rulekit.loader.typecheck.builtin_names import has_member, members_of, table_words
from rulekit.loader.typecheck.coercion import as_list, common_type, fit, is_itself, mismatch
from rulekit.loader.typecheck.defines import call_define
from rulekit.loader.typecheck.names import hides_shown, hides_table_word, knows, look_up, member
from rulekit.loader.typecheck.shown import shown_alone, shown_member
from rulekit.loader.typecheck.table_words import table_word
from rulekit.loader.typecheck.unknown_names import refuse_name
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, Fact, argument_of
from rulekit.model.types import (
    CARD,
    NUMBER,
    PAWN,
    PILE,
    PLAYER,
    SPACE,
    YESNO,
    Type,
    kind_type,
    list_of,
)
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_ORDERINGS = {"less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
_OR_BEYOND = {"more": ">=", "higher": ">=", "less": "<=", "fewer": "<=", "lower": "<="}
_ARITHMETIC = {"plus": "+", "minus": "-", "times": "*", "divided": "/", "remainder": "mod"}


class ExpressionChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.mistakes = names.mistakes

    def typed(self, node: Node, scope: Scope, wanted: Type) -> Expr:
        found = self.expecting(
            node, scope, lambda of: of == wanted or (wanted == SPACE and of in (PAWN, NUMBER))
        )
        return fit(self.names, found, wanted)

    def expecting(self, node: Node, scope: Scope, fits: Callable[[Type], bool]) -> Expr:
        """Like `check`. For an unknown name, it offers only names whose type `fits`."""
        if node.kind == "NAME" and not knows(self.names, node.name, scope):
            refuse_name(self.names, node, scope, fits)
        return self.check(node, scope)

    def condition(self, node: Node, scope: Scope) -> Expr | None:
        """An optional `if`. A wrong one is reported, and does not keep what follows from being checked."""
        with suppress(Rejected):
            return self.typed(node, scope, YESNO) if node else None
        return None

    def all_typed(self, scope: Scope, *wanted: tuple[Node, Type]) -> tuple[Expr, ...]:
        return tuple(self.mistakes.each(lambda pair: self.typed(pair[0], scope, pair[1]), wanted))

    def constant(
        self,
        node: Node,
        wanted: Type | None = None,
        *,
        given: Mapping[str, logic.Literal] = {},
        players: int = 0,
    ) -> logic.Literal:
        """An expression that must be known before any game begins. `given` are more constants.

        With `players`, it may depend on how many play.
        """
        bound = {name: self.names.new_local(value.type) for name, value in given.items()}
        expr = self.check(node, Scope("constant", bound))
        expr = fit(self.names, expr, wanted, may_be_none=wanted != NUMBER) if wanted else expr
        try:
            known: dict[object, object] = {bound[name].number: value.value for name, value in given.items()}
            value = settle(expr, known | ({Fact.PLAYERS: players} if players else {}))
        except NumberTooLarge:
            self.mistakes.too_much("This number is too large.", limits.NUMBER, node.span)
        except Unsettled:
            hint = "Use numbers, yes or no, settings, and the names of spaces and of a kind's values."
            self.mistakes.reject(
                Code.BAD_VALUE, "This must be known before the game begins.", node.span, hint
            )
        return logic.Literal(expr.type, node.span, value)

    def check(self, node: Node, scope: Scope) -> Expr:
        kind, span = node.kind, node.span
        match kind:
            case "NUMBER":
                return logic.Literal(NUMBER, span, int(node.text))
            case "NAME":
                return self._name(node, scope)
            case "attribute":
                return self._attribute(node, scope)
            case "entry":
                return self._entry(node, scope)
            case "every_value":
                values = self.mistakes.look_up("kind", node[0], self.names.kind_values).values()
                return logic.Literal(list_of(kind_type(node[0].name)), span, tuple(values))
            case "call":
                return self._call(node, scope)
            case "comprehension":
                return self._comprehension(node, scope)
            case "not":
                return logic.Not(YESNO, span, self.typed(node[0], scope, YESNO))
            case "both" | "either":
                self._refuse_bare_alternative(node, scope)
                tests = self.all_typed(scope, *((part, YESNO) for part in node))
                return (logic.And if kind == "both" else logic.Or)(YESNO, span, tests)
            case "negative" | "negated":
                operand = self.typed(node[0], scope, NUMBER)
                if node[0].kind == "NUMBER":
                    return logic.Literal(NUMBER, span, -int(node[0].text))
                return logic.Negate(NUMBER, span, operand)
            case "range":
                return lists.ranged(self.names, self._parts(node, scope), span)
            case "list":
                return self._list(node, scope)
            case "in" | "not_in":
                inside = self._membership(node, scope)
                return inside if kind == "in" else logic.Not(YESNO, span, inside)
        if kind in _ARITHMETIC:
            return self._arithmetic(node, scope)
        if kind in ("equal", "unequal") and node[1].name == "empty" and not knows(self.names, "empty", scope):
            # A failed law or example shows the values that it compared, and the items say more than a size.
            by_items = scope.role in ("law", "example")
            sides = lists.emptiness(self.names, self.check(node[0], scope), node[1].span, by_items=by_items)
            return logic.Compare(YESNO, span, "==" if kind == "equal" else "!=", *sides)
        if kind in ("equal", "unequal") and (
            node[0].kind != "NAME" or knows(self.names, node[0].name, scope)
        ):
            self._refuse_adjective(node, scope)
        return self._of_one_type(node, self._parts(node, scope))

    def _attribute(self, node: Node, scope: Scope) -> Expr:
        if node[1].name == "itself":
            # Of any type, as a define may be used with pawns and with other things.
            same = self.check(node[0], scope)
            if "itself" not in members_of(self.names, same.type):
                return evolve(same, span=node.span)
        holder = self.expecting(node[0], scope, lambda of: has_member(self.names, of, node[1].name))
        if shown := shown_member(self.names, holder, node, self.check):
            return functions.refuse_memory_in_rules(self.names, shown, scope)
        found = member(self.names, holder, node[1], node.span)
        if scope.role in ("row", "constant") and (space := argument_of(Builtin.SPACE_NUMBER, found)):
            # A space's value is its number, so this needs no game under way.
            return evolve(space, type=NUMBER, span=node.span)
        if isinstance(found, logic.StateOf) and (each := self.names.parts.variables[found.variable].each):
            hint = (
                f"Say which, as in `{node.text}(x)`. For a total, write `sum({node.text}(x) for x in ...)`."
            )
            self.mistakes.reject(
                Code.WRONG_TYPE, f"`{node.text}` has a cell for each {each.name}.", node.span, hint
            )
        return found

    def _entry(self, node: Node, scope: Scope) -> Expr:
        holder, name, key = node
        found = member(self.names, self.check(holder, scope), name, node.span)
        variable = self.names.parts.variables[found.variable] if isinstance(found, logic.StateOf) else None
        if not (isinstance(found, logic.StateOf) and variable and variable.each):
            fix = Fix(node.span, f"{holder.text}.{name.text}")
            hint = f"Only state that is declared `for each` takes one. Write `{fix.text}`."
            self.mistakes.reject(
                Code.WRONG_TYPE, f"`{name.text}` takes nothing in brackets.", key.span, hint, fix=fix
            )
        which = self.typed(key, scope, variable.each)
        if isinstance(which, logic.Literal) and which.value not in variable.keys:
            self.mistakes.reject(Code.BAD_VALUE, f"`{name.text}` has no cell for `{key.text}`.", key.span)
        return evolve(found, key=which)

    def _refuse_adjective(self, node: Node, scope: Scope) -> None:
        """`player is tired` and `n is even` are how people speak."""
        subject, word = node
        if word.kind != "NAME" or knows(self.names, word.name, scope) or word.name in self.mistakes.excused:
            return
        of, negated, text = self.check(subject, scope).type, node.kind == "unequal", ""
        held = self.names.members.get((of, word.name)) or self.names.parts.columns_of(of).get(word.name)
        if of == NUMBER and word.name in ("even", "odd") and subject.kind not in ("plus", "minus"):
            text = f"{subject.text} mod 2 is {int((word.name == 'odd') != negated)}"
        elif (held and held.type == YESNO) or (of == PLAYER and word.name == "finished"):
            text = f"{'not ' * negated}{subject.text}.{word.text}"
        elif (of == PILE or of.item) and closest(word.name, ["empty"]):
            text = f"{subject.text} is {'not ' * negated}empty"
        if not text:
            refuse_name(
                self.names, word, scope, lambda other: other == of or {of, other} <= {NUMBER, PAWN, SPACE}
            )
        title = f"`{word.text}` is not known here."
        self.mistakes.reject(
            Code.UNKNOWN_NAME, title, word.span, f"Write `{text}`.", fix=Fix(node.span, text)
        )

    def _parts(self, nodes: Iterable[Node], scope: Scope) -> list[Expr]:
        return self.mistakes.each(lambda child: self.check(child, scope), nodes)

    def _list(self, node: Node, scope: Scope) -> Expr:
        """A range among the items stands for all of its own, as it does in a die or a kind."""
        names, parts = self.names, self._parts(node, scope)
        if not any(isinstance(part, logic.Range) for part in parts):
            return lists.listed(names, parts, node.span)
        runs = [
            part if isinstance(part, logic.Range) else lists.listed(names, [part], part.span)
            for part in parts
        ]
        return lists.joined(names, runs, node.span) if runs[1:] else runs[0]

    def _refuse_bare_alternative(self, node: Node, scope: Scope) -> None:
        """`n is 1 or 2` and `n is 3 or more` are how people speak."""
        first, *others = node
        sign = _OR_BEYOND.get(others[0].name)
        if (
            sign
            and (node.kind, first.kind) == ("either", "equal")
            and not knows(self.names, others[0].name, scope)
        ):
            fix = Fix(evolve(first.span, end=others[0].span.end), f"{first[0].text} {sign} {first[1].text}")
            title = f"`{others[0].text}` is not known here."
            self.mistakes.reject(Code.UNKNOWN_NAME, title, others[0].span, f"Write: {fix.text}", fix=fix)
        if node.kind == "either" and first.kind == "equal" and all(map(self._is_plain_value, others)):
            values = ", ".join(part.text for part in (first[1], *others))
            title = "Each side of `or` must be a question of its own."
            fix = Fix(node.span, f"{first[0].text} in [{values}]")
            self.mistakes.reject(Code.WRONG_TYPE, title, others[0].span, f"Write: {fix.text}", fix=fix)

    def _is_plain_value(self, node: Node) -> bool:
        meaning = self.names.values.get(node.name)
        return node.kind == "NUMBER" or bool(meaning and (meaning.type == SPACE or meaning.type.is_kind))

    def _arithmetic(self, node: Node, scope: Scope) -> Expr:
        sign, operands = _ARITHMETIC[node.kind], self._parts(node, scope)
        if sign == "+" and all(operand.type.item or operand.type == PILE for operand in operands):
            return lists.joined(self.names, operands, node.span)
        left, right = self.mistakes.each(lambda operand: fit(self.names, operand, NUMBER), operands)
        if (
            sign in ("/", "mod")
            and isinstance(right, logic.Literal)
            and right.value == 0
            and node[1].kind == "NUMBER"
        ):
            self.mistakes.reject(Code.BAD_VALUE, "Nothing can be divided by 0.", right.span)
        if (
            sign == "*"
            and isinstance(left, logic.Literal)
            and isinstance(right, logic.Literal)
            and abs(left.value * right.value) > limits.NUMBER
        ):
            self.mistakes.too_much("This number is too large.", limits.NUMBER, node.span)
        return logic.Arithmetic(NUMBER, node.span, sign, left, right)

    def _of_one_type(self, node: Node, parts: list[Expr]) -> Expr:
        """Conditionals and comparisons."""
        names, span = self.names, node.span
        if node.kind == "conditional":
            then, otherwise = common_type(names, [parts[0], parts[2]])
            args = (fit(names, parts[1], YESNO), then, otherwise)
            return logic.Conditional(then.type, span, *args, optional=then.optional or otherwise.optional)
        if node.kind in _ORDERINGS:
            kind = next((part.type for part in parts if part.type.is_kind), NUMBER)
            ordered = self.mistakes.each(lambda part: fit(names, part, kind), parts)
            return logic.Compare(YESNO, span, _ORDERINGS[node.kind], *ordered)
        return logic.Compare(YESNO, span, "==" if node.kind == "equal" else "!=", *self._comparable(parts))

    def _comparable(self, parts: list[Expr]) -> tuple[Expr, ...]:
        types = {part.type for part in parts}
        # `a.pawn is b.pawn` can only mean "on the same space": `a is b` already asks the other thing.
        # Where either could be meant, the lint on pawn comparisons refuses the line.
        is_held = any(isinstance(part, logic.Held) for part in parts)
        if types == {PAWN} and is_held and not any(map(is_itself, parts)):
            return tuple(fit(self.names, part, SPACE) for part in parts)
        # Comparing with a number that is no space is simply false.
        return tuple(
            argument_of(Builtin.SPACE_NUMBERED, part) or part for part in common_type(self.names, parts)
        )

    def _membership(self, node: Node, scope: Scope) -> Expr:
        names, ranged = self.names, node[1].kind == "range"
        nodes = [node[0], *node[1]] if ranged else list(node)
        item, *rest = self._parts(nodes, scope)
        if ranged:
            return lists.in_range(names, item, rest, node.span)
        if (item.type, rest[0].type) == (CARD, PLAYER):
            fit(names, rest[0], PILE)
        return lists.among(names, item, rest[0], node.span)

    def clause(self, name: Node, source: Node, condition: Node, scope: Scope) -> tuple[logic.Clause, Scope]:
        """`for name in source if condition`, and the scope inside it."""
        try:
            listed = self.expecting(source, scope, lambda of: of == PILE or bool(of.item))
            if listed.type == PLAYER and source.name == "player":
                hint = "For all of them, write `players`."
                mismatch(self.names, listed, "a list", hint, fix=Fix(source.span, "players"))
            items, of = as_list(self.names, listed)
        except Rejected:
            self.mistakes.excuse(name.text)
            raise
        local = self.names.new_local(of, name.span)
        self.names.clauses[local.number] = (name, source, condition)
        inner = scope.binding(name.name, local)
        test = self.condition(condition, inner)
        return logic.Clause(logic.LocalName(of, name.span, local.number), items, test), inner

    def filtered(self, name: Node, source: Node, condition: Node, scope: Scope) -> tuple[Expr, Scope]:
        """The items of `source` that meet `condition`, and the scope in which `name` is one of them."""
        clause, inner = self.clause(name, source, condition, scope)
        if not condition:
            return clause.source, inner
        return logic.Comprehension(clause.source.type, source.span, clause.name, (clause,)), inner

    def _comprehension(self, node: Node, scope: Scope) -> Expr:
        if len(node.children) > limits.BLOCK_NESTING:
            self.mistakes.too_much("This has too many `for` parts.", limits.BLOCK_NESTING - 1, node.span)
        clauses = []
        for name, source, condition in node.children[1:]:
            clause, scope = self.clause(name, source, condition, scope)
            clauses.append(clause)
        element = self.check(node[0], scope)
        element = fit(self.names, element, element.type)
        return logic.Comprehension(list_of(element.type), node.span, element, tuple(clauses))

    def _name(self, node: Node, scope: Scope) -> Expr:
        if node.name in self.names.define_nodes and node.name not in scope.locals:
            use = call_define(self.names, node.name, [], node.span, self.check)
            return functions.refuse_memory_in_rules(self.names, use, scope)
        if SHOWN + node.name in self.names.shown_nodes and not hides_shown(self.names, node.name, scope):
            shown = shown_alone(self.names, node, scope, self.check)
            return functions.refuse_memory_in_rules(self.names, shown, scope)
        if node.name in table_words(scope) and not hides_table_word(self.names, node.name, scope):
            return table_word(self.names, node, scope, self.check)
        return look_up(self.names, node, scope)

    def _call(self, node: Node, scope: Scope) -> Expr:
        callee, *nodes = node
        if callee.name not in self.names.define_nodes and callee.name not in functions.NAMES:
            defines = self.names.define_nodes.items()
            known = [name for name, define in defines if len(define[1].children) == len(nodes)]
            known += functions.NAMES
            title = f"There is no function called `{callee.text}`."
            if hint := functions.ELSEWHERE.get(callee.name):
                fix = Fix(callee.span, "size") if callee.name in ("len", "length") else None
                self.mistakes.reject(Code.UNKNOWN_NAME, title, callee.span, hint, fix=fix)
            self.mistakes.unknown(title, callee.span, known)
        inner = evolve(scope, remembers=False) if callee.name == "old" else scope
        args = self._parts(nodes, inner)
        if callee.name in self.names.define_nodes:
            use = call_define(self.names, callee.name, args, node.span, self.check)
            return functions.refuse_memory_in_rules(self.names, use, scope)
        return evolve(functions.check_call(self.names, callee.name, args, node.span, scope), span=node.span)
