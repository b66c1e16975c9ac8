"""What a variant does differently. Only the new values are given, so that nobody plays by the old."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from attrs import frozen

from rulekit.model.components import Components, Track
from rulekit.model.game import BUILTIN_LAWS, Game, player_range
from rulekit.model.rule_analysis import logic_of
from rulekit.model.types import PLAYER, empty_value
from rulekit.pictures.cards import both_sides
from rulekit.pictures.spaces import described, space_picture
from rulekit.pictures.svg import Picture
from rulekit.pictures.symbols import Theme
from rulekit.rulebook.contents import card_sets, course_of, dice_needed, setting_rows, tokens_told, way_told
from rulekit.view.wording import capitalised, counted, listed, spaced

NEW, CHANGED, DROPPED = "New", "Changed", "Dropped"
# More would not fit on the one sheet.
_MOST_PICTURED = 8


@frozen
class Novelty:
    """`rule` is the name of the rule that the text is from."""

    mark: str
    text: str
    picture: Picture | None = None
    rule: str = ""


@frozen
class Novelties:
    """The marks are for the rest of the page: by a rule's name, a space's number and a card's face."""

    listed: tuple[Novelty, ...]
    rules: Mapping[str, str]
    spaces: frozenset[int]
    cards: Mapping[str, str]
    settings: Mapping[str, str]


NO_CHANGES = Novelties((), {}, frozenset(), {}, {})


def changes_of(game: Game, base: Game, holding: Collection[str]) -> Novelties:
    """`holding` names the laws that play bears out."""
    theme, old = Theme(game), Theme(base)
    now, was = game.parts, base.parts
    before = {rule.name: (rule.sentence, logic_of(base, rule)) for rule in base.rules}
    rules = {}
    listing = [Novelty(CHANGED, game.about)] if game.about not in (base.about, "") else []
    for rule in game.rules:
        if before.pop(rule.name, None) != (rule.sentence, logic_of(game, rule)):
            rules[rule.name] = CHANGED if any(rule.name == found.name for found in base.rules) else NEW
            listing.append(Novelty(rules[rule.name], rule.sentence, rule=rule.name))
    settings = {
        name: CHANGED if name in was.settings else NEW
        for name, found in now.settings.items()
        if name not in was.settings
        or (was.settings[name].value, was.settings[name].by_seat) != (found.value, found.by_seat)
    }
    spaces = frozenset(n for n in now.spaces if n not in was.spaces or _space(theme, n) != _space(old, n))
    faces, old_faces = (_cards_by_face(parts) for parts in (now, was))
    cards = {face: CHANGED if old_faces[face] else NEW for face in faces if faces[face] != old_faces[face]}
    dropped = (rule for rule in base.rules if rule.name in before)
    said = " ".join(rule.span.text.lower() for rule in game.rules if rule.name in rules)
    listing += [
        *_of_the_table(game, base, theme),
        *(
            Novelty(settings[row.name], f"{row.meaning}: {row.value}.")
            for row in setting_rows(theme)
            if row.name in settings and f"{{{row.name}}}" not in said
        ),
        *_of_the_board(theme, was, spaces),
        *_of_the_cards(theme, old, faces, old_faces),
        *(Novelty(DROPPED, rule.sentence) for rule in dropped),
        *_of_the_laws(game, base, holding),
    ]
    return Novelties(tuple(listing), rules, spaces, cards, settings)


def _cards_by_face(parts: Components) -> Counter[str]:
    return Counter(parts.cards[card].face for cards in card_sets(parts) for card in cards.cards)


def _space(theme: Theme, number: int) -> object:
    parts = theme.parts
    space, rule = parts.spaces[number], theme.rules_of_spaces.get(number)
    filled = {
        name: cell
        for name, cell in space.cells.items()
        if cell != empty_value(parts.space_columns[name].type)
    }
    track = parts.tracks.get(space.track)
    return space.name or (rule and rule.name), filled, track.links.get(number) if track else None


def _of_the_table(game: Game, base: Game, theme: Theme) -> Iterator[Novelty]:
    now, was, words = game.parts, base.parts, theme.wording
    if game.players != base.players:
        yield Novelty(CHANGED, f"The game is for {player_range(game.players)}.")
    for name, tokens in now.tokens.items():
        if name not in was.tokens or any(
            was.tokens[name].count_for(n) != tokens.count_for(n) for n in game.players
        ):
            text = f"Play with {tokens_told(words, tokens)}."
            yield Novelty(CHANGED if name in was.tokens else NEW, text, theme.token(name))
    old_dice = list(dice_needed(Theme(base)))
    for name, text in dice_needed(theme):
        faces = now.dice[name].faces
        if (name, text) not in old_dice or was.dice[name].faces != faces:
            picture = theme.die_face(name, faces[-1])
            yield Novelty(CHANGED if name in was.dice else NEW, f"Play with {text}.", picture)
    secrets = {(variable.holder, variable.name): variable.secret for variable in was.variables}
    for variable in now.variables:
        if secrets.get((variable.holder, variable.name), variable.secret) != variable.secret:
            sight = "is kept secret" if variable.secret else "is open for all to see"
            yield Novelty(CHANGED, f"Each player's {words.label(variable.name)} {sight}.")
    for name, kind in now.kinds.items():
        old = was.kinds.get(name)
        if name not in now.dice and old and (old.values, old.rows) != (kind.values, kind.rows):
            yield Novelty(CHANGED, f"{capitalised(words.label(name))}: see the contents for the new list.")
    each, each_before = (sum(pawn.owner == 0 for pawn in parts.pawns) for parts in (now, was))
    if each and each != each_before:
        yield Novelty(CHANGED, f"Each player has {counted(each, words.label('pawn'))}.")
    gone = [
        Theme(base).wording.label(name).rpartition("/")[2]
        for old_things, things in (
            (was.tokens, now.tokens),
            (was.dice, now.dice),
            (was.card_sets, now.card_sets),
            (was.tracks, now.tracks),
            (was.routes, now.routes),
        )
        for name in old_things
        if name not in things
    ]
    if gone:
        yield Novelty(DROPPED, f"{capitalised(listed(gone))}.")


def _shape(track: Track) -> object:
    return track.spaces, track.leaves, track.joins, track.loops, track.row_length, track.shape


def _of_the_board(theme: Theme, was: Components, changed: frozenset[int]) -> Iterator[Novelty]:
    parts, words = theme.parts, theme.wording
    for name, track in parts.tracks.items():
        old = was.tracks.get(name)
        if not old or _shape(old) != _shape(track):
            yield Novelty(CHANGED if old else NEW, course_of(words, track))
    for name, route in parts.routes.items():
        before = was.routes.get(name)
        for seat, way in enumerate(route.ways[: theme.most_players]):
            if not before or (before.ways[seat : seat + 1], before.loops) != ((way,), route.loops):
                whose = words.belonging(PLAYER, seat, words.label(name))
                yield Novelty(
                    CHANGED if before else NEW, f"{whose}, in order: {way_told(theme, route, seat)}."
                )
    if len(changed) > _MOST_PICTURED:
        yield Novelty(CHANGED, f"{len(changed)} spaces are different. Each has a star on the board.")
        return
    for number in sorted(changed):
        text = f"Space {theme.space_name(number)}: {described(theme, parts.spaces[number])}."
        if (own := parts.tracks.get(parts.spaces[number].track)) and number in own.links:
            text += f" It is linked to {listed([*map(words.space, own.links[number])]) or 'nothing'}."
        yield Novelty(CHANGED if number in was.spaces else NEW, text, space_picture(theme, number))


def _of_the_cards(theme: Theme, old: Theme, faces: Counter[str], before: Counter[str]) -> Iterator[Novelty]:
    kept = {card.set_name for card in theme.parts.cards}
    added = faces - before
    removed = before - faces - Counter(card.face for card in old.parts.cards if card.set_name not in kept)
    for mark, verb, counts, owner in ((NEW, "Add", added, theme), (CHANGED, "Take out", removed, old)):
        first_of = {card.face: index for index, card in enumerate(owner.parts.cards)}
        if len(counts) > _MOST_PICTURED:
            yield Novelty(
                mark, f"{verb} {counted(counts.total(), 'card')}: the contents show the deck as it now is."
            )
            continue
        for face, count in counts.items():
            picture = both_sides(owner, first_of[face])
            yield Novelty(mark, f"{verb} {counted(count, 'card')}: {picture.alt.removesuffix('.')}.", picture)


def _of_the_laws(game: Game, base: Game, holding: Collection[str]) -> Iterator[Novelty]:
    sentences = BUILTIN_LAWS | {law.name: law.sentence for law in game.laws}
    for name, waiver in game.waivers.items():
        if name not in base.waivers:
            yield Novelty("Waived", f"“{sentences.get(name, spaced(name))}” {waiver.reason}")
    for name in sorted((base.waivers.keys() - game.waivers.keys()) & set(holding)):
        yield Novelty("True again", sentences[name])
