"""Checks rules, laws, bots, reports and examples."""

from contextlib import suppress

from attrs import evolve

from rulekit.diagnostics import Code
from rulekit.model.coercion import fit
from rulekit.model.game import Bot, Example, Law, Reaction, Report, Rule, Slot
from rulekit.model.logic import Do, Expr, Op, Stmt
from rulekit.model.merging import Declaration, Merged
from rulekit.model.names import Local, Names, Scope
from rulekit.model.sentences import Sentences
from rulekit.model.statements import StatementChecker
from rulekit.model.types import NUMBER, PLAYER, SPACE, YESNO
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node


class BehaviourChecker:
    def __init__(self, names: Names, merged: Merged, sentences: Sentences, players: range) -> None:
        self.names = names
        self.merged = merged
        self.sentences = sentences
        self.players = players
        self.mistakes = names.mistakes
        self.statements = StatementChecker(names)
        self.expressions = self.statements.expressions

    def _is_inherited(self, declaration: Declaration) -> bool:
        return declaration.layer is not self.merged.top

    def rule(self, declaration: Declaration) -> Rule:
        node = declaration.node
        _, sentence, *parts = node
        questions = [self.sentences.fill(part[0]) for part in parts if part.kind == "question"]
        reactions = self._reactions([part for part in parts if part.kind != "question"], "rule")
        text, is_ruling = self.sentences.fill(sentence), node.kind == "ruling"
        return Rule(
            declaration.name, text, reactions, node.span, declaration.section, is_ruling, " ".join(questions)
        )

    def _reactions(self, nodes: list[Node], role: str) -> tuple[Reaction, ...]:
        reactions = []
        for node in nodes:
            with suppress(Rejected):
                reactions.append(self._reaction(node, role))
        return tuple(reactions)

    def _reaction(self, node: Node, role: str) -> Reaction:
        phrase, condition, block = node
        index, filled = self.statements.phrases.find(phrase)
        event = self.names.events[index]
        if role == "rule" and event.builtin == "game_ends":
            hint = "Put it in the rule that says who wins, before `wins`."
            self.mistakes.reject(Code.MISPLACED, "No rule runs once the game has ended.", phrase.span, hint)
        slots = {slot.name: Local(number, slot.type) for number, slot in enumerate(event.slots)}
        scope = Scope(role, slots, event, remembers=node.kind == "after")
        tests = []
        for slot, item in filled:
            if item.name != slot.name:
                tests.append(self._slot_test(slot, slots[slot.name], item))
        body = self.statements.block(block, scope)
        if condition:
            tests.append(self.expressions.typed(condition, scope, YESNO))
        guard = Expr(Op.AND, YESNO, phrase.span, tuple(tests)) if len(tests) > 1 else next(iter(tests), None)
        return Reaction(node.kind, index, guard, body, node.span)

    def _slot_test(self, slot: Slot, local: Local, item: Node) -> Expr:
        outside = Scope("define")
        if item.kind == "NAME" and not self.expressions.knows(item.name, outside):
            fitting = [name for name, meaning in self.names.values.items() if meaning.type == slot.type]
            hint = f"Write `{slot.name}` here, or the name of a particular one."
            title = f"`{item.text}` cannot stand in this place of the event."
            self.mistakes.unknown(title, item.span, [slot.name, *fitting], otherwise=hint)
        wanted = self.expressions.typed(item, outside, slot.type)
        actual = Expr(Op.LOCAL, slot.type, item.span, value=local.number)
        return Expr(Op.COMPARE, YESNO, item.span, (actual, wanted), "==")

    def law(self, declaration: Declaration) -> Law:
        if declaration.name not in self.merged.waivers:
            return self._law(declaration)
        # A waived law may speak of things that the variant has dropped. Then it is not tried.
        with self.mistakes.unreported() as problems:
            law = self._law(declaration)
        return evolve(law, always=(), sometimes=(), reactions=()) if problems else law

    def _law(self, declaration: Declaration) -> Law:
        _, sentence, *parts = declaration.node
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
            reactions=self._reactions([part for part in parts if part.kind not in conditions], "law"),
            span=declaration.node.span,
            inherited=self._is_inherited(declaration),
        )

    def bot(self, declaration: Declaration) -> Bot:
        _, sentence, *clauses = declaration.node
        accepts: dict[str, Expr] = {}
        for clause in clauses:
            choice = clause[0]
            # A variant may take a choice away without rewriting the bots that it inherits.
            if choice.name not in self.names.choices and self._is_inherited(declaration):
                continue
            with suppress(Rejected):
                if choice.name in accepts:
                    hint = "Join the two conditions with `or`."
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
            return Expr(Op.CONST, YESNO, clause.span, value=clause.kind != "at_decline")
        scope = Scope("bot", {"player": Local(0, PLAYER)})
        if clause.kind == "at_choose":
            scope = scope.binding(clause[1].name, Local(1, choices[choice.name][0]))
        return self.expressions.typed(clause[-1], scope, YESNO)

    def report(self, declaration: Declaration) -> Report:
        name, formula, sentence = declaration.node
        value = self.expressions.check(formula or name, Scope("law"))
        value = fit(self.names, value, YESNO if value.type == YESNO else NUMBER)
        return Report(declaration.name, self.sentences.fill(sentence) if sentence else "", value)

    def example(self, declaration: Declaration) -> Example:
        if not self._is_inherited(declaration):
            return self._example(declaration)
        with self.mistakes.unreported() as problems:
            example = self._example(declaration)
        if problems:
            return evolve(example, inherited=True, steps=(), misfit=problems[0].title)
        return evolve(example, inherited=True)

    def _example(self, declaration: Declaration) -> Example:
        title, subjects, *parts = declaration.node
        scope = Scope("example", {"player": Local(0, PLAYER)})
        players = min(max(2, self.players[0]), self.players[-1])
        steps: list[Stmt] = []
        for part in parts:
            with suppress(Rejected):
                if part.kind == "players":
                    players = self._example_players(part)
                elif part.kind == "happens":
                    steps.append(Stmt(Do.HAPPEN, part.span, body=(self._happening(part, scope),)))
                    scope = evolve(scope, remembers=True)
                else:
                    block, scope = self.statements.open_block(
                        part[0] if part.kind == "given" else [part], scope
                    )
                    steps += block
        if not any(part.kind == "expect" for part in parts) and not self.mistakes.found:
            hint = "End it with a line such as: expect player.score is 3"
            self.mistakes.add(
                Code.MISPLACED, "This example expects nothing, so it cannot fail.", title.span, hint
            )
        rules = [found.name for found in self.merged.all("rule")] if subjects.children else []
        for subject in subjects:
            if subject.name not in rules and not self._is_inherited(declaration):
                with suppress(Rejected):
                    self.mistakes.unknown(f"There is no rule called `{subject.text}`.", subject.span, rules)
        about = tuple(subject.name for subject in subjects)
        return Example(self.sentences.fill(title), about, players, tuple(steps), declaration.node.span)

    def _example_players(self, node: Node) -> int:
        if node[1] or int(node[0].text) not in self.players:
            title = f"An example has one number of players, from {self.players[0]} to {self.players[-1]}."
            self.mistakes.reject(Code.BAD_VALUE, title, node.span)
        return int(node[0].text)

    def _happening(self, node: Node, scope: Scope) -> Stmt:
        phrase = node[0]
        words = [item.name for item in phrase]
        if words == ["the", "game", "is", "played", "out"]:
            return Stmt(Do.PLAY_TURNS, node.span)
        if words[1:] in (["turns", "are", "played"], ["turn", "is", "played"]):
            return Stmt(Do.PLAY_TURNS, node.span, (self.expressions.typed(phrase[0], scope, NUMBER),))
        index, filled = self.statements.phrases.find(phrase)
        builtin = self.names.events[index].builtin
        if builtin not in ("takes", "lands", "setup"):
            return self.statements.announce(node, scope)
        if builtin == "setup":
            hint = "Leave this line out."
            self.mistakes.reject(Code.MISPLACED, "Every example begins after setup.", node.span, hint)
        player = self.expressions.typed(filled[0][1], scope, PLAYER)
        if builtin == "takes":
            return Stmt(Do.PLAY_TURN, node.span, (player,))
        pawn = self.names.members.get((PLAYER, "pawn"))
        if pawn is None:
            self.mistakes.reject(
                Code.MISPLACED, "Players have no `pawn` to land with.", node.span, "Use `jump`."
            )
        space = self.expressions.typed(filled[1][1], scope, SPACE)
        return Stmt(Do.JUMP, node.span, (evolve(pawn, args=(player,)), space))
