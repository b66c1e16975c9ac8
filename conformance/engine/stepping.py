"""Plays a game on from a moment, an answer at a time."""

from attrs import evolve

from rulekit.engine.sources import Chance, Pick, Reveal


def answers_to(request):
    if isinstance(request, Reveal):
        return request.candidates
    if isinstance(request, Chance):
        return range(len(request.options))
    declining = [None] * request.optional
    if isinstance(request, Pick):
        return [*range(len(request.options)), *declining]
    return [*((seat, at) for seat, own in request.options.items() for at in range(len(own))), *declining]


def answered(moment, answer):
    return evolve(moment, answers=(*moment.answers, answer))
