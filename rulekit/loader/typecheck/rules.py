"""Checks rules, laws, bots, reports and shown values."""

from contextlib import suppress

from attrs import evolve

from rulekit.base.diagnostics import Code, Fix
from rulekit.loader.placeholders import Sentences
from rulekit.loader.scope import Binding, Names, Scope
from rulekit.loader.typecheck import lists
from rulekit.loader.typecheck.coercion import fit
from rulekit.loader.typecheck.counters import COUNTERS, TriggerCounters, all_of
from rulekit.loader.typecheck.meetings import MET, Meeting
from rulekit.loader.typecheck.names import knows
from rulekit.loader.typecheck.shown import check_shown
from rulekit.loader.typecheck.statements import StatementChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.loader.variants.merge import Merged
from rulekit.model import logic
from rulekit.model.game import Bot, Law, Reaction, Report, Rule, Shown, Slot
from rulekit.model.logic import Expr
from rulekit.model.types import NUMBER, PLAYER, SPACE, YESNO
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node

_SOMEBODY = ("other", "another", "opponent", "someone", "somebody", "pawn", "other_pawn", "other_player")


class BehaviourChecker:
    def __init__(self, names: Names, merged: Merged, sentences: Sentences) -> None:
        self.names = names
        self.merged = merged
        self.sentences = sentences
        self.mistakes = names.mistakes
        self.statements = StatementChecker(names)
        self.expressions = self.statements.expressions

    def _is_inherited(self, declaration: Declaration) -> bool:
        return declaration.layer is not self.merged.top

    def rule(self, declaration: Declaration) -> Rule:
        node = declaration.node
        sentence, parts = declaration.sentence, node.children[2:]
        questions = [self.sentences.fill(part[0]) for part in parts if part.kind == "question"]
        triggers = [part for part in parts if part.kind not in ("question", "nothing")]
        reactions = self._reactions(triggers, "rule", declaration.name)
        text, is_ruling = self.sentences.fill(sentence), node.kind == "ruling"
        return Rule(
            declaration.name, text, reactions, node.span, declaration.section, is_ruling, " ".join(questions)
        )

    def _reactions(self, nodes: list[Node], role: str, name: str) -> tuple[Reaction, ...]:
        checked = self.mistakes.sound(lambda node: self._trigger(node, role, name), nodes)
        return tuple(reaction for reactions in checked for reaction in reactions)

    def _trigger(self, node: Node, role: str, name: str) -> list[Reaction]:
        phrase, condition, block = node
        phrases = self.statements.actions.phrases
        meets = phrases.meeting(phrase) is not None
        try:
            index, filled = phrases.find(evolve(phrase, children=phrase.children[:-1]) if meets else phrase)
        except Rejected:
            self._check_without_event(node, role)
            raise
        event = self.names.events[index]
        if role == "rule" and event.builtin == "game_ends":
            hint = "Put it in the rule that says who wins, before `wins`."
            self.mistakes.reject(Code.MISPLACED, "No rule runs once the game has ended.", phrase.span, hint)
        slots = {slot.name: Binding(number, slot.type) for number, slot in enumerate(event.slots)}
        counters = TriggerCounters(self.names, name, event)
        count = counters.read if role == "rule" else None
        scope = Scope(role, slots, event, remembers=node.kind == "after", timing=node.kind, count=count)
        meeting = Meeting(self.names, phrase.span) if meets else None
        if meeting:
            scope, filled = meeting.naming(scope), filled[:-1]
        particular = [(slot, item) for slot, item in filled if item.name != slot.name]
        tests = self.mistakes.sound(
            lambda pair: self._slot_test(pair[0], slots[pair[0].name], pair[1]), particular
        )
        is_sound = len(tests) == len(particular)
        # After `when p takes a turn`, every `p` is part of the same mistake.
        with self.mistakes.excusing([] if is_sound else [item.name for _, item in particular]):
            body = self.statements.block(block, scope)
            written = [self.expressions.typed(condition, scope, YESNO)] if condition else []
        if not is_sound:
            raise Rejected
        parts = [part for test in written for part in (test.parts if isinstance(test, logic.And) else [test])]
        if meeting:
            parts, body = meeting.for_each(parts, body)
        guard = all_of(tests + (parts if meeting else written), phrase.span)
        reaction = Reaction(node.kind, index, guard, body, node.span)
        return [*counters.upkeep(reaction, tests + parts), reaction]

    def _check_without_event(self, node: Node, role: str) -> None:
        """Finds the block's own mistakes, and passes over what the event might have named."""
        phrase, _, block = node
        slots = {slot.name for event in self.names.events for slot in event.slots}
        walk = next(event for event in self.names.events if event.builtin == "enters")
        with self.mistakes.excusing([*slots, *MET, *COUNTERS, *(word.name for word in phrase)]):
            scope = Scope(role, {"player": Binding(0, PLAYER)}, walk, remembers=True, timing=node.kind)
            self.statements.block(block, scope)

    def _slot_test(self, slot: Slot, local: Binding, item: Node) -> Expr:
        outside = Scope("define")
        if item.kind == "NAME" and not knows(self.names, item.name, outside):
            fitting = [name for name, meaning in self.names.values.items() if meaning.type == slot.type]
            hint = f"Write `{slot.name}` here, which stands for any, or the name of a particular one."
            title = f"`{item.text}` cannot stand in this place of the event."
            if slot == Slot("space", SPACE) and item.name in _SOMEBODY:
                fix = Fix(item.span, "another pawn")
                self.mistakes.reject(Code.UNKNOWN_NAME, title, item.span, f"Write `{fix.text}`.", fix=fix)
            self.mistakes.unknown(title, item.span, [slot.name, *fitting], otherwise=hint)
        actual = logic.LocalName(slot.type, item.span, local.number)
        if item.kind == "range":
            ends = self.mistakes.each(lambda end: self.expressions.check(end, outside), item)
            return lists.in_range(self.names, actual, ends, item.span)
        wanted = self.expressions.check(item, outside)
        if wanted.type.item:
            return lists.among(self.names, actual, wanted, item.span)
        return logic.Compare(YESNO, item.span, "==", actual, fit(self.names, wanted, slot.type))

    def law(self, declaration: Declaration) -> Law:
        if declaration.name not in self.merged.waivers or not self._is_inherited(declaration):
            return self._law(declaration)
        # A waived law may speak of things that the variant has dropped. Then it is not tried.
        with self.mistakes.unreported() as problems:
            law = self._law(declaration)
        return evolve(law, always=(), sometimes=(), reactions=()) if problems else law

    def _law(self, declaration: Declaration) -> Law:
        sentence, parts = declaration.sentence, declaration.node.children[2:]
        conditions: dict[str, list[Expr]] = {"always": [], "sometimes": []}
        for part in parts:
            if part.kind in conditions:
                with suppress(Rejected):
                    conditions[part.kind].append(self.expressions.typed(part[0], Scope("law"), YESNO))
        return Law(
            name=declaration.name,
            sentence=self.sentences.fill(sentence),
            always=tuple(conditions["always"]),
            sometimes=tuple(conditions["sometimes"]),
            reactions=self._reactions([part for part in parts if part.kind not in conditions], "law", ""),
            span=declaration.node.span,
            inherited=self._is_inherited(declaration),
        )

    def bot(self, declaration: Declaration) -> Bot:
        sentence, clauses = declaration.sentence, declaration.node.children[2:]
        accepts: dict[str, Expr] = {}
        for clause in clauses:
            choice = clause[0]
            # A variant may take a choice away without rewriting the bots that it inherits.
            if choice.name not in self.names.choices and self._is_inherited(declaration):
                continue
            with suppress(Rejected):
                if choice.name in accepts:
                    hint = (
                        "Join the two conditions with `or`. To prefer the first, let the second ask\n"
                        "that no option meets it, as in: A or (B and not any(... for x in LIST))"
                    )
                    self.mistakes.reject(
                        Code.DECLARED_TWICE, "The bot has this choice twice.", choice.span, hint
                    )
                accepts[choice.name] = self._bot_condition(clause)
        return Bot(declaration.name, self.sentences.fill(sentence), accepts, declaration.node.span)

    def _bot_condition(self, clause: Node) -> Expr:
        choice, choices = clause[0], self.names.choices
        if choice.name not in choices:
            self.mistakes.unknown(f"No rule offers a choice called `{choice.text}`.", choice.span, choices)
        if clause.kind == "at_decline" or not clause[-1]:
            return logic.Literal(YESNO, clause.span, clause.kind != "at_decline")
        scope = Scope("bot", {"player": Binding(0, PLAYER)}, choice=choice.name)
        if clause.kind == "at_choose":
            scope = scope.binding(clause[1].name, Binding(1, choices[choice.name][0]))
        return self.expressions.typed(clause[-1], scope, YESNO)

    def shown(self, declaration: Declaration) -> Shown:
        label = self.sentences.fill(sentence) if (sentence := declaration.node[2]) else ""
        return check_shown(self.names, declaration.node, label, self.expressions.check)

    def report(self, declaration: Declaration) -> Report:
        name, formula, sentence = declaration.node
        value = self.expressions.check(formula or name, Scope("law"))
        value = fit(self.names, value, YESNO if value.type == YESNO else NUMBER)
        return Report(declaration.name, self.sentences.fill(sentence) if sentence else "", value)
