"""`rulekit show`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from textwrap import dedent, indent

from rulekit.base.spans import Span
from rulekit.hosts.cli.options import GAME_HELP, add_json, add_set, load_game
from rulekit.hosts.terminal.output import say_json, say_lines
from rulekit.loader.components.cards import spelling
from rulekit.model.game import Game, Law, Reaction, Rule, Waiver, in_firing_order
from rulekit.view.english.grammar import indented_lines
from rulekit.view.english.rules import law_in_words, rule_in_words


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=GAME_HELP)
    parser.add_argument("--words", action="store_true", help="tell the logic in English, and not as code")
    add_set(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    game = load_game(args.game, args)
    if args.json:
        say_json(_as_json(game))
    else:
        say_lines(_words(game) if args.words else _lines(game))
    return 0


def _by_event(game: Game) -> dict[int, list[tuple[Rule, Reaction]]]:
    grouped: dict[int, list[tuple[Rule, Reaction]]] = {}
    for rule, reaction in game.reactions():
        if not reaction.is_upkeep:
            grouped.setdefault(reaction.event, []).append((rule, reaction))
    return {event: in_firing_order(pairs) for event, pairs in grouped.items()}


def _settings(game: Game) -> Iterator[tuple[str, str, str, Span]]:
    """The name, value and sentence of all that `set` can change, and the place that last set it."""
    for name, setting in game.parts.settings.items():
        value = spelling(game.parts, setting.type, setting.value)
        yield name, value, setting.sentence, game.declarations["setting", name][-1]
    for name, tokens in game.parts.tokens.items():
        yield name, str(tokens.count), "Tokens in the box.", game.declarations["tokens", name][-1]


def _laws(game: Game) -> Iterator[tuple[str, str, Span | None, Waiver | None]]:
    places = {law.name: law.span for law in game.laws}
    for name, sentence in game.law_sentences.items():
        yield name, sentence, places.get(name), game.waivers.get(name)


def _place(span: Span | None) -> str:
    if span is None:
        return "(built in)"
    return f"({span.file.name}:{span.line})" if span.file.path else f"({span.file.name})"


def _logic(reaction: Reaction) -> str:
    span = reaction.span
    return dedent(span.file.text[span.start - span.column + 1 : span.end]).expandtabs(2)


def _lines(game: Game) -> Iterator[str]:
    yield game.title
    yield "From " + ", ".join(file.name for file in game.files)
    if settings := list(_settings(game)):
        yield "\nSettings"
    for name, value, sentence, span in settings:
        yield f"  {name} = {value}  {_place(span)}" + (f"\n    {sentence}" if sentence else "")
    for event, pairs in _by_event(game).items():
        yield f"\nRules for `{game.events[event]}`, in firing order"
        for rule, reaction in pairs:
            yield f"  {rule.name}  {_place(rule.span)}\n    {rule.sentence}"
            yield indent(_logic(reaction), " " * 6)
    if without_logic := [rule for rule in game.rules if not rule.reactions]:
        yield "\nRules that need no logic"
    for rule in without_logic:
        yield f"  {rule.name}  {_place(rule.span)}\n    {rule.sentence}"
    yield "\nLaws"
    for name, sentence, place, waiver in _laws(game):
        yield f"  {name}  {_place(place)}\n    {sentence}"
        if waiver:
            yield f"    Waived {_place(waiver.span)}: {waiver.reason}"


def _words(game: Game) -> Iterator[str]:
    yield game.title
    told = [(rule, rule_in_words(game, rule)) for rule in game.rules]
    for heading, owners in (("Rules", told), ("Laws", [(law, law_in_words(game, law)) for law in game.laws])):
        yield f"\n{heading}"
        for owner, sentences in owners:
            yield f'\n  "{owner.sentence}"  {_place(owner.span)}'
            if isinstance(owner, Law) and (waiver := game.waivers.get(owner.name)):
                yield f"    Waived {_place(waiver.span)}: {waiver.reason}"
            yield from (f"    {line}" for line in indented_lines(sentences))


def _origin(span: Span | None) -> dict[str, object]:
    return {"file": span.file.name if span else None, "line": span.line if span else None}


def _as_json(game: Game) -> dict[str, object]:
    return {
        "id": game.id,
        "title": game.title,
        "players": list(game.players),
        "files": [file.name for file in game.files],
        "settings": [
            {"name": name, "value": value, "sentence": sentence, **_origin(span)}
            for name, value, sentence, span in _settings(game)
        ],
        "rules": [
            {
                "name": rule.name,
                "sentence": rule.sentence,
                **_origin(rule.span),
            }
            for rule in game.rules
        ],
        "events": [
            {"event": str(game.events[event]), "rules": [rule.name for rule, _ in pairs]}
            for event, pairs in _by_event(game).items()
        ],
        "laws": [
            {"name": name, "sentence": sentence, "waived": waiver.reason if waiver else None, **_origin(span)}
            for name, sentence, span, waiver in _laws(game)
        ],
    }
