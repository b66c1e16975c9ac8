"""Lowers expressions. What may fail or cost work is written as commands, and the value is a term."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import partial, reduce
from typing import Any, assert_never

from attrs import evolve

from rulekit.base import limits
from rulekit.base.spans import Span
from rulekit.core import nodes as core
from rulekit.core.lowering.card_places import is_by_place
from rulekit.core.lowering.conditions import watched
from rulekit.core.lowering.past import in_the_past
from rulekit.core.lowering.reachable import write_search
from rulekit.core.lowering.unit import Unit, Writer, local
from rulekit.core.nodes import (
    NO,
    NONE,
    ONE,
    YES,
    ZERO,
    AskKind,
    Binary,
    Const,
    EditOp,
    Function,
    Len,
    ListOp,
    Load,
    Local,
    OnList,
    Select,
    Term,
    Value,
    negation,
    scalar,
)
from rulekit.core.program import PRELUDE_QUESTIONS, Question, Site
from rulekit.core.state import tokens_array, variable_array
from rulekit.core.translate import with_array
from rulekit.loader.secrets.chance import secret_chance
from rulekit.loader.secrets.offers import dependence
from rulekit.loader.secrets.values import counts_box
from rulekit.model import logic
from rulekit.model.logic import Builtin, Clause, Effect, Expr, Fact, any_has
from rulekit.model.types import BOX, CARD, SPACE, YESNO, Type, empty_value

SITE, VIEWER = Local("site"), Local("viewer")
EMPTY = OnList(ListOp.MAKE, ())
_MOST_IN_LINES = 4_000


class Reader(Enum):
    """Who reads the game. Only a rule reveals cards, and a bot sees only what the seat VIEWER may."""

    RULE = "rule"
    LAW = "law"
    BOT = "bot"


class ExpressionWriter(Writer):
    def __init__(self, unit: Unit, reader: Reader, site: Term = ZERO) -> None:
        super().__init__(unit, site)
        self.reader = reader
        # The arrays that `old(...)` reads, and the local that must hold each as it was.
        self.past: dict[str, Local] = {}
        # The locals that hold a card which a bot has got at by its place.
        self.placed: set[int] = set()

    def terms(self, exprs: Iterable[Expr]) -> list[Term]:
        return self.in_order(partial(self.term, expr) for expr in exprs)

    def in_order(self, steps: Iterable[Callable[[], Term]]) -> list[Term]:
        """Earlier values are held if a later one takes commands, which might change what they read."""
        terms: list[Term] = []
        held = 0
        for step in steps:
            with self.apart() as commands:
                term = step()
            if commands:
                terms[held:], held = map(self.held, terms[held:]), len(terms)
            self.add(*commands)
            terms.append(term)
        return terms

    def term(self, expr: Expr) -> Term:
        number = None if self.reader is Reader.BOT else self.unit.condition(expr, self.reader is Reader.RULE)
        return self._term(expr) if number is None else watched(self, number, partial(self._term, expr))

    def _term(self, expr: Expr) -> Term:
        match expr:
            case logic.Literal():
                return scalar("players") if expr.type == BOX else Const(as_value(expr.value))
            case logic.LocalName():
                return local(expr.number)
            case logic.Status():
                return self._status(expr.fact)
            case logic.ListOf():
                return OnList(ListOp.MAKE, tuple(self.terms(expr.items)))
            case logic.Range():
                return self.call("numbers", *self.terms(expr.operands), self.site)
            case logic.Join():
                return reduce(lambda a, b: self.call("join", a, b, self.site), self.terms(expr.lists))
            case logic.Comprehension():
                return self._outlined(lambda: self._collect(expr))
            case logic.Leaders():
                return self.identified(self._outlined(lambda: self._leaders(expr)), expr.type)
            case logic.Not():
                return negation(self.term(expr.operand))
            case logic.And() | logic.Or():
                return self._logic("and" if isinstance(expr, logic.And) else "or", expr.parts)
            case logic.Conditional():
                return self._conditional(expr)
            case logic.Compare():
                return self._compare(expr)
            case logic.InList():
                return self._in_list(expr)
            case logic.InRange():
                item, low, high = self.terms(expr.operands)
                return between(low, self.held(item), high)
            case logic.InPile() if self._may_be_named:
                return self.call(
                    with_array("lies_in", "front_shown"), *self.terms(expr.operands), VIEWER, self.site
                )
            case logic.InPile():
                card, pile = self.in_order([partial(self._known, expr.card), partial(self.term, expr.pile)])
                return Binary("==", Load("where", card), pile)
            case logic.Arithmetic():
                return self.arithmetic(expr.sign, *self.terms(expr.operands))
            case logic.Negate():
                return core.Unary("-", self.term(expr.operand))
            case logic.ColumnOf():
                return self._column(expr)
            case logic.FaceOf():
                return self._face(expr)
            case logic.ForSeat():
                return core.At(Const(as_value(expr.values)), self.term(expr.holder))
            case logic.StateOf():
                return self._state(expr)
            case logic.TokensOf():
                return self._tokens(expr)
            case logic.Held():
                return Binary("+", Binary("*", self.term(expr.holder), Const(expr.each)), Const(expr.first))
            case logic.UseDefine():
                arguments = self.terms(expr.arguments)
                return self.call(self._define(expr.define), *arguments, *self._context())
            case logic.Apply():
                return self._apply(expr)
            case logic.Old():
                with self.apart() as commands:
                    result = self.variable(self.term(expr.operand))
                self.add(*in_the_past(self.unit, tuple(commands), self.past))
                return result
            case logic.Present():
                return self.require(self.held(self.term(expr.operand)), expr.span)
            case _:
                assert_never(expr)

    def require(self, value: Term, span: Span) -> Term:
        with self.when(Binary("==", value, NONE)):
            self.add(core.Fault(self.site, "none", (self.unit.site(Site("", "", span)),)))
        return value

    def arithmetic(self, sign: str, left: Term, right: Term) -> Term:
        if sign == "*":
            return self.call("times", left, right, self.site)
        if sign in ("+", "-"):
            return self.call("bounded", Binary(sign, left, right), self.site)
        return Binary("//" if sign == "/" else "%", left, self.call("divisor", right, self.site))

    def _status(self, fact: Fact) -> Term:
        match fact:
            case Fact.NEXT_PLAYER:
                return self.call("upcoming")
            case Fact.PLAYERS:
                return scalar("seats")
            case Fact.WINNERS:
                return OnList(ListOp.JOIN, (scalar("winners"), EMPTY))
            case Fact.CURRENT_PLAYER:
                return scalar("current")
            case Fact.TURN_NUMBER:
                return scalar("turn")
            case Fact.ROUND_NUMBER:
                return scalar("round")
            case Fact.GAME_OVER:
                return scalar("over")
            case _:
                assert_never(fact)

    def _logic(self, sign: str, parts: Sequence[Expr]) -> Term:
        """A part that takes commands runs only while the answer is still open."""
        runs: list[tuple[list[core.Command], list[Term]]] = []
        for part in parts:
            with self.apart() as commands:
                term = self.term(part)
            if commands or not runs:
                runs.append((commands, []))
            runs[-1][1].append(term)
        self.add(*runs[0][0])
        first = core.Logic(sign, tuple(runs[0][1]))
        if len(runs) == 1:
            return first
        result = self.variable(first)
        for commands, terms in runs[1:]:
            with self.when(result if sign == "and" else negation(result)):
                self.add(*commands, core.Assign(result.name, core.Logic(sign, tuple(terms))))
        return result

    def _conditional(self, expr: logic.Conditional) -> Term:
        test = self.term(expr.condition)
        with self.apart() as then:
            if_so = self.term(expr.then)
        with self.apart() as otherwise:
            if_not = self.term(expr.otherwise)
        if not (then or otherwise):
            return Select(test, if_so, if_not)
        name = self.fresh().name
        self.add(core.If(test, (*then, core.Assign(name, if_so)), (*otherwise, core.Assign(name, if_not))))
        return Local(name)

    def _compare(self, expr: logic.Compare) -> Term:
        depth = depth_of(expr.left.type)
        against_none = any(isinstance(side, logic.Literal) and side.value is None for side in expr.operands)
        left, right = self.in_order(
            partial(self.term if against_none else self._known, side) for side in expr.operands
        )
        if not depth:
            return Binary(expr.sign, left, right)
        equal: Term = OnList(ListOp.EQUAL, (left, right), depth - 1)
        if expr.left.optional or expr.right.optional:
            missing = tuple(Binary("==", side, NONE) for side in (left, right))
            equal = Select(core.Logic("or", missing), core.Logic("and", missing), equal)
        return equal if expr.sign == "==" else negation(equal)

    def _in_list(self, expr: logic.InList) -> Term:
        items = expr.items
        if isinstance(items, logic.Literal) and isinstance(items.value, range) and items.value:
            item = self.held(self._known(expr.item))
            inside = between(Const(items.value[0]), item, Const(items.value[-1]))
            return core.Logic("and", (Binary("!=", item, NONE), inside)) if expr.item.optional else inside
        # A list that is written out is no longer than the file, and so costs nothing to look through.
        is_written = isinstance(items, logic.Literal | logic.ListOf) and depth_of(items.type) == 1
        look_through = self.term if is_written else self._weighed
        # A bot's look at the item may take as long as the comparison.
        look_at = self._known if self.reader is Reader.BOT else self.term
        if self._may_be_named and expr.item.type == CARD and not isinstance(items, logic.Literal):
            card, cards = self.in_order([partial(self.term, expr.item), partial(look_through, items)])
            return self.call(with_array("is_among", "front_shown"), card, cards, VIEWER, self.site)
        item, listed = self.in_order([partial(look_at, expr.item), partial(look_through, items)])
        contains = OnList(ListOp.CONTAINS, (listed, item), depth_of(items.type) - 1)
        may_be_no_list = expr.item.optional and expr.item.type.item
        return core.Logic("and", (Binary("!=", item, NONE), contains)) if may_be_no_list else contains

    def _weighed(self, expr: Expr) -> Term:
        """A value that is about to be gone through. If it is a list, that costs work."""
        value, depth = self.term(expr), depth_of(expr.type)
        if depth:
            value = self.held(value)
            with self.when(Binary("!=", value, NONE) if expr.optional else YES):
                self.spend(1, Len(value))
                if depth > 1:
                    self.run("weigh", value, Const(depth - 1), self.site)
        return value

    def _known(self, expr: Expr) -> Term:
        """A value that is about to be compared."""
        return self.identified(self._weighed(expr), expr.type)

    @property
    def _may_be_named(self) -> bool:
        """Whether a card may be one whose face is known, and not its place."""
        return self.reader is Reader.BOT and "NAMES" in self.unit.flags

    def identified(self, value: Term, of: Type) -> Term:
        if self._may_be_named and of == CARD:
            return self.call(with_array("identify", "front_shown"), value, VIEWER, self.site)
        if self.reader is Reader.BOT and of.innermost == CARD:
            value = self.held(value)
            self.run(with_array("recognise", "front_shown"), value, Const(depth_of(of)), VIEWER, self.site)
        return value

    def _column(self, expr: logic.ColumnOf) -> Term:
        parts, of, row = self.unit.game.parts, expr.row.type, self.term(expr.row)

        def cells() -> list[Value]:
            rows = parts.rows_of(of)
            return [
                as_value(rows[n][expr.column]) if n in rows else None
                for n in range(max(rows, default=-1) + 1)
            ]

        row = self._looked_at(row, parts.card_columns[expr.column].side) if of == CARD else row
        return Load(self.unit.constant_array(f"{of.name}:{expr.column}", cells), row)

    def _looked_at(self, card: Term, side: str) -> Term:
        if self.reader is not Reader.BOT:
            return card
        look = self.held(card), VIEWER, Const(side == "back"), self.site
        if self.unit.flags & {"REMEMBERS", "NAMES", "KNOWN_PILES"}:
            return self.call(with_array("look_or_recall", f"{side}_shown"), *look)
        self.run(with_array("look", f"{side}_shown"), *look)
        return look[0]

    def _face(self, expr: logic.FaceOf) -> Term:
        parts, name = self.unit.game.parts, expr.column
        column, empty = parts.card_columns.get(name), None if expr.optional else empty_value(expr.type)
        card = self.held(self._looked_at(self.term(expr.card), column.side if column else "front"))
        faces = self.unit.constant_array(
            f"face:{name}", lambda: [as_value(face.cells.get(name, empty)) for face in parts.faces]
        )
        cards = self.unit.constant_array(
            f"plain card:{name}", lambda: [as_value(c.cells.get(name, empty)) for c in parts.cards]
        )
        return Select(
            Binary("==", Load("faces", card), NONE), Load(cards, card), Load(faces, Load("faces", card))
        )

    def is_secret(self, expr: logic.StateOf) -> bool:
        """Whether a bot that reads it may meet a fault."""
        game = self.unit.game
        return game.parts.variables[expr.variable].secret or expr.variable in dependence(game).counters

    def _state(self, expr: logic.StateOf) -> Load:
        variable = self.unit.game.parts.variables[expr.variable]
        holder, *keys = self.terms(expr.operands)
        if variable.secret and self.reader is Reader.BOT:
            with self.when(Binary("!=", holder := self.held(holder), VIEWER)):
                self.add(core.Fault(self.site, "secret", (Const(expr.variable),)))
        if self.reader is Reader.BOT and expr.variable in dependence(self.unit.game).counters:
            self.add(core.Fault(self.site, "counter", (Const(expr.variable),)))
        if variable.holder == CARD and self.reader is Reader.BOT:
            holder = self.call(with_array("look_at_state", "front_shown"), holder, VIEWER, self.site)
        if not keys:
            return Load(variable_array(variable), holder)
        key, (first, last) = self.held(keys[0]), (Const(variable.keys[end]) for end in (0, -1))
        place: Term = Binary("-", key, first)
        is_missing = negation(between(first, key, last))
        if not isinstance(variable.keys, range):
            places = {space: place for place, space in enumerate(variable.keys)}
            spaces = range(max(self.unit.game.parts.spaces) + 1)
            place = Load(
                self.unit.constant_array(f"keys {expr.variable}", lambda: [*map(places.get, spaces)]), key
            )
            is_missing = Binary("==", place, NONE)
        if variable.each == SPACE:
            with self.when(is_missing):
                self.add(core.Fault(self.site, "key", (Const(expr.variable), key)))
        run = Binary("*", holder, Const(len(variable.keys)))
        return Load(variable_array(variable), Binary("+", run, place))

    def _tokens(self, expr: logic.TokensOf) -> Term:
        holder = self.term(expr.holder)
        if expr.holder.type == CARD and self.reader is Reader.BOT:
            is_placed = Const(is_by_place(expr.holder, self.placed))
            holder = self.call(
                with_array("look_at_tokens", "front_shown"), holder, VIEWER, is_placed, self.site
            )
        return Load(self.tokens_of(expr.holder.type, expr.tokens), holder)

    def tokens_of(self, holder: Type, tokens: str) -> str:
        """The array that counts them for that sort of holder."""
        parts = self.unit.game.parts
        heap = parts.heap(holder, tokens)
        return tokens_array(tokens) if heap is None else variable_array(parts.variables[heap])

    def _context(self) -> list[Term]:
        return [VIEWER] if self.reader is Reader.BOT else [self.site]

    def _blamed(self, body: Span) -> Site:
        """Of a bot's line and that of a define that it uses, the one in the later file."""
        assert isinstance(self.site, Const) and isinstance(self.site.value, int)
        user = self.unit.sites[self.site.value]
        assert user
        order = {file.name: place for place, file in enumerate(self.unit.game.files)}
        is_later = order.get(body.file.name, 0) >= order.get(user.span.file.name, 0)
        return evolve(user, span=body) if is_later else user

    def _define(self, index: int) -> str:
        """A bot has a copy of its own, so that a fault can name the bot and yet the define's line."""
        define = self.unit.game.defines[index]
        user = self._blamed(define.body.span) if self.reader is Reader.BOT else None
        name = f"define {index} {define.name} for " + (
            f"{user} at {user.span}" if user else f"a {self.reader.value}"
        )

        def write() -> Function:
            inner = ExpressionWriter(self.unit, self.reader, self.unit.site(user) if user else SITE)
            inner.spend(limits.STEP_COST)
            inner.add(core.Return(inner.term(define.body)))
            return inner.finish(name, *map(local, define.parameters), VIEWER if user else SITE)

        self.unit.writers[name] = write
        return name

    def _outlined(self, write: Callable[[], None]) -> Term:
        """Loops get a function of their own, which they can leave from any depth."""
        with self.apart() as commands:
            write()
        inner = list(core.commands_in(commands))
        own = {name for command in inner for name in core.assigned_by(command)}
        read = (term for term in core.terms_in(inner) if isinstance(term, Local) and term.name not in own)
        free, name = tuple(dict.fromkeys(read)), f"loop {len(self.unit.functions)}"
        self.unit.functions[name] = Function(name, tuple(found.name for found in free), tuple(commands))
        return self.call(name, *free)

    def for_all(self, clauses: Sequence[Clause], then: Callable[[], object]) -> None:
        if not clauses:
            then()
            return
        items, condition = self.held(self.term(clauses[0].source)), clauses[0].condition
        if is_by_place(clauses[0].source, self.placed):
            self.placed.add(clauses[0].name.number)
        self.spend(limits.STEP_COST, Len(items))
        with (
            self.each(local(clauses[0].name.number), items),
            self.when(self.term(condition) if condition else YES),
        ):
            self.for_all(clauses[1:], then)

    def _collect(self, expr: logic.Comprehension) -> None:
        # Each item costs work, which keeps the list below the limit on lists.
        found = self.variable(EMPTY)
        self.for_all(
            expr.clauses, lambda: self.add(core.Mutate(EditOp.APPEND, found, (self.term(expr.element),)))
        )
        self.add(core.Return(found))

    def _search(self, expr: logic.Comprehension, wanted: bool) -> None:
        """Stops at the first item that settles it, as a reader expects."""

        def test() -> None:
            found = self.term(expr.element)
            self.add(core.If(found if wanted else negation(found), (core.Return(Const(wanted)),)))

        self.for_all(expr.clauses, test)
        self.add(core.Return(Const(not wanted)))

    def _total(self, expr: logic.Comprehension) -> None:
        total = self.variable(ZERO)

        def add() -> None:
            # Each item costs work, which keeps a count below the limit on numbers.
            plus = Binary if expr.element.type == YESNO else self.arithmetic
            self.add(core.Assign(total.name, plus("+", total, self.term(expr.element))))

        self.for_all(expr.clauses, add)
        self.add(core.Return(total))

    def _leaders(self, expr: logic.Leaders) -> None:
        best, found, subject = self.variable(ZERO), self.variable(EMPTY), expr.clauses[0].name

        def rank() -> None:
            score = self.held(self.term(expr.score))
            with self.when(core.Logic("or", (Binary("==", Len(found), ZERO), Binary(">", score, best)))):
                self.add(core.Assign(best.name, score), core.Assign(found.name, EMPTY))
            with self.when(Binary("==", score, best)):
                self.add(core.Mutate(EditOp.APPEND, found, (local(subject.number),)))

        self.for_all(expr.clauses, rank)
        if depth := depth_of(subject.type):
            self.run("weigh", found, Const(depth), self.site)
        self.add(core.Return(OnList(ListOp.DISTINCT, (found,), depth)))

    def _apply(self, expr: logic.Apply) -> Term:
        function, first, site = expr.function, expr.arguments[0], self.site
        if isinstance(first, logic.Comprehension) and function in (Builtin.ANY, Builtin.ALL):
            return self._outlined(lambda: self._search(first, function is Builtin.ANY))
        if isinstance(first, logic.Comprehension) and function is Builtin.SUM:
            return self._outlined(lambda: self._total(first))
        if function is Builtin.REACHABLE:
            return self._outlined(lambda: write_search(self, self.term, *expr.arguments))
        if function is Builtin.DISTINCT:
            return OnList(ListOp.DISTINCT, (self._known(first),), depth_of(first.type) - 1)
        value, *others = self.terms(expr.arguments)
        match function:
            case Builtin.ABS:
                return core.Unary("abs", value)
            case Builtin.ANY:
                return OnList(ListOp.CONTAINS, (self._gone_through(value), YES))
            case Builtin.ALL:
                return negation(OnList(ListOp.CONTAINS, (self._gone_through(value), NO)))
            case Builtin.SUM:
                return self.call("total", value, site)
            case Builtin.MIN | Builtin.MAX:
                return self.call("extreme", value, Const(function is Builtin.MAX), site)
            case Builtin.SORTED:
                return OnList(ListOp.SORTED, (self._gone_through(value),))
            case Builtin.REVERSED:
                return OnList(ListOp.REVERSED, (self._gone_through(value),))
            case Builtin.LENGTH:
                return Len(value)
            case Builtin.FIRST:
                return self.call("item_at", value, ONE)
            case Builtin.LAST:
                return self.call("item_at", value := self.held(value), Len(value))
            case Builtin.ITEM:
                return self.call("item_at", value, *others)
            case Builtin.RANDOM:
                with self.when(Binary("==", Len(value := self.held(value)), ZERO)):
                    self.add(core.Fault(site, "random"))
                return self.by_chance(expr, Question(AskKind.CHANCE, "random", expr.type), value)
            case Builtin.TOP:
                return self._cards_read("top", value)
            case Builtin.BOTTOM:
                return self._cards_read("bottom", value)
            case Builtin.CARDS_IN if self.reader is Reader.BOT:
                pile = self.held(value)
                return self._if_known(VIEWER, pile, lambda: self._cards_read("cards_in", pile, site))
            case Builtin.CARDS_IN:
                return self._cards_read("cards_in", value, site)
            case Builtin.PILE_SIZE:
                game = self.unit.game
                if self.reader is Reader.BOT and counts_box(game, expr) and dependence(game).boxes:
                    self.add(core.Fault(site, "box"))
                return Len(Load("piles", value))
            case Builtin.SPACE_OF:
                return Load("pawns", value)
            case Builtin.SPACES_OF:
                return self.call("spaces_of", value, site)
            case Builtin.SPACE_NUMBERED:
                return self.call("space_numbered", value, site)
            case Builtin.SPACE_NUMBER:
                return value
            case Builtin.DISTANCE:
                return self.call("distance", value, *others, site)
            case Builtin.ROUTE_DISTANCE:
                return self.call("route_distance", value, *others, site)
            case Builtin.AHEAD:
                return self.call("ahead", value, *others, site)
            case Builtin.LINE:
                return self._line(value, *others)
            case Builtin.NEIGHBOURS:
                return Load("neighbours", value)
            case Builtin.COLUMN_NUMBER:
                return Load("column_number", value)
            case Builtin.ROW_NUMBER:
                return Load("row_number", value)
            case Builtin.KNOWN:
                seat, pile = self.held(value), self.held(others[0])
                viewer = VIEWER if self.reader is Reader.BOT else NONE
                recalled = (
                    self.call("known", seat, pile, viewer, site) if "REMEMBERS" in self.unit.flags else EMPTY
                )
                return self._if_known(seat, pile, lambda: recalled)
            case Builtin.PAWN_OWNER:
                return Load("owner", value)
            case Builtin.PAWNS_OF:
                return Load("pawns_of", value)
            case Builtin.PLAYER_IN_SEAT:
                return self.call("player_in_seat", value, site)
            case Builtin.SEAT_NUMBER:
                return Binary("+", value, ONE)
            case Builtin.NEXT | Builtin.PREVIOUS:
                return self.call("neighbour", value, Const(1 if function is Builtin.NEXT else -1))
            case Builtin.PLACE_OF:
                return Load("place", value)
            case Builtin.FINISHED:
                return Binary(">", Load("place", value), ZERO)
            case Builtin.MISSING_TURN:
                return Load("missing_turn", value)
            case Builtin.SITTING_OUT:
                return Load("sitting_out", value) if "SITS_OUT" in self.unit.flags else NO
            case _:
                assert_never(function)

    def _if_known(self, seat: Term, pile: Term, otherwise: Callable[[], Term]) -> Term:
        """The cards of a pile that is known to that seat, in the order of their set."""
        if "KNOWN_PILES" not in self.unit.flags:
            return otherwise()
        name, viewer = self.fresh().name, VIEWER if self.reader is Reader.BOT else NONE
        with self.apart() as if_so:
            self.add(core.Call(name, "as_known", (self._cards_read("cards_in", pile, self.site), viewer)))
        with self.apart() as if_not:
            self.add(core.Assign(name, otherwise()))
        self.add(core.If(Binary("==", Load("knower", pile), seat), tuple(if_so), tuple(if_not)))
        return Local(name)

    def _line(self, start: Term, direction: Term, most: Term) -> Term:
        """Lines of a known length are looked up, if a small array holds them all."""
        beyond: Sequence[Any] = self.unit.array("beyond").initial(0)
        length, spaces = most.value if isinstance(most, Const) else None, len(beyond[0])
        if not (isinstance(length, int) and 0 < length * spaces <= _MOST_IN_LINES):
            return self.call("line", start, direction, most, self.site)

        def line(onward: Sequence[int | None], space: int | None) -> Value:
            found: list[int] = []
            while space is not None and len(found) < length:
                found.append(space)
                space = onward[space]
            return tuple(found)

        lines = self.unit.constant_array(
            f"lines {length}", lambda: [line(way, n) for n in range(spaces) for way in beyond]
        )
        index = Binary("+", Binary("*", start := self.held(start), Const(len(beyond))), direction)
        with self.when(Binary("==", Load("row_number", start), ZERO)):
            self.add(core.Fault(self.site, "rows", (start,)))
        return self._gone_through(Load(lines, index))

    def _cards_read(self, function: str, pile: Term, *site: Term) -> Term:
        """A function with a site gives a list of cards, and any other one card or none."""
        mode = self.unit.mode
        revealing = self.reader is Reader.RULE or (mode.explores and not mode.laws)
        read = self.call(function, pile, Const(revealing), *site)
        if mode.explores and not revealing:
            with self.each(card := self.fresh(), read if site else OnList(ListOp.MAKE, (read,))):
                is_open = Binary("!=", card, NONE), Binary(">", Load("unseen", card), ZERO)
                self.add(core.If(core.Logic("and", is_open), (core.Emit("peek", (self.site,)),)))
        return read

    def _gone_through(self, items: Term) -> Term:
        self.spend(1, Len(items := self.held(items)))
        return items

    def by_chance(self, source: Expr | logic.Roll, question: Question, options: Term) -> Term:
        confidants, mode = secret_chance(self.unit.game).confidants, self.unit.mode
        if source in dependence(self.unit.game).chance:
            # To be told of it would be to learn something of another secret.
            confidants = {source: None}
        if source in confidants and (mode.trace or not mode.seeded):
            options = self.held(options)
            self.add(core.Emit("confide", (self._foreseen(confidants[source]),)))
        number = self.unit.question(evolve(question, secret=source in confidants))
        value = self.variable(core.At(options, self.index_by_chance(number, options)))
        self.tell("chance", Const(number), value)
        return value

    def _foreseen(self, player: Expr | None) -> Term:
        """Works it out ahead of its turn, or gives none if that could change the game."""
        sways = Effect.ASKS_CHANCE | Effect.READS_CARDS
        if player is None or any_has(sways, self.unit.game.with_defines(player.walk())):
            return NONE
        owner, work = self.variable(NONE), self.variable(scalar("work"))
        with self.inside(lambda body: core.Try(body, "fault", ())):
            self.add(core.Assign(owner.name, self.term(player)))
        self.add(core.Store("work", ZERO, work))
        return owner

    def index_by_chance(self, question: int, options: Term) -> Local:
        if self.unit.mode.seeded:
            return self.ask(PRELUDE_QUESTIONS.index(Question(AskKind.BELOW)), Len(options))[0]
        return self.ask(question, options)[0]


def between(low: Term, value: Term, high: Term) -> Term:
    return core.Logic("and", (Binary("<=", low, value), Binary("<=", value, high)))


def depth_of(of: Type) -> int:
    return 1 + depth_of(of.item) if of.item else 0


def as_value(known: Any) -> Value:
    return tuple(map(as_value, known)) if isinstance(known, tuple | list | range) else known
