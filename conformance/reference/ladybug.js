// The Ladybug Game in JavaScript. The lines marked "log" are all that rulekit needs:
//   rulekit conform ladybug --against "node conformance/reference/ladybug.js"
"use strict";

const { createHash } = require("node:crypto");
const log = (line) => console.log(JSON.stringify(line)); // log

const START = 0, BRANCH = 6, BRANCH_END = 13, MANTIS = 9, ANTS = 31, HOME = 41;
const LOOP_START = 42, LOOP_END = 46, LOOP_JOINS = 26;
const TOLL = 10;
const PASS_SPACES = [1, 4];
const LOSE_A_TURN = [20, 36];
const APHID_SPACES = { 3: 3, 13: 2, 15: 5, 18: 2, 23: 3, 27: 1, 29: 2, 42: 2, 44: 3, 46: 1 };
const MOVE_SPACES = { 17: 2, 21: -3, 25: 3, 34: -2, 38: -3 };
const CARDS = [
  ...[1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, -2, -3].map((steps) => ({ steps })),
  ...[2, 2, 2, 2, 3, 3, 3, 4, 4, -1, -4, -4].map((steps) => ({ steps, again: true })),
  ...[1, 2, 3, 3, 3].map((gift) => ({ gift })),
];

// Math.random cannot be seeded, and a seed lets a failure be repeated.
function generator(seed) {
  let count = 0;
  return (limit) => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() % limit;
}

function shuffled(cards, randomBelow) {
  const rest = [...cards];
  return cards.map(() => rest.splice(randomBelow(rest.length), 1)[0]);
}

function play(count, randomBelow) {
  const players = Array.from({ length: count }, () => (
    { space: START, aphids: 0, passes: 0, paid: false, resting: false }
  ));
  const box = { aphids: 61, passes: 8 };
  let pile = [];
  let again = false;

  function collect(player, kind, amount) {
    const got = Math.min(amount, box[kind]);
    box[kind] -= got;
    player[kind] += got;
  }

  function pay(player, kind, amount) {
    if (player[kind] < amount) return false;
    player[kind] -= amount;
    box[kind] += amount;
    return true;
  }

  function step(player, space, forwards) {
    if (!forwards) return space === LOOP_START ? ANTS : Math.max(START, space - 1);
    if (space === ANTS && !player.paid) return LOOP_START;
    return space === LOOP_END ? LOOP_JOINS : space + 1;
  }

  function move(player, steps) {
    let space = player.space;
    for (let left = Math.abs(steps); left > 0; left--) {
      if (space === HOME) return;
      space = step(player, space, steps > 0);
      if (space === MANTIS || space === ANTS) break;
    }
    if (space !== player.space) land(player, space);
  }

  function land(player, space) {
    player.space = space;
    collect(player, "aphids", APHID_SPACES[space] ?? 0);
    if (PASS_SPACES.includes(space)) collect(player, "passes", 1);
    if (LOSE_A_TURN.includes(space)) player.resting = true;
    if (space in MOVE_SPACES) move(player, MOVE_SPACES[space]);
    if (space === BRANCH) land(player, BRANCH_END);
    if (space === ANTS) again = player.paid = pay(player, "aphids", TOLL);
    if (space === MANTIS) {
      if (pay(player, "passes", 1)) again = true;
      else player.space = START;
    }
  }

  function takeTurn(player) {
    do {
      if (pile.length === 0) pile = shuffled(CARDS, randomBelow);
      const card = pile.pop();
      log({ card }); // log
      again = card.again;
      collect(player, "aphids", card.gift ?? 0);
      move(player, card.steps ?? 0);
    } while (again && player.space !== HOME);
  }

  log({ rulekit_log: 1, players: count }); // log
  for (let turn = 1; ; turn++) {
    const seat = (turn - 1) % count;
    const player = players[seat];
    if (player.resting) player.resting = false;
    else takeTurn(player);
    const each = (key) => players.map((other) => other[key]); // log
    const state = { pawn: each("space"), aphids: each("aphids"), passes: each("passes") }; // log
    log({ turn, player: seat + 1, state: { ...state, missing_turn: each("resting") } }); // log
    if (player.space === HOME) {
      log({ winners: [seat + 1] }); // log
      return;
    }
  }
}

const { RULEKIT_GAMES = 1, RULEKIT_PLAYERS = 2, RULEKIT_SEED = Date.now() } = process.env; // log
for (let game = 0; game < Number(RULEKIT_GAMES); game++) {
  play(Number(RULEKIT_PLAYERS), generator(`${RULEKIT_SEED} ${game}`));
}
