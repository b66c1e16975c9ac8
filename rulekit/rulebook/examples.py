"""Tells a game's examples in words and pictures."""

from collections.abc import Sequence

from attrs import Factory, define, evolve, frozen

from rulekit.engine.card_visibility import FRONT
from rulekit.engine.examples import ExampleRun
from rulekit.model.game import Game, Rule
from rulekit.pictures.cards import card_picture
from rulekit.pictures.scenes import Focus, scene_picture
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.focus import ExampleViews
from rulekit.view.data import PileView, View
from rulekit.view.summary import ExampleLine, tell

_MOST_CARDS, _SHORT = 4, 7


@frozen
class Illustration:
    words: str
    picture: Picture | None


@frozen
class Worked:
    """An example with no `when` has no `before`. `cards` are those told of that neither moment shows.

    `acting` has the rules that do something in it. It is `borrowed` under any rule but its first.
    """

    title: str
    before: Illustration | None
    lines: tuple[ExampleLine, ...]
    cards: tuple[Picture, ...]
    after: Illustration
    acting: frozenset[str]
    borrowed: bool = False


@define
class Examples:
    """`of_rule` has those that are for no rule under the empty name."""

    of_rule: dict[str, list[Worked]] = Factory(dict)
    warnings: list[str] = Factory(list)

    def featured(self, rules: Sequence[Rule]) -> Worked | None:
        """The example of a section that is shown open: a short one in which most of its rules act."""
        names = {rule.name for rule in rules}
        own = [found for rule in rules for found in self.of_rule.get(rule.name, ()) if not found.borrowed]
        return max(
            (found for found in own if found.before),
            key=lambda found: (len(found.lines) <= _SHORT, len(found.acting & names)),
            default=None,
        )


def worked_examples(game: Game, theme: Theme, runs: Sequence[ExampleRun]) -> Examples:
    """An example goes under its first rule, and under any other that would else have none."""
    examples, rules, others = Examples(), {rule.name for rule in game.rules}, []
    for run in runs:
        example = run.example
        if run.passed:
            worked = _worked(game, theme, run)
            first, *rest = [name for name in example.subjects if name in rules] or [""]
            examples.of_rule.setdefault(first, []).append(worked)
            others += [(name, worked) for name in rest]
        elif not example.inherited:
            examples.warnings.append(
                f'{example.span}: the example "{example.title}" fails, and is left out of the rulebook. '
                "`rulekit conform` tells why."
            )
    for name, worked in others:
        examples.of_rule.setdefault(name, [evolve(worked, borrowed=True)])
    return examples


def _worked(game: Game, theme: Theme, run: ExampleRun) -> Worked:
    views, example = ExampleViews(game, run), run.example
    telling = tell(theme.wording, run.steps, example.subjects, views.after.players)
    focus = views.focus
    # A letter means nothing without its card, so these stand in the first picture.
    lettered = [(card, telling.cards[card], letter) for card, letter in telling.letters.items()]
    first, last = evolve(focus, cards=lettered, seen=() if example.has_when else focus.seen), focus
    before = _illustration(theme, run, views, first, views.before) if example.has_when else None
    after = _illustration(theme, run, views, last if before else first, views.after)
    in_view = {*_faces_in(game, views.before, focus), *_faces_in(game, views.after, focus)}
    fronts = (
        card
        for card, sides in telling.cards.items()
        if sides & FRONT and game.parts.cards[card].face not in in_view
    )
    unseen = [card for card in fronts if card not in {*telling.letters, *dict(focus.seen)}]
    cards = tuple(card_picture(theme, card, "front") for card in unseen if len(unseen) <= _MOST_CARDS)
    acting = frozenset(step.rule for step in run.steps if step.kind not in ("turn", "rule") or step.speaks)
    return Worked(example.title, before, telling.lines, cards, after, acting)


def _illustration(
    theme: Theme, run: ExampleRun, views: ExampleViews, focus: Focus, view: View
) -> Illustration:
    words = views.told(view)
    named = (
        f"Card {letter}: {theme.wording.card(card, sides)[1:-1]}." for card, sides, letter in focus.cards
    )
    alt = " ".join([words or run.example.title, *named])
    return Illustration(words, scene_picture(theme, focus, view, alt))


def _faces_in(game: Game, view: View, focus: Focus) -> list[str]:
    cards = (card for item in view.among(focus.items) if isinstance(item, PileView) for card in item.laid_out)
    return [
        game.parts.cards[card.like].face for card in cards if card.like is not None and card.sides & FRONT
    ]
