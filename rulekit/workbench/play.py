"""The requests of the Play screen.

A game under way is the text of its replay. It comes with the request as `saved`, and goes back as `saved` and
`export`, which the server keeps to itself. All else in a response is what the people at the screen may see.
"""

import json
import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, evolve, frozen

from rulekit.base.errors import InputError
from rulekit.core.program import Program
from rulekit.engine.bots.seeded import Seat, all_bot_names, bot_name
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import Replay, parse_replay, replay_of, replay_text
from rulekit.engine.sources import Pick, Race
from rulekit.loader import library
from rulekit.model import logic
from rulekit.pictures.symbols import seat_colour
from rulekit.play.decision import decision_for
from rulekit.play.numbers import NotOffered, numbers_of
from rulekit.play.seating import BOT, PERSON, Seating, saved_setting, setting_to_save, sitters_from
from rulekit.play.undo import before_turn, undone
from rulekit.view.build import view_of
from rulekit.workbench import play_prompts as prompts
from rulekit.workbench.play_frames import Film, is_shown_to, story
from rulekit.workbench.play_match import Given, PageMatch, Standing
from rulekit.workbench.query import Handler, Json, Query, source_json
from rulekit.workbench.tabletop import Tabletop

_NAME = Path("The game under way")
_MOST_RULES_CACHED = 4


@frozen
class _Rules:
    """`key` changes when any rule file or table does."""

    key: str
    program: Program
    tabletop: Tabletop


@frozen
class _Saved:
    """`version` is new after each change, and `rules` is the key of the rules that it was played by."""

    replay: Replay
    seating: Seating
    seed: int
    rules: str
    version: str = ""
    standing: Standing = Factory(Standing)

    def text(self) -> str:
        own = {"rules": self.rules, "version": self.version, **asdict(self.standing)}
        return self.export(workbench=own)

    def export(self, **more: Json) -> str:
        game = self.replay.game
        replay = evolve(
            self.replay,
            game=f"./{game}" if game.lower().endswith(library.SUFFIX) and not game.startswith("./") else game,
            extra=setting_to_save(self.seating, self.seed) | more,
        )
        return replay_text(replay, Path())


_cached: dict[str, _Rules] = {}
# The latest game by its saved text, so that a move need not play it again from the start.
_latest: dict[str, "_Round"] = {}


def _rules(query: Query) -> _Rules:
    parts = query.game, query.request.get("texts"), query.request.get("stamps", secrets.token_hex())
    key = sha256(json.dumps(parts).encode()).hexdigest()[:16]
    if key not in _cached:
        if len(_cached) >= _MOST_RULES_CACHED:
            _cached.clear()
        game = query.load()
        _cached[key] = _Rules(key, prepare(game, trace=True), Tabletop(game))
    return _cached[key]


def _setup(query: Query) -> Json:
    """What holds for every game of these rules."""
    game = query.load()
    sentences = {bot.name: bot.sentence for bot in game.bots}
    return {
        "title": game.title,
        "players": [game.players[0], game.players[-1]],
        "colours": [seat_colour(seat) for seat in range(game.players[-1])],
        "bots": [{"name": name, "sentence": sentences.get(name, "")} for name in all_bot_names(game)],
        "has_race": any(isinstance(found, logic.RaceFor) for found in game.statements()),
        "has_choices": any(isinstance(found, logic.Choose) for found in game.statements()),
        "rules": {r.name: {"sentence": r.sentence, "source": source_json(r.span)} for r in game.rules},
        "art": Tabletop(game).art(),
    }


def _play(query: Query) -> Json:
    """`act` is one of look, peek, new, turn, answer, unpick, race, undo, accept and save.

    An act on another `version` than the saved one is out of date, and counts as a look.
    """
    rules, act = _rules(query), query.get("act", str)
    if act == "new":
        return _Round(rules, _new_game(query, rules)).respond(changed=True)
    if not (text := query.get("saved", str)):
        return {"prompt": {"kind": "none"}}
    now = _latest.pop(text, None)
    saved = now.saved if now else _read(text, query.game)
    if act == "save":
        return {"export": saved.export()}
    if query.request.get("version") != saved.version:
        act = "look"
    if saved.rules != rules.key:
        return _under_edited_rules(rules, saved, accepts=act == "accept")
    return _act(query, rules, now or _Round(rules, saved), act)


def _act(query: Query, rules: _Rules, now: "_Round", act: str) -> Json:
    match, saved, waiting = now.match, now.saved, now.match.waiting
    claimed = query.request.get("seat") if query.request.get("version") == saved.version else None
    looking = waiting.seat if isinstance(waiting, Pick) and waiting.seat == claimed else None
    if act == "undo" and (earlier := now.undone()):
        is_listing = isinstance(waiting, Pick) and waiting.several and waiting.several.chosen
        before = _Round(rules, evolve(saved, replay=earlier, standing=Standing()))
        return before.respond(looking if is_listing else None, changed=True)
    if act == "turn" and not (waiting or match.fault or match.is_concluded):
        looking = claimed if claimed in saved.seating.people and claimed == match.look_ahead().seat else None
        return now.go_on(Given(), looking, turns=1).respond(looking, changed=True)
    if act == "answer" and isinstance(waiting, Pick):
        try:
            given = Given([_answer(query, match.machine, waiting)])
        except NotOffered as error:
            response = now.respond(looking)
            if numbers := response["prompt"].get("numbers"):
                numbers["problem"] = str(error)
            return response
        # A choice that needed no curtain was made with everybody watching.
        looking = waiting.seat if prompts.is_private(match, waiting) else None
        now.go_on(given, looking)
        is_a_new_deal = any(now.has_learnt(seat) for seat in saved.seating.people if seat != looking)
        return now.respond(None if is_a_new_deal else looking, changed=True)
    if act == "peek" and claimed in saved.seating.people:
        return now.respond(claimed, peeks=True)
    if act == "unpick" and isinstance(waiting, Pick) and waiting.several:
        return _unpick(rules, saved, waiting, _place(query, len(waiting.several.chosen)))
    if act == "race" and isinstance(waiting, Race):
        return now.go_on(_in_race(query, match, waiting)).respond(changed=True)
    return now.respond(looking)


def _answer(query: Query, machine: Machine, request: Pick) -> int | None:
    numbers = numbers_of(machine.game, request)
    if request.optional and query.request.get("typed" if numbers else "option") is None:
        return None
    if numbers:
        return numbers.answer(query.get("typed", str))
    options = decision_for(machine, request).options
    return options[_place(query, len(options))].index


def _place(query: Query, count: int) -> int:
    if not 0 <= (place := query.get("option", int)) < count:
        raise InputError("There is no such option.")
    return place


def _in_race(query: Query, match: PageMatch, race: Race) -> Given:
    given = Given(seconds=query.get("milliseconds", int) / 1000)
    if query.request.get("passes") and race.optional:
        given.passes = True
    elif "seat" in query.request and (own := race.options.get(seat := query.get("seat", int))):
        given.press = (
            seat,
            prompts.shown_order(match.machine, seat, race.choice, own)[_place(query, len(own))],
        )
    return given


def _unpick(rules: _Rules, saved: _Saved, request: Pick, place: int) -> Json:
    """Takes one item out of a list that is being chosen, by choosing the others again."""
    assert request.several
    chosen, answers = request.several.chosen, saved.replay.answers
    saved = evolve(saved, replay=evolve(saved.replay, answers=answers[: len(answers) - len(chosen) + place]))
    now = _Round(rules, saved)
    for item in chosen[place + 1 :]:
        if isinstance(waiting := now.match.waiting, Pick) and item in waiting.options:
            now.go_on(Given([waiting.options.index(item)]))
    return now.respond(request.seat, changed=True)


def _new_game(query: Query, rules: _Rules) -> _Saved:
    game, names, bots = rules.program.game, [], []
    seats = query.get("seats", list)
    game.check_players(len(seats))
    for seat in seats:
        match seat:
            case {"bot": str(bot), "speed": int(speed) | float(speed)}:
                names.append(BOT)
                bots.append(Seat(bot_name(game, bot), speed))
            case {"name": str(name)} if name.strip().lower() != BOT:
                names.append(name.strip() or PERSON)
            case _:
                raise InputError(f"Each seat needs a bot, or a person who is not called `{BOT}`.")
    seating = Seating(sitters_from(names, len(seats)), tuple(bots))
    start = replay_of(Machine(rules.program, len(seats)), ())
    return _Saved(start, seating, secrets.randbits(48), rules.key)


def _read(text: str, game: str) -> _Saved:
    with suppress(InputError, KeyError, TypeError, ValueError):
        replay = evolve(parse_replay(text.encode(errors="replace"), _NAME), game=game)
        if setting := saved_setting(replay, _NAME):
            own = replay.extra["workbench"]
            standing = Standing(int(own["number"]), [*map(int, own["gone"])])
            return _Saved(replay, *setting, own["rules"], own["version"], standing)
    raise InputError("The game that was under way cannot be read. Begin a new game.")


def _under_edited_rules(rules: _Rules, saved: _Saved, *, accepts: bool) -> Json:
    """Where they part from the game, the people are asked."""
    game, replay = rules.program.game, saved.replay
    if replay.players not in game.players:
        return {"version": saved.version, "prompt": {"kind": "changed", "turn": None}}
    turn = retell(Machine(rules.program, replay.players), replay, replay.turns).differs
    if turn is not None and not accepts:
        return {"version": saved.version, "prompt": {"kind": "changed", "turn": turn}}
    bots = tuple(
        bot if bot.bot in all_bot_names(game) else evolve(bot, bot=None) for bot in saved.seating.bots
    )
    saved = evolve(saved, rules=rules.key, seating=evolve(saved.seating, bots=bots))
    if turn is not None:
        saved = evolve(saved, replay=before_turn(replay, turn), standing=Standing())
    return _Round(rules, saved).respond(changed=True)


class _Round:
    """A saved game, played up to where it stands."""

    def __init__(self, rules: _Rules, saved: _Saved) -> None:
        self._rules, self.saved = rules, saved
        machine = self._machine = Machine(rules.program, saved.replay.players)
        standing = Standing(saved.standing.number, [*saved.standing.gone])
        self.match = PageMatch(machine, saved.seating, saved.seed, saved.replay.answers, standing)
        self._turns = saved.replay.turns
        self.match.play(self._turns, Given())
        self._films: dict[tuple[int, ...], Film] = {}
        # How many steps the people knew of before.
        self._told = len(machine.steps)

    def go_on(self, given: Given, looking: int | None = None, *, turns: int = 0) -> "_Round":
        """Films it for all the people and for the one who is looking, as either may get to see it."""
        machine, everybody = self._machine, self.saved.seating.audience
        self._told, self._turns = len(machine.steps), self._turns + turns
        audiences = {everybody, everybody if looking is None else (looking,)}
        tabletop, people = self._rules.tabletop, self.saved.seating.people
        self._films = {seats: Film(machine, tabletop, seats, people, self._told) for seats in audiences}

        def after_step() -> None:
            for film in self._films.values():
                film.after_step()

        assert machine.narrator
        machine.narrator.after_step = after_step
        self.match.play(self._turns, given)
        machine.narrator.after_step = None
        return self

    def _save(self) -> str:
        machine, match = self._machine, self.match
        # A round's first step comes before its turn is counted.
        self._turns = (
            min(self._turns, machine.game.turn_limit) if match.waiting or match.fault else machine.state.turn
        )
        replay = evolve(replay_of(machine, match.recorder.answers), turns=self._turns)
        if match.fault:
            # The turn may have been all but endless.
            replay = evolve(replay, steps=before_turn(replay, machine.state.turn).steps)
        self.saved = evolve(self.saved, replay=replay, version=secrets.token_hex(8), standing=match.standing)
        text = self.saved.text()
        _latest.clear()
        _latest[text] = self
        return text

    def undone(self) -> Replay | None:
        match = self.match
        replay = replay_of(self._machine, match.recorder.answers)
        return undone(replay, match.seating.people, in_mid_turn=match.waiting is not None)

    def respond(self, looking: int | None = None, *, changed: bool = False, peeks: bool = False) -> Json:
        """`looking` is who has the screen to themselves. They keep it while it is their business."""
        machine, match, seating = self._machine, self.match, self.saved.seating
        # What is shown to everybody calls everybody back to the screen.
        has_showing = any(film.has_showing for film in self._films.values())
        looking = looking if len(seating.people) > 1 and not has_showing else None
        prompt, looking = ({"kind": "hide", "seat": looking}, looking) if peeks else self._prompt(looking)
        seats = seating.audience if looking is None else (looking,)
        film, tabletop = self._films.get(seats), self._rules.tabletop
        offers = prompt is not None and prompt["kind"] in ("choice", "race")
        response: Json = {
            "scene": tabletop.scene(view_of(machine, seats, match.waiting if offers else None)),
            # In a race the table has to show at the moment when the clock starts.
            "frames": film.frames if film and not isinstance(match.waiting, Race) and not match.fault else [],
            "story": story(machine, seats),
            "can_undo": self.undone() is not None,
            "people": seating.people,
            "looking": looking,
            # So that the page can put a hand away at once, and with no server.
            "shared_scene": None if looking is None else tabletop.scene(view_of(machine, seating.audience)),
        }
        response["prompt"] = prompt or self._next_turn()
        is_covered = response["prompt"]["kind"] == "pass"
        response["waits_for_tap"] = bool(film and (film.is_cut or (has_showing and is_covered)))
        scenes = response["scene"], response["shared_scene"], *(f["scene"] for f in response["frames"])
        cards = tabletop.pictures_in(filter(None, scenes))
        kept = {"saved": self._save()} if changed else {}
        self._films, self._told = {}, len(machine.steps)
        return {**_named(response, seating), "cards": cards, "version": self.saved.version, **kept}

    def _prompt(self, looking: int | None) -> tuple[Json | None, int | None]:
        """None between two turns. With it comes whose eyes alone the response is for."""
        machine, match, seating = self._machine, self.match, self.saved.seating
        waiting = match.waiting
        asked = waiting.seat if isinstance(waiting, Pick) else None
        peeking = [seat for seat in seating.people if seat != asked and self._has_peeked(seat)]
        if peeking and looking is None and not (match.fault or match.is_concluded):
            return {"kind": "pass", "seat": peeking[0], "act": "peek"}, None
        if isinstance(waiting, Pick) and not prompts.is_private(match, waiting):
            if looking is None or looking == waiting.seat or not self.has_learnt(looking):
                return prompts.choice_prompt(machine, waiting), None
        elif isinstance(waiting, Pick) and looking == waiting.seat:
            return prompts.choice_prompt(machine, waiting), looking
        if match.fault:
            return prompts.fault_prompt(machine, match.fault), None
        if match.is_concluded:
            return prompts.end_prompt(machine, seating), None
        if looking is not None and self.has_learnt(looking):
            return {"kind": "hide", "seat": looking}, looking
        if isinstance(waiting, Pick):
            return {"kind": "pass", "seat": waiting.seat, "act": "look"}, None
        return (prompts.race_prompt(match, waiting) if waiting else None), None

    def _has_peeked(self, seat: int) -> bool:
        """Whether they have just been shown something that another person has not."""
        shown = (step for step in self._machine.steps[self._told :] if is_shown_to(step, seat))
        return any(not is_shown_to(step, other) for step in shown for other in self.saved.seating.people)

    def has_learnt(self, seat: int) -> bool:
        """Of their own choice they need not be told."""
        steps, since = self._machine.steps, self._told
        while since < len(steps) and steps[since].kind in ("choice", "decline", "set", "rule"):
            since += 1
        return prompts.has_learnt(self._machine, self.saved.seating, seat, since)

    def _next_turn(self) -> Json:
        machine, seating = self._machine, self.saved.seating
        private = [seat for seat in seating.people if prompts.has_secrets(machine, seating, seat)]
        coming = self.match.look_ahead()
        if coming.seat in private:
            return {"kind": "pass", "seat": coming.seat, "act": "turn"}
        is_awaited = coming.seat in seating.people and coming.needs_nod
        return {"kind": "turn" if is_awaited else "going", "seat": coming.seat}


def _named(value: Any, seating: Seating) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "source" else _named(item, seating) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_named(item, seating) for item in value]
    return seating.named(value) if isinstance(value, str) and "Player " in value else value


HANDLERS: dict[str, Handler] = {"play_setup": _setup, "play": _play}
