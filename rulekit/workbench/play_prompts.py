"""What the Play screen asks of the people, with where on the table each option lies."""

from random import Random

from attrs import evolve

from rulekit.engine.machine import Machine
from rulekit.engine.sources import Pick, Race
from rulekit.play.decision import decision_for, how_many, sentence_for
from rulekit.play.match import Match, Need
from rulekit.view.build import race_question
from rulekit.view.data import Option
from rulekit.view.options import options_of
from rulekit.view.wording import Wording, capitalised
from rulekit.workbench.request import Json, source_json


def prompt_for(match: Match, need: Need) -> Json:
    machine, request = match.machine, match.waiting
    prompt: Json = {"kind": need.kind, "seat": need.seat}
    if need.kind == "choice" and isinstance(request, Pick):
        prompt |= choice_prompt(machine, request)
    elif need.kind == "race" and isinstance(request, Race):
        prompt |= _race_prompt(match, request)
    elif match.fault:
        prompt |= {
            "text": match.mishap(),
            "problem": match.fault.problem,
            "source": source_json(match.fault.span),
        }
    elif need.kind == "end":
        text, scores, reason = match.verdict()
        sentence = f"{scores} {reason}".strip()
        prompt |= {"text": text, "sentence": sentence, "winners": machine.outcome().winners}
    return prompt


def choice_prompt(machine: Machine, request: Pick) -> Json:
    decision, several = decision_for(machine, request), request.several
    chosen = several.chosen if several else []
    return {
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


def _race_prompt(match: Match, request: Race) -> Json:
    """`next_bot` is when to ask again, in seconds from the start of the race."""
    machine, players, words = match.machine, match.players, Wording.of(match.machine)
    shown = {
        seat: options_of(machine, (seat,), request.choice, request.options[seat]) for seat in players.racers
    }
    return {
        # It only tells races apart. The number itself counts answers that may be secrets.
        "number": Random(f"{match.seed} {players.race_number}").getrandbits(48),
        "text": race_question(machine, request.choice) or capitalised(words.label(request.choice)),
        "refusal": capitalised(words.parts.look(request.choice).decline),
        "sentence": sentence_for(machine, request.choice),
        "racers": [{"seat": seat, "options": [*map(_option, options)]} for seat, options in shown.items()],
        "optional": request.optional,
        "next_bot": players.next_bot,
    }


def _option(option: Option) -> Json:
    return {"label": capitalised(option.label), "place": option.place, "target": option.thing}
