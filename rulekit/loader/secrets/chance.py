"""Follows each roll and `random` to where its result goes, to find those that are secrets."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial

from attrs import frozen

from rulekit.model import logic
from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import FIRST_FREE_LOCAL, Builtin, Effect, Expr, Stmt, any_has, argument_of
from rulekit.model.types import CARD, NUMBER, PAWN, PILE, PLAYER

# A local, an event's slot, a source of chance, or whether a block runs.
Node = Hashable
Edges = dict[Node, list[Node]]


@frozen
class SecretChance:
    """`confidants` has each secret `roll` and `random`, with the one player who is told of it, if any.

    `events` are the announcements that carry such a result on, and `rules` have a part that it steers.
    """

    confidants: Mapping[Node, Expr | None]
    events: frozenset[Stmt] = frozenset()
    rules: frozenset[str] = frozenset()


@lru_cache(maxsize=8)
def secret_chance(game: Game) -> SecretChance:
    """Chance is secret if its value goes into a secret, unless its rule at once puts it into the open too.

    It is also secret if it steers secrets and nothing else.
    """
    if not (any(variable.secret for variable in game.parts.variables) or game.parts.cards):
        return SecretChance({})
    flow = _Flow(game)
    kept = _reached(flow.secret_values, flow.values)
    steering = _reached(flow.secret_values + flow.secret_blocks, flow.values, flow.steers)
    carrying = {found for found in flow.announced if steering.intersection(flow.entries(found))}
    in_the_open = flow.open + [
        found for found in flow.announced if not (found in carrying or flow.is_hook(found))
    ]
    opened = _reached(in_the_open, flow.values, flow.steers)
    secret = {
        source: place
        for source, place in flow.sources.items()
        if (source in kept and not flow.is_shown(*place, carrying))
        or (source in steering and source not in opened)
    }
    swayed = _reached(secret, _reversed(flow.values), _reversed(flow.steers))
    return SecretChance(
        {source: flow.confidant(*place) for source, place in secret.items()},
        frozenset(carrying & swayed),
        frozenset(rule.name for rule in game.rules if not swayed.isdisjoint(rule.statements())),
    )


def secret_target(game: Game, statement: Stmt) -> logic.StateOf | None:
    """The secret state that it changes, if any. That of a card is one, as the card may be hidden."""
    cell = statement.target if isinstance(statement, logic.SetTo | logic.AddTo) else None
    if not isinstance(cell, logic.StateOf):
        return None
    return cell if game.parts.variables[cell.variable].secret or cell.holder.type == CARD else None


def _reached(starts: Iterable[Node], *graphs: Edges) -> set[Node]:
    found = set(pending := list(starts))
    while pending:
        node = pending.pop()
        onward = {other for graph in graphs for other in graph.get(node, ())} - found
        found |= onward
        pending += onward
    return found


def _reversed(graph: Edges) -> Edges:
    turned: Edges = defaultdict(list)
    for node, others in graph.items():
        for other in others:
            turned[other].append(node)
    return turned


class _Flow:
    """`values` has what each node is worked out from, and `steers` what else it hangs on.

    A statement is a node too. It hangs on its operands, and on whether its block runs.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self.values: Edges = defaultdict(list)
        self.steers: Edges = defaultdict(list)
        # For each roll and `random`: the block that it stands in, and where. A guard's has no block.
        self.sources: dict[Node, tuple[Sequence[Stmt], int]] = {}
        self.secret_values: list[Node] = []
        self.secret_blocks: list[Node] = []
        self.open: list[Node] = []
        self.announced: list[logic.Announce] = []
        self._reassigned = {
            found.target.number
            for found in game.statements()
            if isinstance(found, logic.SetTo | logic.AddTo) and isinstance(found.target, logic.LocalName)
        }
        # For each event, those whose rules raise it. A choice counts as the event None.
        raisers: Edges = defaultdict(list)
        for _, reaction in game.reactions():
            for event in _set_off(reaction.body):
                raisers[event].append(reaction.event)
            guard = self._inputs(reaction, (), 0, reaction.guard) if reaction.guard else []
            self.steers[reaction] += ("event", reaction.event), *guard
            if reaction.timing == "instead":
                # Its guard also decides whether the event's other rules run.
                self.steers["event", reaction.event] += guard
            self._block(reaction, reaction.body, reaction)
            self.secret_values += self._picking_tests(reaction.body)
        self._asking = _reached([None], raisers)

    def _picking_tests(self, block: Sequence[Stmt]) -> Iterator[Stmt]:
        """The tests that decide which card is hidden, in a loop or among lines that look alike."""
        alike = defaultdict[Hashable, list[tuple[Stmt, Stmt]]](list)
        for found in logic.statements_in(block):
            if isinstance(found, logic.ForEach) and found.operands[0].type.innermost == CARD:
                yield from (test for test, _ in self._tested_hidings(found.body))
        for test, put in self._tested_hidings(block):
            piles = frozenset(p.first for p in put.operands[0].walk() if isinstance(p, logic.Held))
            alike[piles, put.operands[1].span.text].append((test, put))
        for puts in alike.values():
            if len({put.operands[0].span.text for _, put in puts}) > 1:
                yield from (test for test, _ in puts)

    def _tested_hidings(self, block: Sequence[Stmt]) -> Iterator[tuple[Stmt, Stmt]]:
        for test in (found for found in logic.statements_in(block) if isinstance(found, logic.IfElse)):
            yield from ((test, put) for put in logic.statements_in([test]) if self._hides(put))

    def is_hook(self, found: Stmt) -> bool:
        return isinstance(found, logic.Announce) and self._game.events[found.event].is_hook

    def entries(self, announce: logic.Announce) -> list[Node]:
        return [("event", announce.event), *((announce.event, slot) for slot in range(len(announce.slots)))]

    def _inputs(self, reaction: Reaction, block: Sequence[Stmt], at: int, *exprs: Expr) -> list[Node]:
        found: list[Node] = []
        for part in (part for expr in exprs for part in expr.walk()):
            if isinstance(part, logic.LocalName):
                found.append(
                    part.number if part.number >= FIRST_FREE_LOCAL else (reaction.event, part.number)
                )
            elif argument_of(Builtin.RANDOM, part):
                self.sources[part] = block, at
                found.append(part)
        return found

    def _block(self, reaction: Reaction, block: Sequence[Stmt], runs: Node) -> None:
        for at, statement in enumerate(block):
            self._statement(statement, runs, partial(self._inputs, reaction, block, at))
            if isinstance(statement, logic.Roll):
                self.sources[statement] = block, at
            for inner in statement.blocks.values():
                self._block(reaction, inner, statement)

    def _statement(self, statement: Stmt, runs: Node, inputs: Callable[..., list[Node]]) -> None:
        self.steers[statement].append(runs)
        self.values[statement] += inputs(*statement.operands)
        match statement:
            case (
                logic.SetTo(target=logic.LocalName() as name) | logic.AddTo(target=logic.LocalName() as name)
            ):
                self.values[name.number].append(statement)
            case logic.SetTo() | logic.AddTo() if secret_target(self._game, statement):
                self.secret_values.append(statement)
            case logic.Let() | logic.Roll() | logic.ForEach():
                self.values[statement.local].append(statement)
            case logic.Choose(secret=True):
                self.secret_blocks.append(statement)
                self.open += runs, *inputs(statement.player)
            case logic.Announce():
                self.announced.append(statement)
                self.steers["event", statement.event].append(runs)
                for slot, value in enumerate(statement.slots):
                    self.values[statement.event, slot] += inputs(value)
            case logic.Put() | logic.PutAll() if self._hides(statement):
                self.secret_values += inputs(statement.operands[0])
                self.open += runs, *inputs(statement.target)
            case logic.IfElse() | logic.WhileLoop() | logic.Repeat() | logic.Nothing():
                pass
            case _:
                self.open.append(statement)

    def _hides(self, statement: Stmt) -> bool:
        """Whether it may move cards that not all have seen to where not all see them."""

        items: set[int] = set()

        def sights(expr: Expr) -> set[str]:
            """Of the piles that it is made of. One that it only tests or counts is none of them."""
            if isinstance(expr, logic.Held) and expr.type == PILE:
                return {self._game.parts.piles[expr.first].sight}
            if isinstance(expr, logic.Literal) and expr.value:
                # The cards of a set may lie anywhere.
                return {"down"}
            if isinstance(expr, logic.Comprehension | logic.Leaders):
                items.update(clause.name.number for clause in expr.clauses)
            is_item = isinstance(expr, logic.LocalName) and expr.number in items
            if isinstance(expr, logic.LocalName | logic.StateOf | logic.UseDefine) and not is_item:
                return {"down"}
            parts = (part for part in expr.operands if part.type.innermost in (CARD, PILE))
            return {sight for part in parts for sight in sights(part)}

        if not isinstance(statement, logic.Put | logic.PutAll):
            return False
        showing = {"up", "front"} if isinstance(statement, logic.Put) and not statement.under else {"up"}
        return sights(statement.operands[0]) != {"up"} and not sights(statement.target) <= showing

    def is_shown(self, block: Sequence[Stmt], at: int, carrying: set[logic.Announce]) -> bool:
        """Whether the lines that follow use the result openly as it is, before anybody is asked."""
        first = block[at] if block else None
        if not isinstance(first, logic.Let | logic.Roll):
            return False
        names = {first.local}
        for found in block[at + 1 :]:
            if isinstance(found, logic.Let) and names.intersection(self._plain_names(found.value)):
                names.add(found.local)
            elif not (found.blocks or found in carrying or self._is_quiet(found)) and any(
                names.intersection(self._plain_names(operand)) for operand in found.operands
            ):
                return True
            if not self._asking.isdisjoint(_set_off([found])):
                break
        return False

    def _plain_names(self, expr: Expr) -> Iterator[int]:
        """The locals that anybody can work out from the value."""
        match expr:
            case logic.LocalName() if expr.number not in self._reassigned:
                yield expr.number
            case logic.Arithmetic(sign="+" | "-" | "*"):
                for one, other in (expr.left, expr.right), (expr.right, expr.left):
                    is_factor = isinstance(other, logic.Literal) and other.value != 0
                    if is_factor if expr.sign == "*" else all(map(self._is_open, other.walk())):
                        yield from self._plain_names(one)
            case logic.ColumnOf() if expr.type == NUMBER:
                rows = self._game.parts.rows_of(expr.row.type).values()
                if len({row[expr.column] for row in rows}) == len(rows):
                    yield from self._plain_names(expr.row)
            case _ if isinstance(expr, logic.Present | logic.Negate) or argument_of(
                Builtin.SPACE_NUMBERED, expr
            ):
                yield from self._plain_names(expr.operands[0])

    def _is_open(self, part: Expr) -> bool:
        if isinstance(part, logic.StateOf) and self._game.parts.variables[part.variable].secret:
            return False
        if isinstance(part, logic.LocalName):
            return part.type in (PLAYER, PAWN)
        return not (
            isinstance(part, logic.UseDefine)
            or argument_of(Builtin.RANDOM, part)
            or part.type.innermost == CARD
        )

    def _is_quiet(self, found: Stmt) -> bool:
        is_local = isinstance(found, logic.SetTo | logic.AddTo) and isinstance(found.target, logic.LocalName)
        is_cards = isinstance(found, logic.Sees) or self._hides(found)
        return is_local or is_cards or self.is_hook(found) or bool(secret_target(self._game, found))

    def confidant(self, block: Sequence[Stmt], at: int) -> Expr | None:
        """The owner of the secret state that it goes to, if that is one player who is known by then."""
        first = block[at] if block else None
        if first and (target := secret_target(self._game, first)):
            return target.holder if target.holder.type == PLAYER else None
        if not isinstance(first, logic.Let | logic.Roll):
            return None
        later = list(logic.statements_in(block[at + 1 :]))
        targets = (secret_target(self._game, found) for found in later)
        holders = [target.holder for target in targets if target]
        owner = holders[0] if holders else None
        is_settled = (
            isinstance(owner, logic.LocalName)
            and owner.type == PLAYER
            and owner.number < first.local
            and owner.number not in self._reassigned
            and all(logic.is_local(holder, owner.number) for holder in holders)
        )
        # The result may also leave by an event, by an outer name, or with a card.
        leaves = any(
            isinstance(found, logic.Announce)
            or (self._is_quiet(found) and not secret_target(self._game, found))
            for found in later
        )
        return owner if is_settled and not leaves else None


def _set_off(block: Sequence[Stmt]) -> Iterator[int | None]:
    """The events that it may raise, and None for each choice."""
    for found in logic.statements_in(block):
        yield from [None] if any_has(Effect.ASKS_PLAYER, [found]) else events_raised_by(found)
