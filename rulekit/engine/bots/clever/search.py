"""A driver for information set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Every playout begins from a guess of its own. A node is one player's choice, and is found by a hash of what
that player could tell it by: the rolls and open choices since the root, its own secret ones, and its options.
It all goes in whole numbers, so that both back ends choose alike.
"""

from rulekit.backends.wasm.runtime.games import FAULTED, FINISHED, UNFINISHED, play_game
from rulekit.backends.wasm.runtime.primitives import program, restore_state, scratch, state
from rulekit.base import limits
from rulekit.core.prelude.primitives import NONE, GameOver, RaisedFault, joined
from rulekit.core.state import STARTS
from rulekit.engine.bots.clever.guess import (
    TO_DECIDE,
    check_view,
    comes_next,
    deal,
    find_option,
    random_below,
    save_start,
    scripted_answer,
    shuffle_as_seen,
)
from rulekit.engine.bots.clever.tree import (
    MOST_DEPTH,
    UNKNOWN,
    back_up,
    best_at_root,
    clear_tree,
    has_safe_lead,
    node_for,
    outcome_now,
    prove,
    select,
)

# Where a playout is: on its way to the choice to decide, in the tree, or past it.
REPLAYING, IN_TREE, PAST_TREE = range(3)
# How a question's options are told apart.
PLAIN, CARDS, OPAQUE = range(3)

# Shortcuts may stop a playout that is in order, and the search must then be made without them.
NO_GUESS_FITS, STOPPED = -1, -2
GUESSES_PER_PLAYOUT = 20
# A playout is cut off after this many turns, or this much work.
MOST_TURNS, MOST_WORK = 1_000, limits.WORK_PER_TURN
HASH_MODULUS, HASH_MULTIPLIER = 2**40, 4_194_301


def search(playouts: int) -> int:
    """The best of the root's options. One past the last is to decline."""
    save_start()
    clear_tree(playouts)
    last_fitting = 0
    for done in range(1, playouts + 1):
        fitted = False
        guesses = 0
        while not fitted and guesses < GUESSES_PER_PLAYOUT:
            seed = scratch.seed
            fitted = play_out(0)
            last_fitting = seed if fitted else last_fitting
            guesses += 1
        if not fitted and last_fitting != 0:
            seed = scratch.seed
            scratch.seed = last_fitting
            play_out(seed)
        if scratch.is_stopped:
            return STOPPED
        is_settled = scratch.is_solved
        if not is_settled and 2 * done > playouts and done % 8 == 0:
            is_settled = has_safe_lead(playouts - done)
        if is_settled:
            break
    if last_fitting == 0:
        return NO_GUESS_FITS
    return best_at_root()


def play_out(seed_after: int) -> bool:
    """Says whether the guess fitted. At the root, any `seed_after` but 0 becomes the seed."""
    ending = play_guess(seed_after)
    if scratch.stage == REPLAYING:
        return False
    first_turn = state.turn
    last_turn = min(first_turn + MOST_TURNS, scratch.turn_limit)
    work = 0
    while ending == UNFINISHED and scratch.stage == IN_TREE and work < MOST_WORK:
        if state.phase == STARTS and state.turn >= last_turn:
            break
        ending = play_asking_step()
        if state.phase == STARTS:
            work += limits.WORK_PER_TURN - state.work
    if ending == UNFINISHED and scratch.stage == PAST_TREE:
        ending = play_at_random(last_turn, work)
    scratch.turns += state.turn - first_turn
    outcome = scratch.known_outcome
    if outcome == UNKNOWN:
        outcome = outcome_now(ending == FINISHED, state.turn - first_turn)
        if ending == FINISHED and scratch.is_certain:
            prove(outcome)
    back_up(outcome)
    return True


def play_asking_step() -> int:
    try:
        try:
            program.asking_step()
        except GameOver:
            program.asking_end_game()
    except RaisedFault:
        return FAULTED
    return FINISHED if state.over else UNFINISHED


def play_at_random(last_turn: int, work: int) -> int:
    program.resume()
    ending = play_game(state.turn)
    while ending == UNFINISHED and state.turn < last_turn and work < MOST_WORK:
        ending = play_game(state.turn + 1)
        work += limits.WORK_PER_TURN - state.work
    if scratch.has_shortcuts and (ending == FAULTED or work >= MOST_WORK):
        scratch.is_stopped = True
    return ending


def play_guess(seed_after: int) -> int:
    """Plays the step under way."""
    restore_state(0)
    scratch.seed_after = seed_after
    scratch.stage = REPLAYING
    scratch.line = 0
    scratch.depth = 0
    scratch.path = 0
    scratch.known_outcome = UNKNOWN
    # Whether the answers in the tree alone settle how the playout goes.
    hidden = scratch.lots_length + scratch.mixes_length + scratch.dice_length + scratch.secret_cells_length
    scratch.is_certain = hidden == 0
    for seat in range(0, state.players):
        scratch.secret_paths[seat] = 0
    try:
        deal()
    except RaisedFault:
        return FAULTED
    return play_asking_step()


def descend(node: int, seat: int) -> int:
    """A playout ends at an answer whose outcome is proved."""
    answer = select(node, seat)
    if scratch.known_outcome != UNKNOWN:
        raise RaisedFault(0, "proved")
    if scratch.depth == MOST_DEPTH:
        scratch.stage = PAST_TREE
    return answer


def hashed(so_far: int, value: int) -> int:
    return (so_far * HASH_MULTIPLIER + 1 + value % HASH_MODULUS) % HASH_MODULUS


def with_option(so_far: int, question: int, options: list[int], index: int) -> int:
    if index == NONE or scratch.sorts[question] == OPAQUE:
        return hashed(so_far, -2 if index == NONE else index)
    option = options[index]
    if option == NONE:
        return hashed(so_far, -3)
    if scratch.sorts[question] == CARDS:
        return hashed(so_far, state.where[option] * limits.CARDS + scratch.twins[option])
    return hashed(so_far, option)


def note_answer(question: int, seat: int, options: list[int], index: int) -> None:
    if scratch.is_secret[question]:
        scratch.is_certain = False
        path = with_option(scratch.secret_paths[seat], question, options, index)
        scratch.secret_paths[seat] = path
    else:
        path = hashed(scratch.path, seat)
        path = with_option(path, question, options, index)
        scratch.path = path


def any_answer(question: int, options: list[int]) -> int:
    answers = len(options) + scratch.is_optional[question]
    if answers == 1:
        return 0
    scratch.is_certain = False
    index = random_below(answers)
    return index if index < len(options) else NONE


def answer_at_root(question: int, seat: int, options: list[int]) -> int:
    check_view(options)
    scratch.stage = IN_TREE
    if scratch.seed_after != 0:
        scratch.seed = scratch.seed_after
    answer = descend(0, seat)
    index = NONE
    if answer < len(options):
        index = find_option(options, scratch.root_options[2 * answer], scratch.root_options[2 * answer + 1])
    note_answer(question, seat, options, index)
    return index


def answer_in_tree(question: int, seat: int, options: list[int]) -> int:
    answers = len(options) + scratch.is_optional[question]
    index = 0
    if answers > 1:
        key = hashed(scratch.path, scratch.secret_paths[seat])
        key = hashed(key, question * limits.PLAYERS + seat)
        for at in range(0, len(options)):
            key = with_option(key, question, options, at)
        node = node_for(key, answers)
        # A playout adds one node, and leaves the tree there.
        if node == NONE or scratch.node_visits[node] == 0:
            scratch.stage = PAST_TREE
        if node == NONE:
            return any_answer(question, options)
        index = descend(node, seat)
        index = index if index < len(options) else NONE
    note_answer(question, seat, options, index)
    return index


def ask_pick(question: int, seat: int, options: list[int]) -> int:
    if scratch.stage == PAST_TREE:
        return any_answer(question, options)
    if scratch.stage == IN_TREE:
        return answer_in_tree(question, seat, options)
    if scratch.is_secret[question] and seat != scratch.seat:
        return any_answer(question, options)
    fits = comes_next(question, seat)
    if not fits:
        # The script leaves out where others declined, if the player was not told of it.
        if scratch.is_optional[question] and seat != scratch.seat:
            return NONE
        raise RaisedFault(0, "misfit")
    if scratch.script[scratch.line + 2] == TO_DECIDE:
        return answer_at_root(question, seat, options)
    return scripted_answer(options)


def ask_race(
    question: int, tried: list[int], racers: list[int], able: list[int], offers: list[list[int]]
) -> list[int]:
    """Everybody is equally fast, and gets one try."""
    scratch.is_certain = False
    is_scripted = scratch.stage == REPLAYING and not scratch.is_secret[question]
    if is_scripted:
        is_over = comes_next(question, NONE)
        if is_over:
            scripted_answer(able)
        if is_over or scratch.script[scratch.line] != scratch.labels[question]:
            return [NONE, 0]
    while True:
        waiting = []
        for seat in able:
            if seat not in tried:
                waiting.append(seat)
        if len(waiting) == 0:
            return [NONE, 0]
        at = random_below(len(waiting))
        seat = waiting[at]
        if scratch.stage == REPLAYING:
            # In a secret race the order does not matter, so the player goes first.
            wanted = scratch.script[scratch.line + 1] if is_scripted else scratch.seat
            is_next = comes_next(question, wanted)
            if is_next and wanted in waiting:
                seat = wanted
            elif is_scripted:
                raise RaisedFault(0, "misfit")
        tried.append(seat)
        if scratch.stage != REPLAYING or seat != scratch.seat or is_next:
            index = ask_pick(question, seat, offers[0] if len(offers) == 1 else offers[able.index(seat)])
            if index != NONE:
                return [seat, index]


def ask_below(question: int, number: int) -> int:
    if number == 1:
        return 0
    scratch.is_certain = False
    return random_below(number)


def ask_order(question: int, racers: list[int]) -> list[int]:
    scratch.is_certain = False
    order = joined(racers, [])
    shuffle(order)
    return order


def shuffle(items: list[int]) -> None:
    for place in range(1, len(items)):
        other = random_below(place + 1)
        item = items[other]
        items[other] = items[place]
        items[place] = item


def on_confide(owner: int) -> None:
    scratch.confidant = owner


def ask_chance(question: int, options: list[int]) -> int:
    seat = scratch.confidant if scratch.is_secret[question] else 0
    if scratch.stage == REPLAYING and (seat == scratch.seat or not scratch.is_secret[question]):
        fits = comes_next(question, NONE)
        if fits:
            return scripted_answer(options)
    scratch.is_certain = False
    index = random_below(len(options))
    if scratch.stage == IN_TREE and seat != NONE:
        note_answer(question, seat, options, index)
    return index


def ask_shuffle(question: int, cards: list[int]) -> bool:
    scratch.is_certain = False
    if scratch.stage == REPLAYING:
        shuffle_as_seen(question, cards)
    else:
        shuffle(cards)
    return False


def ask_reveal(question: int, pile: int, lying: int, onto: int) -> int:
    """No shuffle is left open, but the program has the question."""
    return lying
