"""All that a load has learnt, also of a file that has mistakes."""

from attrs import define

from rulekit.base.diagnostics import Diagnostic
from rulekit.loader.scope import Names
from rulekit.loader.variants.merge import Merged
from rulekit.model.game import Game


@define(eq=False)
class Analysis:
    """`diagnostics` are the mistakes, or without any the warnings. Only then is there a `game`.

    `checked` lacks the declarations and statements that have mistakes, and is not for play.
    It is None, as `merged` may be, where a mistake left nothing to check, such as an unknown base.
    """

    names: Names
    merged: Merged | None = None
    checked: Game | None = None
    game: Game | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
