"""Tells what one line of a variant does to its base."""

from rulekit.model.game import Game
from rulekit.syntax.tree import Node
from rulekit.view.wording import Wording, spaced

_TABLE_EDITS = {
    "change": "Something is changed in the {}.",
    "add_rows": "Something is added to the {}.",
    "remove_rows": "Something is removed from the {}.",
    "end_at": "The {} ends at another space.",
}
_SORTS = {"define": "term", "holdings": "things to keep track of", "limit": "limit on turns"}


def edit_in_words(line: Node, before: Game, after: Game) -> str:
    """`before` is the game without the line, and `after` the game with it."""
    node = line[0] if line.kind == "replace" else line
    names = [part.name for part in node if part.kind == "NAME"][: 2 if node.kind == "drop" else 1]
    sort, name = names[0] if node.kind == "drop" else node.kind, names[-1] if names else ""
    if sort in _TABLE_EDITS:
        return _TABLE_EDITS[sort].format(Wording(after).label(name).removeprefix("the "))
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
