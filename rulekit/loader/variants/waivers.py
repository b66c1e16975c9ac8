"""Keeps track of which laws are waived, as one variant after another is applied."""

from rulekit.base.diagnostics import Code
from rulekit.loader.variants.conflicts import Changes, report_conflict
from rulekit.loader.variants.layers import Layer
from rulekit.model.game import Waiver
from rulekit.syntax.mistakes import Mistakes
from rulekit.syntax.tree import Node


class Waivers:
    def __init__(self, mistakes: Mistakes) -> None:
        self.mistakes = mistakes
        self.standing: dict[str, Waiver] = {}
        self._changes: Changes[str] = Changes()

    def apply(self, node: Node, layer: Layer) -> None:
        """A `waive` or a `restore`."""
        law = node[0].name
        if node.kind == "waive":
            if not node[1].string:
                hint = "Say why it does not hold. The rulebook prints the reason."
                self.mistakes.reject(Code.BAD_VALUE, "A waiver needs a reason.", node[1].span, hint)
            self.standing[law] = Waiver(law, node[1].string, node.span)
        elif not self.standing.pop(law, None) and not self._changes.is_contested(law, layer):
            self.mistakes.reject(
                Code.MISPLACED, f"The law `{law}` is not waived.", node[0].span, "Remove this line."
            )
        self._changes.note(law, layer, node.span)

    def law_declared(self, law: str, layer: Layer) -> None:
        """A new law is a new promise, but it cannot undo what a variant beside it has waived."""
        if not any(map(layer.is_beside, self._changes.latest[law])):
            self.standing.pop(law, None)

    def report_conflicts(self) -> None:
        """Two waivers agree, and so do two `restore` lines."""
        for law, changers in self._changes.latest.items():
            by_verb = {span.text.split()[0].lower(): (layer, span) for layer, span in changers.items()}
            report_conflict(self.mistakes, f"the waiver of `{law}`", dict(by_verb.values()))
