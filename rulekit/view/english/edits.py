"""Tells what one line of a variant does to its base."""

from collections import Counter
from collections.abc import Iterator

from rulekit.model.game import Game, player_range
from rulekit.syntax.tree import Node
from rulekit.view.wording import Wording, listed, spaced

_TABLE_EDITS = {
    "change": "Something is changed in the {}.",
    "add_rows": "Something is added to the {}.",
    "remove_rows": "Something is removed from the {}.",
    "end_at": "The {} ends at another space.",
}
_MOST_TOLD, _MOST_GONE = 4, 12
_SORTS = {"define": "term", "holdings": "things to keep track of", "limit": "limit on turns"}


def edit_in_words(line: Node, before: Game, after: Game) -> str:
    """`before` is the game without the line, and `after` the game with it."""
    node = line[0] if line.kind == "replace" else line
    names = [part.name for part in node if part.kind == "NAME"][: 2 if node.kind == "drop" else 1]
    sort, name = names[0] if node.kind == "drop" else node.kind, names[-1] if names else ""
    if sort in _TABLE_EDITS:
        told = list(_table_changes(before, after))
        rest = [f"And {len(told) - _MOST_TOLD:,} more."] * (len(told) > _MOST_TOLD)
        lead = _TABLE_EDITS[sort].format(Wording(after).label(name).removeprefix("the "))
        return " ".join([lead, *told[:_MOST_TOLD], *rest])
    if before.players != after.players:
        return f"The game is for {player_range(after.players)}, and no longer {player_range(before.players)}."
    if (
        sort in ("set_setting", "setting", "tokens")
        and (was := _value(before, name))
        and (now := _value(after, name))
    ):
        return f'The setting "{spaced(name)}" is {now}, and no longer {was}.'
    if sort in ("rule", "ruling"):
        old, new = (
            next((rule.sentence for rule in game.rules if rule.name == name), None)
            for game in (before, after)
        )
        if None in (old, new):
            return f'This rule is {"dropped" if new is None else "new"}: "{new or old}"'
        return f'This rule now {"works differently" if old == new else "reads"}: "{new}"'
    what = _SORTS.get(sort, spaced(sort.removeprefix("drop_"))) + f' "{spaced(name)}"' * (
        name not in ("", sort)
    )
    verb = "replaces" if line.kind == "replace" else "drops" if line.kind.startswith("drop") else "adds"
    return f"The variant {verb} the {what}."


def _table_changes(before: Game, after: Game) -> Iterator[str]:
    old, new = (Counter(map(Wording(game).card, range(len(game.parts.cards)))) for game in (before, after))
    if gone := [card for card in old if card not in new]:
        more = [f"{len(gone) - _MOST_GONE:,} more"] * (len(gone) > _MOST_GONE)
        yield f"There is no longer any {listed([*gone[:_MOST_GONE], *more], 'or')}."
    for card, count in new.items():
        if old[card] != count:
            yield f"The game has {count:,} of {card}, and no longer {old[card]:,}."
    was, now = _spaces(before), _spaces(after)
    for number in sorted(was.keys() | now.keys()):
        if number not in was or number not in now:
            yield f"Space {number} is {f'new: {now[number]}' if number in now else 'gone'}."
        elif was[number] != now[number]:
            yield f"Space {number} is now {now[number]}, and no longer {was[number]}."


def _spaces(game: Game) -> dict[int, str]:
    words, told = Wording(game), {}
    for track in game.parts.tracks.values():
        for space in (game.parts.spaces[number] for number in track.spaces):
            cells = (
                words.cell(column, space.cells[name], track.name) for name, column in track.columns.items()
            )
            links = listed([*map(str, track.links.get(space.number, ()))])
            text = ", ".join(filter(None, [spaced(space.name), *cells, links and f"linked to {links}"]))
            told[space.number] = f'"{text}"' if text else "plain"
    return told


def settings_in_words(game: Game) -> list[str]:
    names = [*game.parts.settings, *game.parts.tokens]
    return [f'The setting "{spaced(name)}" is {_value(game, name)}.' for name in names]


def _value(game: Game, name: str) -> str:
    words = Wording(game)
    if setting := game.parts.settings.get(name):
        seats = (
            f" ({words.value(setting.type, value)} for {words.player(seat)})"
            for seat, value in enumerate(setting.by_seat)
            if value != setting.value
        )
        return words.value(setting.type, setting.value) + "".join(seats)
    return f"{tokens.count:,}" if (tokens := game.parts.tokens.get(name)) else ""
