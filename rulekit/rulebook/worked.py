"""Runs a game's examples, and tells each one in words and pictures."""

import re
from collections.abc import Collection, Iterator, Sequence

from attrs import Factory, define, evolve, frozen

from rulekit.engine.compiler.program import prepare
from rulekit.engine.examples import ExampleRun, run_examples
from rulekit.engine.narration import Step
from rulekit.engine.sight import FRONT
from rulekit.engine.story import condensed
from rulekit.engine.wording import capitalised, counted
from rulekit.model.game import Game, Rule
from rulekit.rulebook.pictures.cards import card_picture
from rulekit.rulebook.pictures.scenes import scene_picture
from rulekit.rulebook.pictures.svg import Picture
from rulekit.rulebook.pictures.symbols import Artist
from rulekit.rulebook.positions import focus_of, position_told
from rulekit.rulebook.stale import Restater

_FIRST_LINES, _LAST_LINES = 10, 5
_MOST_CARDS, _SHORT = 4, 7


@frozen
class Line:
    """A `key` line is caused by a rule that the example is for."""

    text: str
    key: bool


@frozen
class Moment:
    words: str
    picture: Picture | None


@frozen
class Worked:
    """An example with no `when` has no `before`. `cards` are those told of that neither moment shows.

    `acting` has the rules that do something in it. It is `borrowed` under any rule but its first.
    """

    title: str
    before: Moment | None
    lines: tuple[Line, ...]
    cards: tuple[Picture, ...]
    after: Moment
    acting: frozenset[str]
    borrowed: bool = False


@define
class Examples:
    """`of_rule` has those that are for no rule under the empty name.

    `in_doubt` are the rules without logic that share an example with a changed rule, and have none left.
    """

    of_rule: dict[str, list[Worked]] = Factory(dict)
    in_doubt: set[str] = Factory(set)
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


def worked_examples(game: Game, artist: Artist, restater: Restater, changed: Collection[str]) -> Examples:
    """An example goes under its first rule, and under any other that would else have none."""
    runs = run_examples(prepare(game, trace=True, examples=True)) if game.examples else []
    examples, rules, others = Examples(), {rule.name for rule in game.rules}, []
    for run in runs:
        example = run.example
        if run.passed:
            worked = _worked(game, artist, run, restater.restated(example.title, example.span))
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
    overturned = {
        name
        for run in runs
        if any(subject in changed or subject not in rules for subject in run.example.subjects)
        for name in run.example.subjects
    }
    for rule in game.rules:
        if rule.name in overturned and not (rule.reactions or rule.name in {*examples.of_rule, *changed}):
            examples.in_doubt.add(rule.name)
            examples.warnings.append(
                f"{game.id}: no example bears out `{rule.name}` now, so the rulebook marks it as in doubt. "
                f"If it no longer holds, add: drop rule {rule.name}"
            )
    return examples


def _worked(game: Game, artist: Artist, run: ExampleRun, title: str) -> Worked:
    players = len(run.after.missing_turn)
    focus = focus_of(game.parts, run, players)
    moments = []
    for position in (run.before, run.after):
        words = position_told(artist.wording, run, focus, position, players)
        drawn = focus.spaces or focus.piles
        moments.append(
            Moment(words, scene_picture(artist, focus, position, words or title) if drawn else None)
        )
    steps = [step for step in condensed(run.steps) if step.kind not in ("turn", "rule") or step.speaks]
    lines = list(_lines(steps, run.example.subjects))
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [
            Line(f"… and so on, for {counted(left_out, 'more step')}.", False)
        ]
    fronts = dict.fromkeys(card for step in steps for card, sides in step.cards if sides & FRONT)
    in_view = {card for pile in focus.piles for card in _fronts_in_view(game, run, pile)}
    unseen = [card for card in fronts if card not in in_view]
    cards = tuple(card_picture(artist, card, "front") for card in unseen if len(unseen) <= _MOST_CARDS)
    before = moments[0] if run.example.has_when else None
    return Worked(title, before, tuple(lines), cards, moments[1], frozenset(step.rule for step in steps))


def _lines(steps: Sequence[Step], subjects: Sequence[str]) -> Iterator[Line]:
    """A card that has just been named is not named again. Where every line is key, none stands out."""
    some_are_key = any(step.rule not in subjects for step in steps)
    latest: list[int] = []
    for step in steps:
        named, text = [card for card, _ in step.cards], step.text
        if len(named) == 1 and named == latest:
            text = capitalised(re.sub(r"\[.*\]", "that card", text))
        latest = named or latest
        yield Line(text, some_are_key and step.rule in subjects)


def _fronts_in_view(game: Game, run: ExampleRun, pile: int) -> tuple[int, ...]:
    hidden = game.parts.piles[pile].sight in ("down", "back")
    return () if hidden else (*run.before.piles[pile], *run.after.piles[pile])
