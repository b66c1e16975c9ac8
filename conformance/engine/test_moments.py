"""A game that is stopped at any request and resumed on another machine is the same game."""

import pickle
from random import Random

import pytest

from conformance.engine.stepping import answered, answers_to
from conformance.random_games import random_game
from rulekit import load
from rulekit.base.errors import RuleFault
from rulekit.engine.bots.seeded import Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.moment import beginning, moment_of, resume
from rulekit.engine.sources import Chance, Pick, Race, Reveal, Source, Waiting

TURNS = 8


class Stopping(Source):
    """Bots, who also decide cards if `decides_cards`. With `stops`, every request is refused once."""

    def __init__(self, machine, random, *, decides_cards, stops):
        self.bots = Seeded(machine, 0)
        self.random, self.decides_cards, self.stops = random, decides_cards, stops
        self.refused = False

    def ask(self, answer, request):
        self.refused = self.stops and not self.refused
        if self.refused:
            raise Waiting(request)
        self.bots.reseed(self.random.getrandbits(32))
        return answer(request)

    def shuffle(self, cards):
        self.random.shuffle(cards)

    def reveal(self, request):
        return self.ask(lambda request: self.random.choice(request.candidates), request)

    def chance(self, request):
        return self.ask(self.bots.chance, request)

    def pick(self, request):
        return self.ask(self.bots.pick, request)

    def race(self, request):
        return self.ask(self.bots.race, request)


def fault_of(play):
    try:
        play()
    except RuleFault as fault:
        return str(fault)
    return None


def stop_and_go(game, seed):
    """Gives the kinds of request at which it stopped."""
    players, decides = game.players[seed % len(game.players)], bool(seed % 2)
    program = prepare(game, trace=True, laws=True, coverage=True)
    whole, *machines = (Machine(program, players) for _ in range(3))
    random, kinds = Random(seed), set()

    def at_once():
        whole.start(Stopping(whole, Random(seed), decides_cards=decides, stops=False))
        whole.play_turns(TURNS)

    def in_pieces():
        moment, refused = beginning(machines[0]), False
        while True:
            machines.reverse()
            source = Stopping(machines[0], random, decides_cards=decides, stops=True)
            source.refused = refused
            moment, waiting = resume(machines[0], moment, source, turns=TURNS)
            if not waiting:
                return
            kinds.add(type(waiting.request))
            copy, refused = pickle.loads(pickle.dumps(moment)), True
            assert (copy, hash(copy)) == (moment, hash(moment))
            moment = copy

    assert fault_of(in_pieces) == fault_of(at_once)
    last = machines[0]
    assert moment_of(last) == moment_of(whole)
    assert (last.steps, repr(last.breaches)) == (whole.steps, repr(whole.breaches))
    for point, one, other, all_hits in zip(
        program.points, *(m.hits for m in (*machines, whole)), strict=True
    ):
        # Each machine counts a `sometimes` once.
        assert (max(one, other) if point.kind == "sometimes" else one + other) == all_hits
    return kinds


@pytest.mark.parametrize("seeds", [range(16), pytest.param(range(16, 1000), marks=pytest.mark.slow)])
def test_stopping_at_every_request_and_resuming_elsewhere_gives_the_same_game(write, seeds):
    kinds = set()
    for seed in seeds:
        try:
            kinds |= stop_and_go(load(write(f"random-{seed}.rules", random_game(seed))), seed)
        except Exception as error:
            error.add_note(f"The game is random_game({seed}).")
            raise
    assert kinds == {Reveal, Chance, Pick, Race}


def test_a_game_can_be_answered_by_hand_on_machines_of_any_mode():
    game, random = load("ladybug"), Random(1)
    plain, told = Machine(prepare(game), 2), Machine(prepare(game, trace=True, laws=True), 2)
    moment, waiting = resume(plain, beginning(plain))
    while waiting:
        again, same = resume(told, moment)
        assert (again, answers_to(same.request)) == (moment, answers_to(waiting.request))
        following = [answered(moment, answer) for answer in answers_to(waiting.request)]
        assert len({moment, *following}) == len(following) + 1
        moment, waiting = resume(plain, random.choice(following))
    assert plain.over
    assert moment == moment_of(plain)


def test_a_run_stops_after_so_many_steps_or_turns():
    machine = Machine(prepare(load("ladybug")), 2)
    ready, _ = resume(machine, beginning(machine), Seeded(machine, 1), turns=0)
    assert ready == resume(machine, beginning(machine), Seeded(machine, 1), turns=0)[0] != beginning(machine)
    later, waiting = resume(machine, ready, Seeded(machine, 1), turns=3)
    assert (ready.position.turn, later.position.turn, waiting) == (0, 3, None)
