"""What the Play screen asks of the people, with where on the table each option lies."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick, Race
from rulekit.engine.story.wording import capitalised
from rulekit.play.decision import decision_for, ending_sentence, how_many, sentence_for
from rulekit.play.seating import Seating
from rulekit.view.build import view_of
from rulekit.view.data import Option
from rulekit.view.facts import score_sentence
from rulekit.view.history import history_of
from rulekit.view.options import is_for_chooser_alone, options_of
from rulekit.workbench.play_match import PageMatch
from rulekit.workbench.query import Json, source_json


def has_secrets(machine: Machine, seating: Seating, seat: int) -> bool:
    """Whether this person sees something on the table that the other people may not."""
    return view_of(machine, (seat,)) != view_of(machine, seating.people)


def has_learnt(machine: Machine, seating: Seating, seat: int, since: int) -> bool:
    """Whether the steps from that one on tell this person more than the other people."""
    own, shared = (
        history_of(machine.game, machine.steps[since:], seats) for seats in ((seat,), seating.people)
    )
    return [step.text for step in own] != [step.text for step in shared]


def is_private(match: PageMatch, request: Pick) -> bool:
    machine, seating, seat = match.machine, match.seating, request.seat
    return len(seating.people) > 1 and (
        request.choice in match.secret
        or is_for_chooser_alone(machine.game, request.choice)
        or has_secrets(machine, seating, seat)
        or has_learnt(machine, seating, seat, 0)
    )


def shown_order(machine: Machine, seat: int, choice: str, options: Sequence[int]) -> list[int]:
    """The page answers with a place in this list, since the rules' own order might tell what cards are."""
    return [option.index for option in options_of(machine, (seat,), choice, options)]


def choice_prompt(machine: Machine, request: Pick) -> Json:
    decision, several = decision_for(machine, request), request.several
    chosen = several.chosen if several else []
    return {
        "kind": "choice",
        "seat": request.seat,
        "text": decision_for(machine, evolve(request, several=None)).text,
        "numbers": {"wanted": str(decision.numbers)} if decision.numbers else None,
        "how_many": how_many(request) if several else "",
        "sentence": decision.rule,
        "refusal": capitalised(decision.refusal),
        "options": [_option(option) for option in decision.options],
        "chosen": [
            _option(option)
            for value in chosen
            for option in options_of(machine, (request.seat,), request.choice, [value])
        ],
    }


def race_prompt(match: PageMatch, request: Race) -> Json:
    """`next_bot` is when to ask again, in seconds from the start of the race."""
    machine = match.machine
    racers = [
        {
            "seat": seat,
            "options": [_option(option) for option in options_of(machine, (seat,), request.choice, own)],
        }
        for seat, own in request.options.items()
        if seat in match.seating.people and seat not in match.standing.gone
    ]
    return {
        "kind": "race",
        "number": match.standing.number,
        "text": capitalised(machine.wording.label(request.choice)),
        "sentence": sentence_for(machine, request.choice),
        "racers": racers,
        "optional": request.optional,
        "next_bot": min(match.due.values(), default=None),
    }


def fault_prompt(machine: Machine, fault: RuleFault) -> Json:
    when = f"in turn {machine.state.turn:,}" if machine.state.turn else "while getting ready"
    text = f"The rules went wrong {when}"
    return {"kind": "fault", "text": text, "problem": fault.problem, "source": source_json(fault.span)}


def end_prompt(machine: Machine, seating: Seating) -> Json:
    text, sentence = seating.verdict(machine.outcome()), ending_sentence(machine)
    scores = score_sentence(machine.wording, view_of(machine, seating.audience))
    sentence = f"{scores} {sentence}".strip()
    return {"kind": "end", "text": text, "sentence": sentence, "winners": machine.outcome().winners}


def _option(option: Option) -> Json:
    return {"label": capitalised(option.label), "place": option.place, "target": option.thing}
