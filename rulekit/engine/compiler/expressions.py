"""Compiles expressions."""

import ast
from collections.abc import Mapping

from rulekit import limits
from rulekit.engine.compiler import nodes, shortcuts, traits
from rulekit.engine.compiler.nodes import call, compare, const, item, load, local_name, of_state, thunk
from rulekit.engine.compiler.unit import Unit
from rulekit.engine.lists import depth_of
from rulekit.engine.sight import SIDES
from rulekit.model.logic import JOINED, Expr, Op
from rulekit.model.types import CARD, Type

_COMPARISONS = {"==": ast.Eq, "!=": ast.NotEq, "<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE}
_ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.FloorDiv, "mod": ast.Mod}
_STATE_FIELDS = {"current_player": "current", "turn_number": "turn", "round_number": "round"}
_ITEM_BY_ITEM = ("sum", "min", "max", "any", "all", "sorted", "reversed", "positions")
_INDEXED = {"position": "pawns", ".missing_turn": "missing_turn", ".pawns": "pawns_of"}


class ExpressionCompiler:
    """A law, a bot or a report reads cards as they lie.

    A bot's every look at a card is checked against what the seat `viewer` may see.
    """

    def __init__(self, unit: Unit, role: str) -> None:
        self.unit = unit
        self.for_bot = role == "bot"
        self.reveals = role in ("rule", "example")
        # What was worked out beforehand, such as an `old(...)`, as the code that fetches it.
        self.noted: dict[Expr, ast.expr] = {}

    def __call__(self, expr: Expr) -> ast.expr:
        if expr in self.noted:
            return self.noted[expr]
        match expr.op:
            case Op.CONST:
                if isinstance(expr.value, range):
                    return self.unit.shared(tuple(expr.value), ("range", expr.value))
                return const(expr.value)
            case Op.LOCAL:
                return load(local_name(expr.value))
            case Op.STATUS:
                return self._status(expr.value)
            case Op.EACH if expr.value == JOINED:
                return call("joined", self(expr.args[1].args[0]))
            case Op.EACH:
                return call("tuple", ast.ListComp(*self._each(expr)))
            case Op.OLD:
                return call("recall", load("earlier"), thunk(self(expr.args[0])))
            case Op.COMPARE | Op.IN | Op.IN_PILE:
                return self._test(expr)
            case Op.BUILTIN:
                return self._builtin(expr)
        return self._from_operands(expr, [self(argument) for argument in expr.args])

    def _from_operands(self, expr: Expr, args: list[ast.expr]) -> ast.expr:
        match expr.op:
            case Op.LIST:
                return nodes.tuple_of(args)
            case Op.RANGE:
                return call("numbers", *args)
            case Op.NOT:
                return nodes.negated(args[0])
            case Op.AND | Op.OR:
                return ast.BoolOp(ast.And() if expr.op is Op.AND else ast.Or(), args)
            case Op.IF:
                return ast.IfExp(*args)
            case Op.IN_RANGE if all(map(traits.is_simple, expr.args[1:])):
                return nodes.between(args[1], args[0], args[2])
            case Op.IN_RANGE:
                return call("within", *args)
            case Op.ARITHMETIC if expr.value in ("/", "mod"):
                return ast.BinOp(args[0], _ARITHMETIC[expr.value](), call("divisor", args[1]))
            case Op.ARITHMETIC:
                return call("bounded", ast.BinOp(args[0], _ARITHMETIC[expr.value](), args[1]))
            case Op.NEGATE:
                return ast.UnaryOp(ast.USub(), args[0])
            case Op.COLUMN:
                return self._column(expr, args[0])
            case Op.VARIABLE:
                return item(f"v{expr.value}", args[0])
            case Op.TOKENS:
                return item(self.tokens(expr.value), args[0])
            case Op.HELD:
                first, each = expr.value
                if isinstance(args[0], ast.Constant) and isinstance(args[0].value, int):
                    return const(first + args[0].value * each)
                offset = args[0] if each == 1 else ast.BinOp(args[0], ast.Mult(), const(each))
                return ast.BinOp(offset, ast.Add(), const(first)) if first else offset
            case Op.CALL:
                return call(self._define(expr), *args, *[load("viewer")] * self.for_bot)
        assert expr.op is Op.SOME
        checked = call("some", args[0], const(expr.span.headline))
        return (
            ast.IfExp(nodes.is_some(args[0]), args[0], checked) if isinstance(args[0], ast.Name) else checked
        )

    def tokens(self, name: str) -> ast.expr:
        return load(f"t{list(self.unit.game.parts.tokens).index(name)}")

    def _status(self, name: str) -> ast.expr:
        if name in _STATE_FIELDS:
            return of_state(_STATE_FIELDS[name])
        if name == "winners":
            return ast.BoolOp(ast.Or(), [of_state("winners"), const(())])
        if name == "game_over":
            return nodes.is_some(of_state("winners"))
        return load("players") if name == "players" else call("upcoming")

    def metered(self, items: Expr, cost: int) -> ast.expr:
        return call("metered", self(items), const(cost))

    def _weighed(self, items: Expr) -> ast.expr:
        return call("weighed", self(items), const(depth_of(items.type)))

    def _each(self, expr: Expr) -> tuple[ast.expr, list[ast.comprehension]]:
        element, *clauses = expr.args
        generators = []
        for clause in clauses:
            source, *filters = clause.args
            items = self.metered(source, limits.STEP_COST)
            generators.append(
                ast.comprehension(nodes.store(local_name(clause.value)), items, [*map(self, filters)], 0)
            )
        return self(element), generators

    def _identified(self, expr: Expr) -> ast.expr:
        return self._recognised(self(expr), expr.type)

    def _recognised(self, code: ast.expr, of: Type) -> ast.expr:
        return call("recognised", code, load("viewer")) if self.for_bot and traits.holds_cards(of) else code

    def _test(self, expr: Expr) -> ast.expr:
        left, right = expr.args
        if expr.op is Op.IN:
            return compare(self._identified(left), ast.In(), self._weighed(right))
        if expr.op is Op.IN_PILE:
            return compare(item("where", self._identified(left)), ast.Eq(), self(right))
        against_none = any(side.op is Op.CONST and side.value is None for side in expr.args)
        operand = self if against_none else self._identified
        return compare(operand(left), _COMPARISONS[expr.value](), operand(right))

    def _column(self, expr: Expr, holder: ast.expr) -> ast.expr:
        parts, of = self.unit.game.parts, expr.args[0].type
        key, cells = (of, expr.value), None
        if not self.unit.has_shared(key):
            rows = parts.rows_of(of)
            cells = [
                rows[row][expr.value] if row in rows else None for row in range(max(rows, default=-1) + 1)
            ]
        if self.for_bot and of == CARD:
            holder = call("seen", holder, const(SIDES[parts.card_columns[expr.value].side]), load("viewer"))
        return item(self.unit.shared(cells, key), holder)

    def returning(self, expr: Expr) -> list[ast.stmt]:
        """The body of a function with this value. A define is written out, to save a call."""
        if expr.op is not Op.CALL:
            return [ast.Return(self(expr))]
        parameters = self.unit.game.defines[expr.value].parameters
        args = [self(argument) for argument in expr.args]
        # A card that has just been taken from the top of a pile need not be looked for.
        tops = {
            parameter: pile
            for parameter, code in zip(parameters, args, strict=True)
            if (pile := shortcuts.pile_under(code))
        }
        return [*map(nodes.assign, map(local_name, parameters), args), *self._body(expr, tops)]

    def _define(self, use: Expr) -> str:
        unit, name = self.unit, f"{'b' if self.for_bot else 'd' if self.reveals else 'w'}{use.value}"
        if name not in unit.compiled:
            unit.compiled.add(name)
            parameters = [
                *map(local_name, unit.game.defines[use.value].parameters),
                *["viewer"] * self.for_bot,
            ]
            unit.functions.append(nodes.function(name, parameters, self._body(use, {})))
        return name

    def _body(self, use: Expr, tops: Mapping[int, ast.expr]) -> list[ast.stmt]:
        return [nodes.spend(limits.STEP_COST), *self._result(use, tops)]

    def _result(self, use: Expr, tops: Mapping[int, ast.expr]) -> list[ast.stmt]:
        game = self.unit.game
        define = game.defines[use.value]
        value = self(define.body)
        if not traits.is_worth_remembering(use, game):
            return [ast.Return(value)]
        table = self.unit.shared({}, ("remembered", use.value))
        keys = [load(local_name(parameter)) for parameter in define.parameters]
        if not self.for_bot:
            return shortcuts.remembered(table, keys, value)
        # A bot may take the remembered answer if it sees all that the define could read.
        if (read := traits.sides_read(define, game)) is None:
            return [ast.Return(value)]
        tests = [
            nodes.is_some(key) for key, argument in zip(keys, use.args, strict=True) if argument.optional
        ]
        tests += [
            shortcuts.shows(load(local_name(card)), sides, tops.get(card))
            for card, sides in read.items()
            if sides
        ]
        quick = shortcuts.remembered(table, keys, ExpressionCompiler(self.unit, "report")(define.body))
        return [*nodes.when(nodes.both(*tests) if tests else None, quick), ast.Return(value)]

    def _builtin(self, expr: Expr) -> ast.expr:
        name, first = expr.value, expr.args[0]
        if name == "in_order":
            return self._weighed(first)
        if name == "distinct":
            return call(name, self._recognised(self._weighed(first), first.type))
        if name == "leaders":
            return self._recognised(call(name, self(first), const(depth_of(expr.type))), expr.type)
        if name in ("any", "all") and first.op is Op.EACH and first.value != JOINED:
            # Stops at the first item that settles it, as a reader expects.
            return call(name, ast.GeneratorExp(*self._each(first)))
        if name in _ITEM_BY_ITEM:
            return call(name, self.metered(first, 1))
        if name in ("top", "bottom", "cards_in"):
            reader = name if self.reveals else f"lying_{name}"
            is_quick = name == "top" and traits.is_simple(first) and not self.unit.mode.trace
            return shortcuts.top(self(first), reader) if is_quick else call(reader, self(first))
        args = [self(argument) for argument in expr.args]
        if name in _INDEXED:
            return item(_INDEXED[name], args[0])
        match name:
            case ".number":
                return args[0]
            case ".seat":
                return ast.BinOp(args[0], ast.Add(), const(1))
            case ".finished":
                return compare(args[0], ast.In(), load("finished"))
            case ".owner":
                return item("owners", args[0])
            case ".place":
                return call("place_of", args[0])
            case "pile_size":
                return call("length", shortcuts.cards_of(args[0]))
            case "next" | "previous":
                return call("neighbour", args[0], const(1 if name == "next" else -1))
            case "random":
                return call("random", self.unit.shared(expr.type), args[0])
        return call(name, *args)
