"""Prints its table in docs/speed.md. Run `python -m conformance.benchmark.stepping`."""

import random
from functools import partial
from statistics import median
from time import process_time

import pyspiel
from pettingzoo.classic.connect_four import connect_four

import rulekit

ROUNDS, GAMES = 5, 100


def stepped(game, luck):
    match, moves = rulekit.start(game), 0
    while not match.over:
        match.choose(luck.choice(match.options))
        moves += 1
    return moves


def in_openspiel(game, luck):
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(luck.choice(state.legal_actions()))
    return state.move_number()


def observed(env, luck):
    env.reset(seed=0)
    moves = 0
    for _ in env.agent_iter():
        seen, _, is_over, is_cut_off, _ = env.last()
        env.step(None if is_over or is_cut_off else luck.choice(seen["action_mask"].nonzero()[0]))
        moves += not (is_over or is_cut_off)
    return moves


def rate(play, seed):
    luck, began = random.Random(seed), process_time()
    return sum(play(luck) for _ in range(GAMES)) / (process_time() - began)


def main():
    game = rulekit.load("four-in-a-row")
    rows = {
        ("`start`", "OpenSpiel from Python"): (
            partial(stepped, game),
            partial(in_openspiel, pyspiel.load_game("connect_four")),
        ),
        ("`pettingzoo_env`", "PettingZoo's Connect Four"): (
            partial(observed, rulekit.pettingzoo_env(game)),
            partial(observed, connect_four.env()),
        ),
    }
    print("| what | against | rulekit | the other | ratio |\n|---|---|---|---|---|")
    for (what, against), sides in rows.items():
        rounds = [[rate(side, seed) for side in sides] for seed in range(ROUNDS)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        print(f"| {what} | {against} | {ours:,.0f} moves/s | {theirs:,.0f} moves/s | {ours / theirs:.2g} |")


if __name__ == "__main__":
    main()
