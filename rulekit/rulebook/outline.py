"""Puts a game's rules under headings, in a rulebook's order."""

from collections import Counter
from enum import IntEnum
from itertools import accumulate

from attrs import frozen

from rulekit.loader.lint.phases import find_phases
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT
from rulekit.model.game import Game, Rule
from rulekit.view.wording import Wording


class Stage(IntEnum):
    READY, PLAY, SPACES, WINNING = range(4)


_HEADINGS = {
    Stage.READY: "Getting ready",
    Stage.PLAY: "Playing",
    Stage.SPACES: "Special spaces",
    Stage.WINNING: "Winning",
}
# Letters in each step of the summary, so that all of it fits the screen of a phone.
_BRIEF = 260


@frozen
class Section:
    """`asides` are the rulings with no logic, which are told among the questions and answers."""

    heading: str
    stage: Stage
    rules: list[Rule]
    asides: list[Rule]
    preface: str = ""


def sections_of(game: Game) -> list[Section]:
    """The file's own sections keep their order, but getting ready comes first and winning last.

    A rule outside any section joins the first one of its stage, which is mostly the most general.
    """
    stages = _stages(game)
    sections: dict[str, list[Rule]] = {}
    for rule in game.rules:
        if rule.section:
            sections.setdefault(rule.section, []).append(rule)
    stage_of = {heading: _main_stage(heading, rules, stages) for heading, rules in sections.items()}
    for rule in sorted((rule for rule in game.rules if not rule.section), key=stages.__getitem__):
        stage = stages[rule]
        heading = next((heading for heading in sections if stage_of[heading] is stage), _HEADINGS[stage])
        sections.setdefault(heading, []).append(rule)
        stage_of.setdefault(heading, stage)

    def place(heading: str) -> int:
        own_play = stage_of[heading] is Stage.PLAY and not any(rule.section for rule in sections[heading])
        return {Stage.READY: 0, Stage.WINNING: 3}.get(stage_of[heading], 1 if own_play else 2)

    ordered = [
        _section(heading, stage_of[heading], sections[heading]) for heading in sorted(sections, key=place)
    ]
    if Stage.READY not in stage_of.values() and (preface := _starting_places(game)):
        ordered.insert(0, Section(_HEADINGS[Stage.READY], Stage.READY, [], [], preface))
    return ordered


def essentials_of(game: Game, sections: list[Section]) -> dict[str, list[Rule]]:
    """The few rules that tell how to begin, take a turn and win, under those headings."""

    def reacts(rule: Rule, event: str) -> bool:
        return any(game.events[r.event].builtin == event and r.timing != "before" for r in rule.reactions)

    def says_in_play(rule: Rule, *kinds: type) -> bool:
        bodies = (r.body for r in rule.reactions if {*phases.get(r, ())} != {"setup"})
        return any(isinstance(found, kinds) for body in bodies for found in logic.statements_in(body))

    rules, phases = [rule for section in sections for rule in section.rules], find_phases(game)
    starts = [rule for rule in rules if reacts(rule, "setup")]
    starts = starts or [
        rule for section in sections if section.stage is Stage.READY for rule in section.rules
    ]
    turn = [rule for rule in rules if reacts(rule, "takes")]
    ends = [rule for rule in rules if says_in_play(rule, logic.Win, logic.Finish)]
    turn[1:] = [rule for rule in turn[1:] if rule not in ends]
    # What follows the first rule of a turn in its section mostly says what comes of it.
    for section in sections:
        if turn and turn[0] in section.rules:
            following = section.rules[section.rules.index(turn[0]) :]
            turn += [rule for rule in following if not rule.is_ruling and rule not in (*starts, *turn, *ends)]
    ends = [rule for rule in ends if rule not in turn[:1]]
    # Rules by which a player only finishes must not crowd out the one that says who wins.
    wins = [rule for rule in ends if says_in_play(rule, logic.Win)]
    if wins and wins[0] not in _first_few(ends):
        ends = wins
    steps = {"To begin": starts, "Each turn": turn, "The end": ends}
    return {heading: _first_few(found) for heading, found in steps.items() if found}


def _first_few(rules: list[Rule]) -> list[Rule]:
    lengths = accumulate(len(rule.sentence) for rule in rules)
    return rules[: max(1, sum(length <= _BRIEF for length in lengths))]


def _section(heading: str, stage: Stage, rules: list[Rule]) -> Section:
    asides = [rule for rule in rules if rule.is_ruling and not rule.reactions]
    return Section(heading, stage, [rule for rule in rules if rule not in asides], asides)


def _starting_places(game: Game) -> str:
    """What the language does by itself, for a game that has no rule to say it."""
    words = Wording(game)
    sentences = (
        f"{'The' if pawn.owner is None else 'Every'} {words.label(pawn.name)} "
        + (
            f"begins on the first space of its owner's {words.label(pawn.track)}."
            if pawn.track in game.parts.routes
            else f"begins on {words.space(pawn.start)}."
        )
        for pawn in game.parts.pawns
    )
    return " ".join(dict.fromkeys(sentences))


def _main_stage(heading: str, rules: list[Rule], stages: dict[Rule, Stage]) -> Stage:
    named = (stage for stage, usual in _HEADINGS.items() if usual.lower() == heading.lower())
    return next(named, Counter(stages[rule] for rule in rules).most_common(1)[0][0])


def _stages(game: Game) -> dict[Rule, Stage]:
    """A rule without logic goes with the rule above it in its file."""
    stages: dict[Rule, Stage] = {}
    for above, rule in zip((None, *game.rules), game.rules, strict=False):
        follows = above and above.span.file is rule.span.file and not rule.reactions
        stages[rule] = stages[above] if above and follows else _stage(game, rule)
    return stages


def _stage(game: Game, rule: Rule) -> Stage:
    events = {game.events[reaction.event].builtin for reaction in rule.reactions}
    does = {type(found) for found in rule.statements()}
    if events == {"setup"}:
        return Stage.READY
    if "overshoots" in events or (does & {logic.Win, logic.Finish} and "takes" not in events):
        return Stage.WINNING
    return Stage.SPACES if events & set(MOVEMENT) else Stage.PLAY
