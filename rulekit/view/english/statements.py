"""Tells statements as sentences, and the blocks inside them as lists."""

from collections.abc import Sequence
from typing import Self, assert_never

from attrs import evolve

from rulekit.model import logic
from rulekit.model.game import Event, Slot
from rulekit.model.logic import Block, Expr, Fact, Stmt, expressions_in
from rulekit.model.types import BOX, GAME, PILE, PLAYER, YESNO, Type
from rulekit.view.english.conditions import ConditionTeller
from rulekit.view.english.grammar import (
    Assertion,
    Sentence,
    after_you,
    is_many,
    plural,
    sentence,
    with_condition,
)
from rulekit.view.english.simplify import simplified
from rulekit.view.wording import OUT_OF_THE_GAME, indefinite, listed, spaced

_BUILT_IN = {
    "setup": "the game is set up",
    "round_ends": "a round ends",
    "leaves": "{} steps off {}",
    "enters": "{} steps onto {}",
    "overshoots": "{} reaches the last space with steps left over",
}
_NOTHING = (sentence("nothing happens"),)


def event_in_words(event: Event, slots: Sequence[str]) -> str:
    form = _BUILT_IN.get(event.builtin) or " ".join(
        "{}" if isinstance(part, Slot) else spaced(part) for part in event.phrase
    )
    words = form.split()
    if words[0] == "{}" and is_many(slots[0]):
        verb = 2 if words[1].endswith("ly") and words[2:] else 1
        words[verb] = after_you(words[verb])
    return " ".join(words).format(*slots)


class StatementTeller(ConditionTeller):
    def block(self, block: Block) -> list[Sentence]:
        told, teller = [], self
        for place, written in enumerate(block):
            statement = written.with_operands(lambda operand: simplified(self.game, operand))
            after = teller._after(statement, block[place + 1 :])
            words = teller._told(statement, after)
            told += [sentence(words)] if isinstance(words, str) else words
            teller = after
        return told or [*_NOTHING]

    def _after(self, statement: Stmt, rest: Block) -> Self:
        """With the name that the statement gives for the `rest` of its block."""
        match statement:
            case logic.Draw(local=int(local)):
                return self.naming(local, self.unused(f"the drawn {self.item_noun(statement.source)}"))
            case logic.Roll(local=local):
                how = "spun" if self.words.is_spinner(statement.die) else "rolled"
                noun = self.noun(self.game.parts.dice[statement.die].type)
                return self.naming(local, self.unused(f"the {how} {noun}"))
            case logic.Let(local=local):
                uses = (part.span.text for part in expressions_in(rest) if logic.is_local(part, local))
                name = next(filter(str.isidentifier, uses), "result")
                return self.naming(local, self.unused(self.written(name, statement.value.type)))
        return self

    def _told(self, it: Stmt, after: Self) -> str | list[Sentence]:
        say = self.side
        match it:
            case logic.Put(card=cards) | logic.PutAll(cards=cards):
                what = f"all that is in {say(cards)}" if cards.type == PILE else self.operand(cards)
                if say(it.target) == f"the cards {OUT_OF_THE_GAME}" and not it.under:
                    return f"take {what} {OUT_OF_THE_GAME}"
                return f"put {what} {'under' if it.under else 'on'} {say(it.target)}"
            case logic.Draw():
                noun = self.item_noun(it.source)
                what, way = self._so_many(it.count, noun, plural(noun)), "under" if it.under else "on"
                them = "it" if what == f"1 {noun}" else "them"
                return f"draw {what} from {say(it.source)} and put {them} {way} {say(it.target)}"
            case logic.Shuffle():
                return f"shuffle {say(it.pile)}"
            case logic.Transfer():
                return self._transfer(it)
            case logic.Move():
                return self._move(it)
            case logic.Jump():
                return f"{Assertion(say(it.pawn), 'jump')} straight to {say(it.space)}, and lands there"
            case logic.Place():
                return f"put {say(it.pawn)} on {say(it.space)}, which does not count as landing there"
            case logic.Swap():
                return f"{say(it.pawn)} and {say(it.other)} swap places, which does not count as landing"
            case logic.AsUsual():
                return "the usual rules apply after all"
            case logic.Stop():
                return "the move stops here"
            case logic.Follow():
                return f"the next step goes along the {self.words.label(it.path).removeprefix('the ')}"
            case logic.SetTo(target=target, value=value) if target.type == YESNO:
                if isinstance(value, logic.Literal) and not self.setting_note(value):
                    return f"from now on, {self.claim(target, bool(value.value))}"
                yes, no = ([sentence(f"from now on, {self.claim(target, way)}")] for way in (True, False))
                return [*with_condition("if", self.claim(value), yes), sentence("otherwise", no)]
            case logic.SetTo(target=logic.StateOf(holder=holder), value=value) if (
                holder.type,
                value.type,
            ) == (GAME, PLAYER):
                return str(Assertion(self.operand(value), "become", say(it.target)))
            case logic.SetTo():
                return str(Assertion(say(it.target), "become", self.phrase(it.value)))
            case logic.AddTo():
                verb, link = ("add", "to") if it.sign == "+" else ("subtract", "from")
                return f"{verb} {self.operand(it.amount)} {link} {say(it.target)}"
            case logic.Let() if it.value.type == YESNO:
                return with_condition(
                    f"let {after.names[it.local]} mean that right now", self.claim(it.value)
                )
            case logic.Let():
                return f"let {after.names[it.local]} be {self.phrase(it.value)}"
            case logic.Roll() if self.words.is_spinner(it.die):
                return f"spin the {self.words.label(it.die)}"
            case logic.Roll():
                return f"roll {self._die(it.die)}"
            case logic.RollDice():
                return f"roll {say(it.dice)}"
            case logic.Sees():
                return str(Assertion(self._people(it.viewers), "see", say(it.shown)))
            case logic.Announce():
                happening = event_in_words(self.game.events[it.event], [*map(self.operand, it.slots)])
                return f"now {happening}: follow the rules for that"
            case logic.Nothing():
                return [*_NOTHING]
            case logic.GoAgain():
                return "whoever is playing gets another go"
            case logic.EndTurn():
                return "there is no further go in this turn"
            case logic.PassTurn():
                return str(Assertion(say(it.player), "take", "the next turn"))
            case logic.MissTurn() | logic.MissNoTurn():
                return str(Assertion(say(it.player), "miss", "a turn", isinstance(it, logic.MissTurn)))
            case logic.SitOut() | logic.SitIn():
                return str(
                    Assertion(say(it.player), "sit", "out the next race", isinstance(it, logic.SitOut))
                )
            case logic.ReverseOrder():
                return "from now on, turns go round the other way"
            case logic.EverybodyReturns():
                return "everybody is back in play, and nobody has to miss a turn or a race"
            case logic.Win(players=logic.Leaders()):
                return f"the game ends, and the winners are {say(it.players)}"
            case logic.Win():
                return f"the game ends, and {Assertion(self._people(it.players), 'win')}"
            case logic.Finish():
                return f"{Assertion(say(it.player), 'have done', 'finished')}, and any others play on"
            case logic.IfElse():
                return self._if(it, "if")
            case logic.ForEach():
                each, inner = self._going_through(it.items, it.local)
                return [sentence(f"for each {each}", inner.block(it.body))]
            case logic.WhileLoop():
                return with_condition(
                    "again and again, as long as", self.claim(it.condition), self.block(it.body)
                )
            case logic.Repeat():
                return [sentence(f"do this {self._so_many(it.count, 'time', 'times')}", self.block(it.body))]
            case logic.Choose():
                return self._choice(it)
            case logic.RaceFor():
                each, _ = self._going_through(it.racers, it.local)
                until = f", until {self.claim(it.until)}" if it.until else ""
                racer = self.naming(it.local, self.unused("the racer"))
                return [
                    sentence(
                        f"there is a race. Each {each} gets one try, fastest first{until}",
                        racer.block(it.body),
                    )
                ]
            case logic.Expect():
                return with_condition("it must be true that", self.claim(it.condition))
            case logic.StackPile():
                top = listed([self.words.card(fitting[0]) for fitting in it.cards])
                return f"arrange {say(it.pile)} so that it begins, from the top, with {top}"
            case logic.StackDie():
                faces = self.words.value(Type("list", self.game.parts.dice[it.die].type), it.faces)
                return f"{self._die(it.die)} is going to show {faces}"
            case logic.GiveAnswers():
                who = say(it.player) if it.player else "nobody"
                return f'{who} is ready with an answer to "{self.words.label(it.choice)}"'
            case logic.Happen():
                return self.block(it.body)
            case logic.PlayTurn():
                return str(Assertion(say(it.player), "take", "a turn"))
            case logic.PlayTurns():
                return (
                    f"play {self._so_many(it.count, 'turn', 'turns') if it.count else 'the rest of the game'}"
                )
            case _:
                assert_never(it)

    def _so_many(self, amount: Expr, one: str, many: str) -> str:
        if isinstance(amount, logic.Literal):
            return f"{amount.value:,} {one if abs(amount.value) == 1 else many}{self.setting_note(amount)}"
        if isinstance(amount, logic.Conditional):
            then, otherwise = (self._so_many(side, one, many) for side in (amount.then, amount.otherwise))
            return f"({then} if {self.claim(amount.condition)}, otherwise {otherwise})"
        return f"as many {many} as {self.operand(amount)}"

    def _move(self, it: logic.Move) -> str:
        steps, way = (it.steps.operand, "back ") if isinstance(it.steps, logic.Negate) else (it.steps, "")
        if isinstance(steps, logic.Literal) and steps.value < 0 and not way:
            steps, way = evolve(steps, value=-steps.value), "back "
        words = f"move {self.side(it.pawn)} {way}by {self._so_many(steps, 'space', 'spaces')}"
        if isinstance(steps, logic.ColumnOf) and (label := self.game.parts.look(steps.column).negative_label):
            return f'{words}, and the other way for "{label.replace("{n}", "").strip()}"'
        return words

    def _die(self, name: str) -> str:
        is_only = len(self.game.parts.dice) == 1 and not self.game.parts.look(name).label
        return "the die" if is_only else f"the {self.words.label(name)}"

    def _people(self, players: Expr) -> str:
        if isinstance(players, logic.Status) and players.fact is Fact.PLAYERS:
            return "everybody"
        return self.side(players) if players.operands or not isinstance(players, logic.ListOf) else "nobody"

    def _transfer(self, it: logic.Transfer) -> str:
        (one, many), giver, taker = self.token_nouns(it.tokens), self.holder(it.giver), self.holder(it.taker)
        what, limit = f"all the {many}", ""
        if it.amount:
            what = self._so_many(it.amount, one, many)
            limit = ", if there is one" if what == f"1 {one}" else ", as far as there are enough"
        if it.giver.type == PLAYER and it.amount:
            return f"{Assertion(giver, 'give', what)} to {taker}{limit}"
        if it.taker.type == PLAYER and it.giver.type == BOX:
            return f"from the box, {Assertion(taker, 'take', what)}{limit}"
        return f"move {what} from {giver} to {taker}{limit}"

    def _if(self, it: logic.IfElse, word: str) -> list[Sentence]:
        told = with_condition(word, self.claim(simplified(self.game, it.condition)), self.block(it.body))
        match it.orelse:
            case [logic.IfElse() as further]:
                return told + self._if(further, "otherwise, if")
        return [*told, sentence("otherwise", self.block(it.orelse))] if it.orelse else told

    def _going_through(self, items: Expr, local: int) -> tuple[str, Self]:
        match items:
            case logic.Comprehension(element=logic.LocalName(number=n), clauses=[clause]) if (
                n == clause.name.number
            ):
                text, inner = self.each(clause)
                return text, self.naming(local, inner.names[n])
        return self.each(logic.Clause(logic.LocalName(items.type.innermost, items.span, local), items))

    def _choice(self, it: logic.Choose) -> list[Sentence]:
        who, label = self.side(it.player), f'"{self.words.label(it.choice)}"'
        chooses = (
            f"{who} may choose" if it.optional else str(Assertion(who, "choose"))
        ) + ", in secret," * it.secret
        if it.local is None:
            test = (
                f"if {self.claim(it.options.condition)}, "
                if isinstance(it.options, logic.Conditional)
                else ""
            )
            head, inner = f"{test}{chooses} {label}. If so", self
        else:
            noun, (each, _) = self.item_noun(it.options), self._going_through(it.options, it.local)
            inner = self.naming(it.local, self.unused(f"the chosen {plural(noun) if it.counts else noun}"))
            what = indefinite(each)
            if isinstance(it.options, logic.ListOf) and it.options.items:
                what = listed([*map(self.operand, it.options.items)], "or")
            if it.counts:
                what = f"{' to '.join(map(self.operand, it.counts))} {plural(noun)}{each.removeprefix(noun)}"
            so_that = f", so that {inner.claim(it.condition)}" if it.condition else ""
            head = f"{chooses} {what}{so_that}. {'If so' if it.optional else 'Then'}"
        told = [sentence(head, inner.block(it.body))]
        lack = "if not" if it.optional else "if there is no such choice to make"
        return [*told, sentence(lack, self.block(it.orelse))] if it.orelse else told
