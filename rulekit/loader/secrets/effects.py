"""What a statement does to who knows what. One that is not listed here shows nothing, and may change all."""

from collections.abc import Hashable, Iterable, Iterator

from rulekit.loader.secrets.knowledge import (
    ALL,
    ANYWHERE,
    EVERYBODY,
    NOBODY,
    WHOLE,
    Lying,
    Read,
    Token,
    Tokens,
    Value,
    common,
    merged,
    seen,
)
from rulekit.loader.secrets.values import DICE, EACH, ORDER, WORLD, Evaluator, in_state, knowing_all
from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import Builtin, Effect, Fact, Stmt, any_has
from rulekit.model.types import CARD, GAME, PILE

# These change nothing by themselves.
_IDLE = (
    logic.AsUsual,
    logic.Let,
    logic.Roll,
    logic.Sees,
    logic.Announce,
    logic.Nothing,
    logic.IfElse,
    logic.Choose,
)
_LOOPS = (logic.ForEach, logic.WhileLoop, logic.Repeat, logic.RaceFor)
_REORDERING = (logic.ReverseOrder, logic.Finish, logic.EverybodyReturns)
# These change only what is open and has no version of its own.
_OPEN = (
    *(
        logic.Transfer,
        logic.Move,
        logic.Jump,
        logic.Place,
        logic.Stop,
        logic.Follow,
        logic.GoAgain,
        logic.Win,
    ),
    *(logic.Swap, logic.EndTurn, logic.PassTurn, logic.MissTurn, logic.MissNoTurn, logic.SitOut, logic.SitIn),
)


class StatementReader(Evaluator):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        # For each test that decides whether this point is reached: when it was made, and the secrets it read.
        self.tests: list[tuple[int, frozenset[Read]]] = []
        # Each `sees` whose viewers may not know from which places its cards come.
        self.unplaced: set[Stmt] = set()

    def steering(self, since: int = 0) -> list[Read]:
        return [read for made, reads in self.tests if made > since for read in reads]

    def changed_by(self, statement: Stmt) -> list[Hashable]:
        """The things that it may change, without its blocks and events."""
        match statement:
            case logic.SetTo(target=cell) | logic.AddTo(target=cell):
                return [WORLD, in_state(cell.variable)] if isinstance(cell, logic.StateOf) else [cell.number]
            case _ if isinstance(statement, _IDLE):
                return []
            case _ if isinstance(statement, _OPEN + _LOOPS):
                return [WORLD]
            case _ if isinstance(statement, _REORDERING):
                return [WORLD, ORDER]
            case logic.Put() | logic.PutAll() | logic.Draw() | logic.Shuffle() | logic.RollDice():
                return [WORLD, *((PILE, pile) for pile in self.piles)]
        return [*self.now.versions]

    def upset(self, statements: list[Stmt]) -> set[Hashable]:
        """Any of them may have run, any number of times. Gives what they may have changed."""
        changed = {thing for statement in statements for thing in self.changed_by(statement)}
        self.now.renew(changed)
        if any_has(Effect.WRITES_CARDS, statements):
            self.now.most = {}
            self.now.change_cards(lambda c, _: [c._replace(pile=ANYWHERE, holder=None, followers=NOBODY)])
        if any(isinstance(statement, logic.RollDice) for statement in statements):
            self.roll({ANYWHERE})
        if any(in_state(index) in changed for index, _ in self.game.parts.card_variables):
            self._alter({ANYWHERE})
        return changed

    # ---- Showing

    def show_cards(self, cards: Value, side: str, seers: Tokens) -> None:
        """To be shown cards that a secret picks is not to know which of them is which."""
        for one in [cards.token] if self.secrets([cards]) else _members(cards.token):
            self.now.show(one, side, seers)

    def show(self, sees: logic.Sees, viewers: Value, shown: Value) -> None:
        is_all = isinstance(sees.viewers, logic.Status) and sees.viewers.fact is Fact.PLAYERS
        seers = ALL if is_all else frozenset(_members(viewers.token))
        if isinstance(sees.shown, logic.StateOf):
            # That shows a card only as it lies.
            is_plain = shown.is_pile or all(EVERYBODY in self.onlookers(some) for some in shown.cards)
            self.now.show(shown.token, WHOLE, seers if is_plain else NOBODY)
            return
        followers = knowing_all(some.followers for some in self.cards_of(shown).cards)
        is_stirred = bool(self.stirred) and any(some.may_be_in(self.stirred) for some in shown.cards)
        is_followed = (EVERYBODY in followers or seers <= followers) and not is_stirred
        if self.secrets([shown]) or self.steering() or not is_followed:
            self.unplaced.add(sees)
        for side in self.sides:
            self.show_cards(self.cards_of(shown), side, seers)

    def fail(self, test: logic.Expr) -> None:
        """If that says that there is no such card, then nothing of it is hidden."""
        if isinstance(test, logic.Compare) and test.sign == "!=" and isinstance(test.right, logic.Literal):
            pile, cards = logic.argument_of(Builtin.PILE_SIZE, test.left), []
            if pile and test.right.value == 0:
                parts = Builtin.TOP, Builtin.BOTTOM, Builtin.CARDS_IN
                cards = [self.parts_of(self.value(pile).token, part)[0] for part in parts]
            elif test.left.type == CARD and test.right.value is None:
                cards = [self.value(test.left).token]
            for card in cards:
                for side in self.sides:
                    self.now.show(card, side, ALL)

    def generalise(self, item: Token, every: Token, since: int) -> None:
        """A loop has run for `every` value. What it showed of what it does not change, it showed of all."""
        for (token, side), seers in [*self.now.shown.items()]:
            if side != WHOLE and self.now.versions[DICE].born > since:
                continue
            if token.parts.count(item) == 1:
                row = self.token(token.head, *(every if part is item else part for part in token.parts))
                if row.born < since:
                    self.now.show(row, side, frozenset(seer for seer in seers if seer.born < since))
            is_for_each = item in seers and every is self.every(None)
            if is_for_each and (own := self.replaced(token, item, EACH)).born < since:
                self.now.show(own, side, ALL)

    # ---- State

    def told(self, value: Value) -> Value:
        """As all are told of it, which shows no more of a card than shows where it lies."""
        if value.is_pile or not value.cards:
            return Value(value.token, cards=value.cards, is_pile=value.is_pile)
        picking = knowing_all(read.seers for read in [*self.secrets([value]), *self.steering()])
        self.mention(value, is_secret=EVERYBODY not in picking)

        def known(some: Lying) -> Lying:
            if EVERYBODY in picking and not some.listed:
                return some._replace(followers=NOBODY, source=None)
            seers = (
                common(some.seers, picking) | self.onlookers(some) | self.now.seers([value.token], some.side)
            )
            return Lying(some.pile, some.side, some.holder, frozenset([value.token]), seers)

        return Value(value.token, cards=value.changed(known).cards)

    def store(self, statement: logic.SetTo | logic.AddTo, cell: logic.StateOf, value: Value) -> None:
        state, name = self.game.parts.variables[cell.variable], in_state(cell.variable)
        where = [self.value(operand) for operand in cell.operands]
        holder, is_hidden = where[0].token, any(one.cards for one in where)
        # A value that stays the same is not told. So it takes knowing that this line ran, and a sum does
        # not show which of its parts were 0.
        is_copy = isinstance(statement, logic.SetTo) and not (value.cards or is_hidden)
        if value.reads and is_copy and not (self.steering() or self.secrets(where)):
            self.now.show(value.token, WHOLE, self.owner(holder) if state.secret else ALL)
        self.now.renew(self.changed_by(statement))
        if state.holder == CARD and any(EVERYBODY not in self.onlookers(some) for some in where[0].cards):
            self._alter(piles_of(where[0]))
            self.mixed.update(s.pile for s in where[0].cards if EVERYBODY not in s.seers or not _is_top(cell))
        if name not in self.now.names:
            return
        value = self.told(value)
        if state.holder != GAME or cell.key:
            # All cells of one name are followed as one, so the cards of the others stay.
            own = self.cells(cell.variable, holder, where[1].token if cell.key else None)[0]
            kept = self.among(value, own).changed(lambda some: seen(some._replace(keeper=holder), some.seers))
            value = merged(Token(), [self.now.names[name], kept])
        self.now.names[name] = value

    # ---- Cards

    def _disturb(self, piles: set[int]) -> None:
        self.now.renew([WORLD, *((PILE, pile) for pile in (self.piles if ANYWHERE in piles else piles))])

    def shuffle(self, pile: Value) -> None:
        self.mixed |= (piles := piles_of(pile))
        self.now.change_cards(lambda c, _: [c._replace(followers=NOBODY) if c.may_be_in(piles) else c])
        self._disturb(piles)

    def roll(self, piles: set[int]) -> None:
        self._disturb(piles)
        if not self.hides(self.dice_piles):
            return

        def rolled(some: Lying, _: Token) -> list[Lying]:
            is_it = some.may_be_in(piles) and some.may_be_in(self.dice_piles) and not some.listed
            return [some._replace(ids=NOBODY, seers=self.onlookers(some)) if is_it else some]

        self.now.renew([DICE])
        self.now.forget_faces()
        self.now.change_cards(rolled)

    def _alter(self, piles: set[int]) -> None:
        """The state of a card there has changed, which only those know who see it now."""

        def altered(some: Lying, _: Token) -> list[Lying]:
            is_it = some.may_be_in(piles) and not some.listed
            return [some._replace(seers=self.onlookers(some)) if is_it else some]

        self.now.renew([DICE])
        self.now.forget_faces()
        self.now.change_cards(altered)

    def move(self, cards: Value, target: Value, *, is_one: bool, under: bool) -> None:
        """Any other card of their piles may be one of them."""
        sources, targets, moved = piles_of(cards), piles_of(target), frozenset(_members(cards.token))
        if under or not is_one:
            self.mixed |= targets
        if (
            any(some.may_be_in(self.dice_piles) and not some.listed for some in cards.cards)
            and self.dice_piles
        ):
            self.dice_piles |= self.piles if ANYWHERE in targets else targets
        for side in self.sides:
            places = (place for place in target.cards if place.side == side)
            seers = knowing_all(self.onlookers(place, is_top=is_one and not under) for place in places)
            self.show_cards(cards, side, seers)
        picking = [read.seers for read in [*self.secrets([cards]), *self.steering()]]
        followers = knowing_all(
            common(c.followers, knowing_all(picking)) | self.onlookers(c) for c in cards.cards
        )
        if EVERYBODY not in followers:
            self.mixed |= sources
            self.stirred.update(some.pile for some in cards.cards if picking or not some.listed)
        sets = {some.holder for some in cards.cards if some.pile == ANYWHERE}
        is_shown = EVERYBODY in self.now.seers([cards.token], "front")
        dice = [c for c in cards.cards if c.pile != ANYWHERE and self.game.parts.piles[c.pile].is_box]
        is_doubtful = len(sets) > 1 or None in sets or bool(sets and self.steering())
        is_doubtful |= any(picking or EVERYBODY not in some.followers for some in dice)
        self.hides_boxes |= len(self.boxed) > 1 and is_doubtful and not is_shown
        emptied = self._count(cards.token, targets, is_one=is_one)
        self._disturb(sources | targets)
        among = self.parts_of(target.token, Builtin.TOP if is_one and not under else Builtin.CARDS_IN)

        def change(some: Lying, token: Token) -> Iterator[Lying]:
            is_moved = token in moved or not moved.isdisjoint(some.ids)
            is_moved |= some.pile == emptied
            if not (is_moved or some.may_be_in(sources)):
                yield some
                return
            some = some._replace(followers=common(some.followers, followers))
            if not is_moved:
                yield some
            elif is_one and not some.listed:
                some = some._replace(ids=some.ids.union(among), followers=ALL)
            some = some._replace(source=None)
            if is_moved or some.pile != ANYWHERE:
                places = (place for place in target.cards if place.side == some.side)
                yield from (some._replace(pile=place.pile, holder=place.holder) for place in places)

        self.now.change_cards(change)

    def _count(self, moved: Token, targets: set[int], *, is_one: bool) -> int | None:
        """Notes how many cards a move leaves in the piles. Gives the game's pile that it empties."""
        most, emptied = self.now.most, None
        match moved.head:
            case (Builtin.CARDS_IN, int(pile)) if moved.parts[-1] is self.now.versions[PILE, pile]:
                if self.game.parts.piles[pile].holder == GAME:
                    most[emptied := pile] = 0
        for pile in [*most] if ANYWHERE in targets else targets:
            if most.pop(pile, 1) == 0 and is_one:
                most[pile] = 1
        return emptied


def piles_of(value: Value) -> set[int]:
    return {some.pile for some in value.cards}


def _is_top(cell: logic.StateOf) -> bool:
    card = cell.holder.operand if isinstance(cell.holder, logic.Present) else cell.holder
    return bool(logic.argument_of(Builtin.TOP, card))


def _members(token: Token) -> Iterable[Token]:
    """Itself, and the items of a list that is written out or the lists that are joined in it."""
    is_written = isinstance(token.head, tuple) and token.head[0] in ("ListOf", "Join")
    return [token, *token.parts] if is_written else [token]
