"""What every rulebook must say, told from the logic: the setup, who begins, who is next, the end and ties.

Sentences are only searched for the usual words. Where none is found, a thing may come to be said twice.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from rulekit.loader.lint.phases import find_phases
from rulekit.model import logic
from rulekit.model.components import Variable
from rulekit.model.game import SCORE, Game, Reaction, Rule
from rulekit.model.logic import Builtin, Effect, Expr, Fact, Stmt, statements_in
from rulekit.model.types import GAME, NUMBER, PLAYER, SPACE
from rulekit.view.english.grammar import Sentence, sentence
from rulekit.view.english.rules import rule_in_words
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import Wording, counted, listed

_TURN_EVENTS = ("starts", "takes", "ends")
_WHO_BEGINS = (
    r"\b(pick|choose|is|becomes?) (a|the) (first|start\w*) player\b"
    r"|\b(player( \d)?|\w+est|dealer|who\w*[^.,]*) (begins|starts|opens|leads|(goes|plays|moves) first)\b"
    r"(?! (on|with|in|at|a turn)\b)"
)
_WHICH_WAY = r"\b(turns?|play) (go|pass|move|proceed|continue)(e?s)?\b[^.]*(left|right|clockwise)\b"
_WINNING = r"\b(wins?|won|winners?|victory|game (ends|is over|is lost)|all lose|ends the game)\b"
_OCCASION = r"\b(when|once|after|if|until|with|as soon as|at the end)\b"
_TIE = r"\b(ties?|tied|a draw|shares? the (win|victory))\b"
_NO_TIES = "there are no ties: the game ends as soon as one player wins"
_CARDS_MOVED = r"\b(deal|dealt|draw|take|give|get|turn|lay|put|place|start|begin)"
_WORDS_OF_A_SETUP = {
    logic.Shuffle: r"\b(shuffl|mix)",
    logic.Draw: _CARDS_MOVED,
    logic.RollDice: r"\b(roll|throw)",
}


@frozen
class Basics:
    """`missing` is what neither the sentences nor the logic tell plainly, with what to do about it."""

    setup: tuple[Sentence, ...]
    order: tuple[Sentence, ...]
    ending: tuple[Sentence, ...]
    missing: tuple[str, ...]


def basics_of(game: Game, opening: Sequence[Rule]) -> Basics:
    """`opening` has the rules about getting ready."""
    reader = _Reader(game, opening)
    told = [tuple(dict.fromkeys(part)) for part in (reader.setup(), reader.order(), reader.ending())]
    return Basics(told[0], told[1], told[2], tuple(dict.fromkeys(reader.missing)))


def is_needed(rule: Rule) -> bool:
    """For a first game. A ruling with no logic only answers a question."""
    return bool(rule.reactions) or not rule.is_ruling


def _says(pattern: str, rules: Iterable[Rule]) -> bool:
    return any(re.search(pattern, " ".join(r.sentence.split()), re.IGNORECASE) for r in rules if is_needed(r))


def _does(reaction: Reaction, *kinds: type) -> list[Stmt]:
    return [found for found in statements_in(reaction.body) if isinstance(found, kinds)]


class _Reader:
    def __init__(self, game: Game, opening: Sequence[Rule]) -> None:
        self.game, self.opening, self.words = game, opening, Wording(game)
        phases = find_phases(game)
        self.reachable = [(rule, found) for rule, found in game.reactions() if found in phases]
        self.in_setup = [(rule, found) for rule, found in self.reachable if "setup" in phases[found]]
        self.in_play = [(rule, found) for rule, found in self.reachable if {*phases[found]} != {"setup"}]
        self.missing: list[str] = []

    def _event(self, reaction: Reaction) -> str:
        return self.game.events[reaction.event].builtin

    def _in_words(self, rule: Rule, reaction: Reaction) -> list[Sentence]:
        return rule_in_words(self.game, evolve(rule, reactions=(reaction,)))

    def _always_runs(self, reaction: Reaction) -> bool:
        others = (found for _, found in self.reachable if found.event == reaction.event)
        return not reaction.guard and not any(found.timing == "instead" for found in others)

    def _mentioned(self, name: str) -> bool:
        """By its label or its name, in the singular or the plural."""
        forms = (*self.words.label(name).split("/"), name.replace("_", " "))
        return _says("|".join(rf"\b{re.escape(form.removesuffix('s'))}" for form in forms), self.opening)

    # ---- The setup

    def setup(self) -> Iterator[Sentence]:
        done = [found for _, reaction in self.in_setup for found in statements_in(reaction.body)]
        yield from map(sentence, self._at_first(done))
        for rule, reaction in self.in_setup:
            untold = [found for found in statements_in(reaction.body) if not self._is_told(found)]
            if rule in self.opening and untold:
                yield from self._first_shuffles(reaction, untold) or self._in_words(rule, reaction)

    def _first_shuffles(self, reaction: Reaction, untold: Sequence[Stmt]) -> list[Sentence]:
        """Where a sentence only fails to say that all begins with a shuffle, the rest need not be retold."""
        earlier = takewhile(lambda found: found is not reaction, (found for _, found in self.in_setup))
        is_first = not any(earlier) and all(found.timing == "when" for _, found in self.in_setup)
        piles = [found.pile for found in reaction.body[: len(untold)] if isinstance(found, logic.Shuffle)]
        is_plain = self._event(reaction) == "setup" and self._always_runs(reaction)
        if not (is_first and is_plain and len(piles) == len(untold)) or any(
            map(self._is_told, reaction.body[:1])
        ):
            return []
        names = listed([StatementTeller(self.words).phrase(pile) for pile in piles])
        return [sentence(f"before anything else, shuffle {names}")]

    def _is_told(self, statement: Stmt) -> bool:
        if isinstance(statement, logic.Transfer):
            return self._mentioned(statement.tokens)
        if isinstance(statement, logic.Place | logic.Jump | logic.Move):
            return any(self._mentioned(pawn.name) for pawn in self.game.parts.pawns)
        return _says(_WORDS_OF_A_SETUP.get(type(statement), ""), self.opening)

    def _at_first(self, done: Sequence[Stmt]) -> Iterator[str]:
        """What the language does by itself, unless the setup changes it or a sentence speaks of it."""
        parts, words = self.game.parts, self.words
        for pawn in () if logic.any_has(Effect.WRITES_PAWNS, done) else parts.pawns:
            if not self._mentioned(pawn.name) and not self.game.parts.is_bookkeeping(pawn.name):
                own_way = f"the first space of its owner's {words.label(pawn.track)}"
                where = own_way if pawn.track in parts.routes else words.space(pawn.start)
                yield f"{'the' if pawn.owner is None else 'every'} {words.label(pawn.name)} begins on {where}"
        for index, pile in enumerate(parts.piles):
            if pile.starts_with and not logic.any_has(Effect.WRITES_CARDS, done):
                cards = parts.card_sets[pile.starts_with]
                what = counted(len(cards.cards), *(("die", "dice") if cards.faces else ("card",)))
                yield f"put {what} in {words.pile(index)}" + ", unshuffled" * (not cards.faces)
        for name in parts.tokens:
            if not self._mentioned(name):
                is_given = any(isinstance(found, logic.Transfer) and found.tokens == name for found in done)
                many = StatementTeller(words).token_nouns(name)[1]
                yield f"{'spare' if is_given else 'all'} {many} wait in the box"
        changes = (found.target for found in done if isinstance(found, logic.SetTo | logic.AddTo))
        changed = {target.variable for target in changes if isinstance(target, logic.StateOf)}
        for index, variable in enumerate(parts.variables):
            if index not in changed and not variable.tokens and not self._mentioned(variable.name):
                yield from self._first_value(variable)
        for name in dict.fromkeys(pile.name for pile in parts.piles if pile.is_known):
            yield f"you may always know which cards are in your own {words.label(name)}, but not their order"
        shuffles = any(isinstance(found, logic.Shuffle) for found in self.game.statements())
        for name in (heap.name for _, heap in parts.card_variables if heap.tokens and shuffles):
            many = StatementTeller(words).token_nouns(name)[1]
            yield f"{many} on a card go back to the box whenever it is shuffled"

    def _first_value(self, variable: Variable) -> Iterator[str]:
        label = self.words.label(variable.name)
        if self.game.parts.is_bookkeeping(variable.name):
            return
        if variable.each and variable.holder == PLAYER:
            yield "each player takes a new sheet and a pencil"
        elif variable.holder == SPACE and variable.initial is None:
            yield f"begin with no {label} on the board"
        elif variable.type == NUMBER and (variable.initial or variable.name == SCORE) and not variable.each:
            whose = {GAME: "the", PLAYER: "each player's"}.get(variable.holder)
            whose = whose or f"each {self.words.label(variable.holder.name)}'s"
            yield f"start {whose} {label} at {variable.initial}"

    # ---- The order of play

    def order(self) -> Iterator[Sentence]:
        if self.game.players[-1] == 1:
            return
        if not self._has_turns():
            yield sentence("nobody has a turn of their own")
            return
        yield from self._first_player()
        yield from map(sentence, self._next_player())

    def _has_turns(self) -> bool:
        """Whether it ever matters whose turn it is."""
        for _, reaction in self.in_play:
            parts = reaction.expressions()
            if self._event(reaction) in _TURN_EVENTS and any(logic.is_local(part, 0) for part in parts):
                return True
            facts = {part.fact for part in self.game.with_defines(parts) if isinstance(part, logic.Status)}
            if facts & {Fact.CURRENT_PLAYER, Fact.NEXT_PLAYER} or _does(reaction, logic.Move, logic.Jump):
                return True
        # Where nobody else acts either, the sentences may still speak of turns.
        loops = (
            found for _, r in self.in_play for found in _does(r, logic.ForEach, logic.RaceFor, logic.Choose)
        )
        return not any(loops)

    def _first_player(self) -> Iterator[Sentence]:
        kinds = logic.PassTurn, logic.MissTurn, logic.Finish
        deciding = [(rule, found) for rule, found in self.in_setup if _does(found, *kinds)]
        # What a base says of who begins does not cover a variant that changes it.
        near = (rule for rule in self.opening if deciding and rule.span.file is deciding[-1][0].span.file)
        telling = [*near, *(rule for rule, _ in deciding[-1:])]
        if not deciding:
            if not _says(r"\bplayer 1 (begins|starts|opens|leads|goes first)", self.game.rules):
                is_named = _says(_WHO_BEGINS, self.game.rules)
                yield sentence("whoever begins is Player 1" if is_named else "Player 1 begins")
        elif not _says(_WHO_BEGINS, telling):
            (rule, reaction), *others = deciding
            last = _does(reaction, *kinds)
            is_plain = not others and self._event(reaction) == "setup" and self._always_runs(reaction)
            match last:
                case [logic.PassTurn(player=who) as only] if (
                    is_plain and only is reaction.body[-1] and _stands_alone(who)
                ):
                    yield sentence(f"{StatementTeller(self.words).phrase(who)} begins")
                    return
            yield from (line for pair in deciding for line in self._in_words(*pair))
            if any(self._event(found) != "setup" for _, found in deciding):
                self.missing.append(f"who begins. Say it in the sentence of the rule `{rule.name}`")

    def _next_player(self) -> Iterator[str]:
        passing = [found for _, found in self.in_play if _does(found, logic.PassTurn)]
        every_turn = (found for found in passing if self._event(found) in ("starts", "ends"))
        if any(
            self._always_runs(found) and any(isinstance(line, logic.PassTurn) for line in found.body)
            for found in every_turn
        ):
            yield "turns do not simply go round: the rules say who is next"
            return
        unless = ", unless a rule says who is next" if passing else ""
        if self.game.players[-1] == 2:
            yield f"you take turns{unless}"
        elif not _says(_WHICH_WAY, self.game.rules):
            if any(_does(found, logic.ReverseOrder) for _, found in self.reachable):
                unless = ", unless a rule says otherwise"
            # Which way the seats are numbered is custom, and no part of the logic.
            custom = "" if _says("(anti|counter)-?clockwise", self.game.rules) else ", usually clockwise"
            yield f"turns go round in seat order (Player 1, Player 2 and so on{custom}){unless}"

    # ---- The end

    def ending(self) -> Iterator[Sentence]:
        winning = [(rule, found) for rule, found in self.reachable if _does(found, logic.Win)]
        finishing = [rule for rule, found in self.reachable if _does(found, logic.Finish)]
        if not winning and finishing:
            yield sentence("the game ends when everybody has finished, and whoever finished first wins")
        elif not winning:
            yield sentence("no rule ends the game")
            if "game_ends" not in self.game.waivers:
                self.missing.append("how the game ends, as no rule ends it. Add one that says who `wins`")
        ties: list[str] = []
        for rule, reaction in winning:
            near = [rule, *(r for r in self.game.rules if not r.reactions and r.section == rule.section)]
            wins = [found.players for found in statements_in(reaction.body) if isinstance(found, logic.Win)]
            winners = [self._meaning(found, reaction) for found in wins]
            is_count = any(isinstance(part, logic.Leaders) for found in winners for part in found.walk())
            tie_is_told = _says(_TIE, near) or self.game.players[-1] == 1
            # Which of several branches takes a tie can only be read from their conditions.
            branches = len(wins) > 1 or any(isinstance(found, logic.Conditional) for found in winners)
            if (
                not _says(_WINNING, near)
                or (is_count and not _says(_OCCASION, near))
                or (branches and not tie_is_told)
            ):
                yield from self._in_words(rule, reaction)
            ties += [
                "" if tie_is_told or (branches and not is_count) else self._tie(rule, found, reaction)
                for found in winners
            ]
        is_outright = set(ties) == {_NO_TIES}
        yield from (sentence(tie) for tie in ties if tie and (is_outright or tie != _NO_TIES))

    def _meaning(self, expr: Expr, reaction: Reaction) -> Expr:
        """What a define, or a name that `let` gave once and for all, stands for."""
        match expr:
            case logic.Present(operand=inner) | logic.ListOf(items=[inner]):
                return self._meaning(inner, reaction)
            case logic.UseDefine() if not expr.arguments:
                return self._meaning(self.game.defines[expr.define].body, reaction)
            case logic.LocalName(number=number):
                lines = list(statements_in(reaction.body))
                lets = [found for found in lines if isinstance(found, logic.Let) and found.local == number]
                sets = (found.target for found in lines if isinstance(found, logic.SetTo))
                if lets and not any(logic.is_local(target, number) for target in sets):
                    return self._meaning(lets[0].value, reaction)
        return expr

    def _goes_by_place(self, winners: Expr, reaction: Reaction) -> bool:
        """As in "the last one left". Whether several can be meant is then not known."""
        loops = (line for line in statements_in(reaction.body) if isinstance(line, logic.ForEach))
        among = next((loop.items for loop in loops if logic.is_local(winners, loop.local)), winners)
        used = {part.function for part in among.walk() if isinstance(part, logic.Apply)}
        is_count = any(isinstance(part, logic.Leaders) for part in among.walk())
        return not is_count and bool(used & {Builtin.FINISHED, Builtin.PLACE_OF})

    def _tie(self, rule: Rule, winners: Expr, reaction: Reaction) -> str:
        match winners:
            case _ if self._goes_by_place(winners, reaction):
                return ""
            case logic.Leaders():
                return "players who tie share the win"
            case logic.Apply(function=Builtin.FIRST | Builtin.LAST | Builtin.RANDOM, arguments=[among]):
                among = self._meaning(among, reaction)
                if winners.function is Builtin.RANDOM:
                    return "if several players tie, chance picks the winner among them"
                if isinstance(among, logic.Leaders | logic.Comprehension) and _in_seat_order(among):
                    end = "lowest" if winners.function is Builtin.FIRST else "highest"
                    return f"a tie goes to the {end} seat number"
            case logic.Comprehension():
                return "all who qualify win together"
            case logic.LocalName(number=number) if number >= logic.FIRST_FREE_LOCAL:
                for line in statements_in(reaction.body):
                    if isinstance(line, logic.Choose | logic.RaceFor) and line.local == number:
                        return _NO_TIES
                    is_loop = isinstance(line, logic.ForEach) and line.local == number
                    if is_loop and _in_seat_order(self._meaning(line.operands[0], reaction)):
                        return "a tie goes to the lowest seat number"
            case _:
                return _NO_TIES if winners.type == PLAYER else ""
        self.missing.append(f"what a tie means. Say it in the sentence of the rule `{rule.name}`")
        return ""


def _stands_alone(expr: Expr) -> bool:
    """Whether it uses no name from the lines above it."""
    parts = list(expr.walk())
    bound = {
        c.name.number for p in parts if isinstance(p, logic.Comprehension | logic.Leaders) for c in p.clauses
    }
    return all(part.number in bound for part in parts if isinstance(part, logic.LocalName))


def _in_seat_order(players: Expr) -> bool:
    match players:
        case logic.Leaders(clauses=[clause]):
            return _in_seat_order(clause.source)
        case logic.Comprehension(clauses=[clause]) if logic.is_local(players.element, clause.name.number):
            return _in_seat_order(clause.source)
    return isinstance(players, logic.Status) and players.fact is Fact.PLAYERS
