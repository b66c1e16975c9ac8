"""Builds a game's components in an order in which each finds the names that it needs."""

from collections.abc import Callable, Iterable

from rulekit.loader.components import (
    cards,
    dice_sets,
    grids,
    holdings,
    kinds,
    looks,
    routes,
    settings,
    tracks,
)
from rulekit.loader.components.cells import value_name
from rulekit.loader.components.copies import find_copies
from rulekit.loader.scope import Names
from rulekit.loader.variants.declarations import Declaration
from rulekit.loader.variants.merge import Merged


def build_components(names: Names, merged: Merged) -> None:
    def build(
        step: Callable[[Names, Declaration], object], declarations: Iterable[Declaration]
    ) -> list[Declaration]:
        built = []
        for declaration in declarations:
            with names.mistakes.declaring(declaration.node.span):
                step(names, declaration)
                built.append(declaration)
            if not built or built[-1] is not declaration:
                _excuse_tables(names, declaration)
        return built

    for counted in merged.all("cards", "die"):
        find_copies(counted, names.column_use)
    named_kinds = build(kinds.name_kind, merged.all("kind"))
    grids.declare_directions(names, [track.node for track in merged.all("track")])
    own_kinds = [die for die in merged.all("die") if kinds.is_own_kind(names, die)]
    dice = [die for die in merged.all("die") if die not in own_kinds] + build(kinds.name_kind, own_kinds)
    declared_tracks = build(tracks.name_spaces, [*merged.all("track"), *merged.all("path")])
    tracks.declare_space_names(names)
    grids.declare_squares(names)
    build(routes.build_route, merged.all("route"))
    build(settings.build_setting, settings.in_working_order(names, merged.all("setting")))
    build(settings.build_tokens, merged.all("tokens"))
    build(kinds.fill_kind, named_kinds)
    build(kinds.build_die, dice)
    build(tracks.build_track, declared_tracks)
    tracks.finish_spaces(names.parts)
    build(cards.build_cards, merged.all("cards"))
    build(dice_sets.build_dice, merged.all("dice"))
    cards.finish_cards(names.parts)
    build(holdings.build_holding, [*merged.all("pawns"), *merged.all("pile", "state")])
    build(looks.build_drawings, merged.all("drawings"))
    looks.looks_from_tables(names.parts)


def _excuse_tables(names: Names, declaration: Declaration) -> None:
    """The columns and names of a table that failed may be in other files than its declaration."""
    for table in [*declaration.tables(), *declaration.replaced_tables()]:
        named = (row["name"].text for row in table.rows if "name" in row)
        names.mistakes.excuse(" ".join([*table.headings, *map(value_name, named)]))
