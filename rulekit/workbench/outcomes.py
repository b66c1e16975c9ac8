"""How an example goes and how it ends, and where that differs between two games."""

from difflib import SequenceMatcher

from attrs import evolve, frozen

from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare
from rulekit.model.game import Example, Game
from rulekit.model.types import BOX
from rulekit.pictures.scenes import scene_picture
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.focus import ExampleViews
from rulekit.view.data import ShownValue
from rulekit.view.english.edits import settings_in_words
from rulekit.view.facts import facts
from rulekit.view.narrator import narrated
from rulekit.view.story_text import condensed, happenings
from rulekit.workbench.request import Json
from rulekit.workbench.tabletop import picture_json

_MOST_STEPS, _MOST_DIFFERENCES = 200, 8


@frozen
class ExampleResult:
    """`steps` have their text and their rule. `facts` has a sentence for each setting and each thing."""

    steps: list[tuple[str, str]]
    facts: list[str]
    words: str
    picture: Picture | None

    def json(self, other: "ExampleResult | None" = None) -> Json:
        """Marks what is not so in the `other`. A picture that is the same in both is left out."""
        steps, theirs = self.steps[:_MOST_STEPS], (other or self).steps[:_MOST_STEPS]
        matcher = SequenceMatcher(
            None, [text for text, _ in steps], [text for text, _ in theirs], autojunk=False
        )
        shared = {at + n for at, _, size in matcher.get_matching_blocks() for n in range(size)}
        known = {*(other or self).facts}
        differing = [fact for fact in self.facts if fact not in known]
        rest = len(differing) - _MOST_DIFFERENCES
        is_alike = other and self.picture and other.picture and self.picture.body == other.picture.body
        return {
            "steps": [
                {"text": t, "rule": rule, "differs": at not in shared} for at, (t, rule) in enumerate(steps)
            ],
            "more_steps": len(self.steps) - len(steps),
            "differences": differing[:_MOST_DIFFERENCES] + [f"And {rest:,} more."] * (rest > 0),
            "words": "" if other else self.words,
            "picture": picture_json(self.picture) if self.picture and not is_alike else None,
        }


def outcome(game: Game, example: Example) -> ExampleResult:
    """As the rulebook would tell it."""
    program = prepare(evolve(game, examples=(example,)), trace=True, examples=True)
    run, theme = run_example(program, 0), Theme(game)
    views, words = ExampleViews(game, run), theme.wording
    view, told = views.after, views.told(views.after)
    steps = [(step.text, step.rule) for step in happenings(condensed(narrated(words, run.steps)))]
    items = [i for i in view.items if i.holder != BOX and not (isinstance(i, ShownValue) and i.is_repeat)]
    each = [fact for item in items for fact in facts(words, view, [item], 1, {})]
    return ExampleResult(
        steps, [*settings_in_words(game), *each], told, scene_picture(theme, views.focus, view, told)
    )
