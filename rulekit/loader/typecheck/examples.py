"""Checks examples."""

from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve

from rulekit.base.diagnostics import Code
from rulekit.loader.placeholders import Sentences
from rulekit.loader.scope import Binding, Scope
from rulekit.loader.typecheck.statements import StatementChecker
from rulekit.loader.variants.declarations import Declaration
from rulekit.loader.variants.merge import Merged
from rulekit.model import logic
from rulekit.model.game import BUILTIN_LAWS, Example
from rulekit.model.logic import Stmt
from rulekit.model.types import NUMBER, PLAYER, SPACE
from rulekit.syntax.mistakes import Rejected
from rulekit.syntax.tree import Node


class ExampleChecker:
    def __init__(self, statements: StatementChecker, merged: Merged, sentences: Sentences) -> None:
        self.statements = statements
        self.merged = merged
        self.sentences = sentences
        self.players = statements.names.players
        self.names = statements.names
        self.mistakes = statements.mistakes
        self.expressions = statements.expressions

    def check(self, declaration: Declaration) -> Example:
        if declaration.layer is self.merged.top:
            return self._example(declaration)
        with self.mistakes.unreported() as problems:
            example = self._example(declaration)
        if problems:
            return evolve(example, inherited=True, steps=(), misfit=problems[0].title)
        return evolve(example, inherited=True)

    def _example(self, declaration: Declaration) -> Example:
        title, subjects, *parts = declaration.node
        scope = Scope("example", {"player": Binding(0, PLAYER)})
        players = min(max(2, self.players[0]), self.players[-1])
        steps: list[Stmt] = []
        for part in parts:
            with suppress(Rejected):
                if part.kind == "players":
                    players = self._example_players(part)
                elif part.kind == "happens":
                    steps.append(logic.Happen(part.span, (self._happening(part, scope),)))
                    scope = evolve(scope, remembers=True)
                elif part.kind != "expect_law":
                    block, scope = self.statements.open_block(
                        part[0] if part.kind == "given" else [part], scope
                    )
                    steps += block
        if not _expects(declaration.node) and not self.mistakes.found:
            hint = "End it with a line such as: expect player.score is 3"
            self.mistakes.add(
                Code.MISPLACED, "This example expects nothing, so it cannot fail.", title.span, hint
            )
        laws = [part[0] for part in parts if part.kind == "expect_law"]
        self._check_known("law", laws)
        if declaration.layer is self.merged.top:
            self._check_known("rule", subjects)
        return Example(
            self.sentences.fill(title),
            tuple(subject.name for subject in subjects),
            players,
            tuple(steps),
            declaration.node.span,
            laws=tuple(law.name for law in laws),
            written_title=title.string,
        )

    def _check_known(self, kind: str, names: Iterable[Node]) -> None:
        builtin = BUILTIN_LAWS if kind == "law" else {}
        for name in names:
            if (kind, name.name) not in self.merged.declarations and name.name not in builtin:
                known = [*builtin, *(found.name for found in self.merged.all(kind))]
                with suppress(Rejected):
                    self.mistakes.unknown(f"There is no {kind} called `{name.text}`.", name.span, known)

    def _example_players(self, node: Node) -> int:
        if node[1] or int(node[0].text) not in self.players:
            title = f"An example has one number of players, from {self.players[0]} to {self.players[-1]}."
            self.mistakes.reject(Code.BAD_VALUE, title, node.span)
        return int(node[0].text)

    def _happening(self, node: Node, scope: Scope) -> Stmt:
        phrase = node[0]
        words = [item.name for item in phrase]
        if words == ["the", "game", "is", "played", "out"]:
            return logic.PlayTurns(node.span, None)
        if words[1:] in (["turns", "are", "played"], ["turn", "is", "played"]):
            return logic.PlayTurns(node.span, self.expressions.typed(phrase[0], scope, NUMBER))
        index, filled = self.statements.actions.phrases.find(phrase)
        builtin = self.names.events[index].builtin
        if builtin not in ("takes", "lands", "setup"):
            return self.statements.actions.announce(node, scope)
        if builtin == "setup":
            hint = "Leave this line out."
            self.mistakes.reject(Code.MISPLACED, "Every example begins after setup.", node.span, hint)
        player = self.expressions.typed(filled[0][1], scope, PLAYER)
        if builtin == "takes":
            return logic.PlayTurn(node.span, player)
        pawn = self.names.members.get((PLAYER, "pawn"))
        if pawn is None:
            self.mistakes.reject(
                Code.MISPLACED, "Players have no `pawn` to land with.", node.span, "Use `jump`."
            )
        space = self.expressions.typed(filled[1][1], scope, SPACE)
        return logic.Jump(node.span, evolve(pawn, holder=player), space)


def _expects(example: Node) -> bool:
    return any(part.kind in ("expect", "expect_law") for part in example.walk())
