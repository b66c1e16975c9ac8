"""Puts a game's rules under headings, in a rulebook's order."""

from collections import Counter
from enum import IntEnum

from attrs import evolve, frozen

from rulekit.loader.lint.phases import Phases, find_phases
from rulekit.model import logic
from rulekit.model.builtin_events import MOVEMENT
from rulekit.model.game import Game, Rule
from rulekit.rulebook.basics import basics_of, is_needed
from rulekit.view.english.grammar import Sentence


class Stage(IntEnum):
    READY, PLAY, SPACES, WINNING = range(4)


_HEADINGS = {
    Stage.READY: "Getting ready",
    Stage.PLAY: "Playing",
    Stage.SPACES: "Special spaces",
    Stage.WINNING: "Winning",
}
# In letters. Past it, the short version links to the sections on special cases in place of telling them.
_LONGEST_SHORT_VERSION = 2_000


@frozen
class Section:
    """`asides` are the rulings with no logic, which are told among the questions and answers.

    `derived` is what the logic says and the sentences may leave out.
    """

    heading: str
    stage: Stage
    rules: list[Rule]
    asides: list[Rule]
    derived: tuple[Sentence, ...] = ()

    @property
    def is_told(self) -> bool:
        return bool(self.rules or self.derived)


@frozen
class Outline:
    """`in_short` is for a first game, with the sections that it has `left_out`. The game may not say all."""

    sections: list[Section]
    in_short: list[Section]
    left_out: list[Section]
    warnings: list[str]


def outline_of(game: Game) -> Outline:
    phases = find_phases(game)
    sections = _sections(game, phases)
    opening = [
        rule
        for section in sections
        for rule in (*section.rules, *section.asides)
        if section.stage is Stage.READY or _sets_up(game, phases, rule)
    ]
    basics = basics_of(game, opening)
    for stage, derived in (Stage.READY, (*basics.setup, *basics.order)), (Stage.WINNING, basics.ending):
        places = [place for place, section in enumerate(sections) if section.stage is stage]
        if stage is Stage.WINNING and not places:
            places = [
                n for n, section in enumerate(sections) if any(_does(r, logic.Win) for r in section.rules)
            ]
        if places:
            sections[places[-1]] = evolve(
                sections[places[-1]], derived=(*sections[places[-1]].derived, *derived)
            )
        elif derived:
            place = 0 if stage is Stage.READY else len(sections)
            sections.insert(place, Section(_HEADINGS[stage], stage, [], [], derived))
    start = Section(
        "To begin", Stage.READY, [*filter(is_needed, opening)], [], (*basics.setup, *basics.order)
    )
    warnings = [f"{game.id}: the rulebook cannot say plainly {what}." for what in basics.missing]
    return Outline(sections, *_in_short(game, sections, start, basics.ending), warnings)


def _in_short(
    game: Game, sections: list[Section], start: Section, ending: tuple[Sentence, ...]
) -> tuple[list[Section], list[Section]]:
    """Every rule that a first game can meet, without examples or answers to questions."""
    rules = [(section, rule) for section in sections for rule in section.rules if rule not in start.rules]
    turn = next((pair for pair in rules if _reacts_to(game, pair[1], "takes")), None)
    ends = [
        rule
        for section, rule in rules
        if (section.stage is Stage.WINNING or _does(rule, logic.Win)) and (section, rule) != turn
    ]
    middle = {
        section.heading: evolve(
            section,
            heading="Each turn" if turn and section is turn[0] else section.heading,
            rules=[rule for within, rule in rules if within is section and rule not in ends],
            derived=(),
        )
        for section in sections
    }
    is_long = sum(len(rule.sentence) for rule in game.rules if is_needed(rule)) > _LONGEST_SHORT_VERSION
    left_out = [
        section
        for section in sections
        if is_long
        and turn
        and middle[section.heading].rules
        and not any(_reacts_to(game, rule, "starts", "takes") for rule in section.rules)
    ]
    told = (middle[section.heading] for section in sections if section not in left_out)
    steps = [start, *told, Section("The end", Stage.WINNING, ends, [], ending)]
    return [step for step in steps if step.is_told], left_out


def _sections(game: Game, phases: Phases) -> list[Section]:
    """The file's own sections keep their order, but getting ready comes first and winning last.

    A rule outside any section joins the first one of its stage, which is mostly the most general. So does
    the setup, if no section is about it.
    """
    stages = _stages(game, phases)
    sections: dict[str, list[Rule]] = {}
    for rule in game.rules:
        if rule.section:
            sections.setdefault(rule.section, []).append(rule)
    stage_of = {heading: _main_stage(game, heading, rules, stages) for heading, rules in sections.items()}
    loose = [rule for rule in game.rules if not rule.section]
    if Stage.READY not in stage_of.values():
        loose = [rule for rule in game.rules if not rule.section or stages[rule] is Stage.READY]
        sections = {heading: [r for r in rules if r not in loose] for heading, rules in sections.items()}
    for rule in sorted(loose, key=stages.__getitem__):
        stage = stages[rule]
        heading = next((heading for heading in sections if stage_of[heading] is stage), _HEADINGS[stage])
        sections.setdefault(heading, []).append(rule)
        stage_of.setdefault(heading, stage)

    def place(heading: str) -> int:
        own_play = stage_of[heading] is Stage.PLAY and not any(rule.section for rule in sections[heading])
        return {Stage.READY: 0, Stage.WINNING: 3}.get(stage_of[heading], 1 if own_play else 2)

    return [
        _section(heading, stage_of[heading], sections[heading]) for heading in sorted(sections, key=place)
    ]


def _section(heading: str, stage: Stage, rules: list[Rule]) -> Section:
    return Section(heading, stage, [*filter(is_needed, rules)], [r for r in rules if not is_needed(r)])


def _reacts_to(game: Game, rule: Rule, *events: str) -> bool:
    return any(game.events[reaction.event].builtin in events for reaction in rule.reactions)


def _does(rule: Rule, *kinds: type) -> bool:
    return any(isinstance(found, kinds) for found in rule.statements())


def _sets_up(game: Game, phases: Phases, rule: Rule) -> bool:
    """Also by way of an event, such as a deal that comes again later."""
    if _reacts_to(game, rule, "setup"):
        return True
    announced = (phases.get(r, {}) for r in rule.reactions if not game.events[r.event].builtin)
    deals = _does(rule, logic.Shuffle, logic.RollDice)
    return not _does(rule, logic.Win) and any(
        "setup" in found and (deals or "takes" not in found) for found in announced
    )


def _main_stage(game: Game, heading: str, rules: list[Rule], stages: dict[Rule, Stage]) -> Stage:
    named = (stage for stage, usual in _HEADINGS.items() if usual.lower() == heading.lower())
    has_the_turn = any(stages[rule] is Stage.PLAY and _reacts_to(game, rule, "takes") for rule in rules)
    commonest = Counter(stages[rule] for rule in rules).most_common(1)[0][0]
    return next(named, Stage.PLAY if has_the_turn else commonest)


def _stages(game: Game, phases: Phases) -> dict[Rule, Stage]:
    """A rule without logic goes with the rule above it in its file."""
    stages: dict[Rule, Stage] = {}
    for above, rule in zip((None, *game.rules), game.rules, strict=False):
        follows = above and above.span.file is rule.span.file and not rule.reactions
        stages[rule] = stages[above] if above and follows else _stage(game, phases, rule)
    return stages


def _stage(game: Game, phases: Phases, rule: Rule) -> Stage:
    events = {game.events[reaction.event].builtin for reaction in rule.reactions}
    if events <= {"setup", ""} and _sets_up(game, phases, rule):
        return Stage.READY
    # To finish is to win only where no rule says who does.
    ends = _does(rule, logic.Win) or (
        _does(rule, logic.Finish) and not any(_does(r, logic.Win) for r in game.rules)
    )
    if "overshoots" in events or (ends and "takes" not in events):
        return Stage.WINNING
    return Stage.SPACES if events & set(MOVEMENT) else Stage.PLAY
