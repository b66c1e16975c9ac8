"""Random games that are full of secrets.

Their names say what a player may learn, so that the test need not ask the code under test:

- Chance is open if it is the die `d3` or `random(1 to 3)`. Any other is for the player on turn at most.
- At a choice `named_...` all hear the card, and at `face_...` the chooser sees it. Neither shows its place.
- At `face_search_...` the chooser also sees the card's state.
- At `held_...` a hidden card shows nothing, and at `blind_...` no option does.
- At `lot_...` not even the number of options shows.
- An event with the word `secretly` is nobody's business, and a look at an `omen` only its viewer's.
"""

from random import Random

HEAD = """\
game "Secrets {seed}"
players {players}
kind suit: sun, moon
kind hole: left, right
track road 0 to 40
tokens coins = 1
die d3: 1 to 3
die hush: 1 to 4
die pip: 1 to 3
dice cubes: {players} times pip
cards pack:
{cards}
pile deck of pack face down
pile envelope face down
pile table face up
pile stack showing {side}
pile tray of cubes face up
each player has:
  pawn on road
  pile hand seen by owner
  pile cup seen by owner
  code = 0 seen by owner
  peg for each hole = 0 seen by owner
  bet: card seen by owner
  pin = 0 seen by owner
  omen = 0 seen by owner
  score = 0
  chores = 0
the game has:
  prize: card
event {{player}} secretly gets {{amount: number}}
event {{player}} secretly wonders
event {{player}} offers {{card}}
event {{player}} bets on {{card}}
define best = first(leaders(p.score for p in players))
define twice(n) = 2 * n
define cards_of(p) = [c for c in p.hand]
define worth(p) = p.score + p.code + p.peg(left) + sum(c.n for c in p.hand) + sum(d.number for d in p.cup)
shown held = player.code + sum(c.n for c in player.hand) "Held"
shown next_up = top(stack).n "Next"

rule deal "Deal.":
  when setup:
    shuffle deck
    draw from deck onto envelope
    for p in players:
      draw 2 from deck onto p.hand
      draw from tray onto p.cup
{setup}
rule gets "It goes behind the screen.":
  when player secretly gets amount:
    set player.code = amount
rule wonders "It is passed on.":
  when player secretly wonders:
    announce player secretly gets 7
rule offered "Take it or leave it.":
  when player offers card:
    next(player) may choose c from [card] as held_offer:
      add 1 to next(player).score
rule betting "Another card is turned up, and the bet is made.":
  when player bets on card:
    if size(deck) > 1:
      put bottom(deck) on table
    player chooses n from [0, card.n] as blind_bet:
      nothing
rule even "It looks like an odd player's chore.":
  when player ends a turn if player.code mod 2 is 0:
    add 1 to player.chores
rule odd "It looks like an even player's chore.":
  when player ends a turn if player.code mod 2 is 1:
    add 1 to player.chores
rule bump "Whoever lands has a new peg, and the player on turn is asked about it.":
  when player lands on space:
    let theirs = player.pin
    current_player chooses n from [1, theirs] as blind_landing:
      nothing
    set player.peg(right) = player.pin
{rules}
rule showdown "The secrets decide.":
  when player ends a turn if turn_number is {turns}:
    leaders(worth(p) for p in players) wins
"""

# Only where it is used, as each secret of the seat's own leaves fewer games that it cannot tell apart.
PINS = """\
rule pins "No rule shows a pin.":
  when setup:
    for p in players:
      set p.pin = random(101 to 104)
"""

SETUPS = [
    "for p in players:\n  let n = random(101 to 104)\n  set p.code = n",
    "for p in players:\n  roll n with hush\n  set p.code = twice(n)",
    "for p in players:\n  roll n with hush\n  announce p secretly gets n",
    "for p in players:\n  roll p.cup",
    "let p = random(players)\nset p.peg(right) = 3",
    "for p in players:\n  let h = random(every hole)\n  set p.peg(h) = 1",
    "set prize = top(deck)\nshuffle deck",
    "set prize = random(pack)",
    "let k = random(every suit)\nlet c = first(c for c in deck if c.suit is k)\n"
    "put c on envelope\nshuffle deck",
    "draw from deck onto stack",
    "draw from deck onto table",
]

CHANCE = [
    "let n = random(101 to 104)\nset OWNER.code = n",
    "roll n with hush\nlet m = twice(n) + 1\nset OWNER.code = m",
    "roll n with hush\nadd n to OWNER.code",
    "set OWNER.peg(left) = random(101 to 104)",
    "roll n with hush\nannounce OWNER secretly gets n",
    "roll n with hush\nif n > 2:\n  set player.peg(left) = 5",
    "roll n with hush\nif n > 2:\n  announce player secretly wonders",
    "roll n with hush\nrepeat n times:\n  add 1 to player.code",
    "let total = 0\nfor h in hole:\n  add random(101 to 104) to total\nset player.code = total",
    "for h in [random(every hole)]:\n  add 1 to player.peg(h)",
    "roll n with hush\nset player.code = item([4, 9, 2, 6], n)",
    "if player.code mod 2 is 0:\n  set player.code = random(101 to 104)",
    "roll n with d3\nadd n to player.score",
    "add random(1 to 3) to player.score",
    "let whose = WHO\nroll whose.cup",
    "roll a with hush\nroll b with hush\nset player.code = a\nset player.omen = b\nadd a + b to player.score",
]

CARDS = [
    "shuffle PILE",
    "if SOURCE is not empty:\n  draw from SOURCE onto PILE",
    "if deck is not empty:\n  draw from deck onto WHO.hand",
    "if SOURCE is not empty:\n  draw from SOURCE under PILE",
    "put all table on PILE",
    "put all stack on deck\nshuffle deck",
    "put all envelope on PILE",
    "if WHO.hand is not empty:\n  put random(WHO.hand) on PILE",
    "if deck is not empty:\n  WHO sees top(deck)",
    "WHO sees envelope",
    "player sees next(player).hand",
    "WHO sees next(player).cup",
    "WHO sees next(player).code",
    "for p in players if p.code mod 2 is 0:\n  p sees next(p).omen",
    "player sees (player if player.code mod 2 is 0 else next(player)).omen",
    "if deck is not empty:\n  announce player offers (top(deck))",
    "shuffle deck\nif deck is not empty:\n  announce WHO bets on (top(deck))",
    "if SOURCE is not empty:\n  set prize = top(SOURCE)",
    "if prize is not none and prize.n mod 2 is 0:\n  player sees next(player).omen",
]

CHOICES = [
    "WHO CHOOSES c from WHO.hand as place_NAME:\n  put c on PILE",
    "player CHOOSES c from cards_of(player) if c.suit is sun as place_NAME:\n  put c on next(player).hand",
    "next(player) may choose c from next(player).hand if c.n > 2 as place_NAME:\n  put c on PILE",
    "player CHOOSES c from next(player).hand as place_NAME:\n  put c on PILE",
    "player CHOOSES c from player.hand as place_NAME:\n  next(player) sees c",
    "player CHOOSES c from player.hand as place_NAME:\n  set player.code = c.n",
    "WHO CHOOSES c from deck + envelope as place_NAME:\n  set player.bet = c",
    "WHO CHOOSES c from pack if c in envelope as place_NAME:\n  nothing",
    "player CHOOSES 1 to 2 cs from player.hand as place_NAME:\n  put all cs on PILE",
    "player CHOOSES d from cubes as place_NAME:\n  nothing",
    "WHO CHOOSES c from pack as named_NAME:\n  if c in envelope:\n    add 1 to player.score",
    "player CHOOSES c from pack if c not in player.hand as named_NAME:\n"
    "  if c in deck:\n    add 1 to player.score",
    "let some = [c for c in pack if c.suit is moon]\nWHO CHOOSES c from some as named_NAME:\n  nothing",
    "WHO CHOOSES 2 cs from reversed(pack) as named_NAME so that sum(c.n for c in cs) < 5:\n  nothing",
    "player CHOOSES c from pack as face_NAME in secret:\n  set player.bet = c",
    "player CHOOSES c from deck if c.suit is sun as face_NAME:\n  put c on player.hand\n  shuffle deck",
    "let target = top(deck)\nshuffle deck\nput all deck on table\n"
    "player CHOOSES c from table as place_NAME:\n  if c is target:\n    add 9 to player.score\n"
    "put all table on deck\nshuffle deck",
    "let kept = [c for c in table]\nput all table on deck\nshuffle deck\n"
    "player CHOOSES c from kept as held_NAME:\n  nothing",
    "if prize is not none:\n  WHO CHOOSES c from [prize] as held_NAME:\n    nothing",
    "WHO CHOOSES c from envelope + [c for c in pack if c.n is 1] as held_NAME:\n  nothing",
    "player CHOOSES c from deck as place_NAME:\n  if c is prize:\n    add 9 to player.score",
    "let theirs = next(player).peg(left)\nplayer CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "let m = random(101 to 104)\nset player.peg(left) = m\n"
    "next(player) CHOOSES n from [1, m] as blind_NAME:\n  nothing",
    "player CHOOSES c from pack if c in player.hand or c in table as face_NAME:\n  nothing",
    "for k in pack:\n  if k is top(envelope):\n    player CHOOSES c from [k] as held_NAME:\n      nothing",
    "player CHOOSES c from pack as face_NAME:\n  put c on envelope",
    "next(player) CHOOSES c from next(player).hand if c.n < 3 as place_NAME:\n  player sees c",
    "draw min(1, size(deck)) from deck onto player.hand\n"
    "player CHOOSES c from player.hand as place_NAME:\n  put c on table\n"
    "next(player) may as open_NAME:\n  nothing",
    "if size(next(player).hand) is 2:\n  player sees top(next(player).hand)\n"
    "  next(player) chooses c from next(player).hand as place_NAME:\n    put c on envelope\n"
    "  player may as open_NAME:\n    nothing",
    "shuffle deck\nif deck is not empty:\n  let k = top(deck)\n  put k on envelope\n"
    "  WHO CHOOSES n from [0, k.n] as blind_NAME:\n    nothing",
    "shuffle deck\nif deck is not empty:\n  let k = top(deck).n\n  draw from deck onto next(player).hand\n"
    "  player CHOOSES n from [0, k] as blind_NAME:\n    nothing",
    "if prize is not none:\n  WHO CHOOSES n from [0, prize.n] as blind_prize_NAME:\n    nothing",
    "shuffle deck\nif size(deck) > 1:\n  player sees top(deck)\n  draw from deck onto envelope\n"
    "  let k = top(deck).n\n  player CHOOSES n from [0, k] as blind_NAME:\n    nothing",
    "let theirs = previous(player).code\nplayer CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "move next(player).pawn by 1",
    "for p in players if p.score < 0:\n  player sees next(player).pin\n"
    "let theirs = next(player).pin\nplayer CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "let theirs = best.pin\nset next(best).score = best.score + 1\n"
    "best CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "let theirs = previous(player).pin\nturn order reverses\n"
    "previous(player) CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "player sees seat(1).peg(left)\nset best.peg(left) = best.pin\n"
    "let theirs = seat(1).peg(left)\nplayer CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "player sees next(player).peg(right)\nmove next(player).pawn by 1\n"
    "let theirs = next(player).peg(right)\nplayer CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "let theirs = next(player).pin + 2\ntake theirs coins from player to player\n"
    "player CHOOSES n from [1, theirs] as blind_NAME:\n  nothing",
    "let theirs = next(player).pin\nplayer chooses m from [theirs] as blind_first_NAME:\n"
    "  player CHOOSES k from [1, m] as blind_NAME:\n    nothing",
    "let theirs = next(player).pin mod 4\nfor m in 0 to 3:\n  if m is theirs:\n"
    "    player CHOOSES n from [m, 9] as blind_NAME:\n      nothing",
    "let theirs = next(player).pin mod 4\nplayer CHOOSES n from 0 to theirs as lot_NAME:\n  nothing",
    "for p in players if p.code mod 2 is 0:\n  p CHOOSES n from 1 to 3 as hush_NAME in secret:\n"
    "    set p.omen = n",
    "WHO CHOOSES n from 1 to 3 as open_NAME:\n  add n to player.score",
    "player CHOOSES n from distinct(c.n for c in player.hand) as open_NAME:\n  nothing",
    "next(player) may choose h from hole if next(player).code mod 2 is 0 as open_NAME:\n  nothing",
    "for p in players:\n  p CHOOSES n from 1 to 3 as hush_NAME in secret:\n    set p.code = n",
    "player may choose 1 to 2 hs from hole if player.peg(hs) is 0 as hush_NAME in secret:\n"
    "  for h in hs:\n    set player.peg(h) = 2",
    "race for racer in players:\n  racer may choose c from table as place_NAME:\n    put c on racer.hand",
    "race for racer in players:\n"
    "  racer may choose c from racer.hand if c.n > 3 as place_NAME:\n    put c on PILE",
    "race for racer in players:\n  racer CHOOSES c from pack as named_NAME:\n    nothing",
    "race for racer in players:\n"
    "  racer may choose n from 1 to 2 as hush_NAME in secret:\n    set racer.code = n",
]

# For the games whose cards change.
CHANGING_HEAD = """\
tokens wounds = 20
each card has:
  level = 0
each player has:
  pile bag face down known to owner
shown bagged = sum(c.n for c in player.bag) "Bag"
shown trained = sum(c.level for c in player.hand) + sum(c.wounds for c in deck) "Trained"
"""
CHANGES = [
    "if SOURCE is not empty:\n  add 1 to top(SOURCE).level",
    "if SOURCE is not empty:\n  set top(SOURCE).level = 1\n  shuffle SOURCE",
    "if SOURCE is not empty:\n  give 1 wound to top(SOURCE)",
    "if SOURCE is not empty:\n  give 2 wounds to top(SOURCE)\n  shuffle SOURCE",
    "if SOURCE is not empty:\n  roll n with hush\n  set top(SOURCE).level = n",
    "for c in SOURCE:\n  set c.level = player.code",
    "for c in pack if c.n is 1:\n  add 1 to c.level",
    "draw min(2, size(deck)) from deck onto WHO.bag\nshuffle WHO.bag",
    "put all WHO.hand on WHO.bag\nshuffle WHO.bag\ndraw min(1, size(WHO.bag)) from WHO.bag onto WHO.hand",
    "if WHO.bag is not empty:\n  add 1 to top(WHO.bag).level\n  give 1 wound to bottom(WHO.bag)",
    "player CHOOSES c from player.hand if c.level is 0 as place_NAME:\n  add 1 to c.level",
    "player CHOOSES c from player.bag as place_NAME:\n  give 1 wound to c",
    "player CHOOSES c from next(player).hand if c.wounds is 0 as place_NAME:\n  give 1 wound to c",
    "player CHOOSES c from deck if c.level is 0 as face_search_NAME:\n  put c on player.hand\n  shuffle deck",
    "let k = first(pack).level\nplayer CHOOSES n from [5, k] as blind_level_NAME:\n  nothing",
    "let k = last(pack).wounds\nplayer CHOOSES n from [5, k] as blind_level_NAME:\n  nothing",
    "if deck is not empty:\n  player sees top(deck)\n  set top(deck).level = next(player).code\n"
    "  let k = top(deck).level\n  player CHOOSES n from [5, k] as blind_NAME:\n    nothing",
]
CHANGING_CARD_VIEWS = ["c.level > 0", "c.wounds > 0", "any(k.n is c.n for k in player.bag)"]
CHANGING_NUMBER_VIEWS = [
    "n > sum(k.level for k in player.bag)",
    "n > sum(k.wounds for k in deck)",
    "n > first(pack).wounds",
    "n > first(k.n for k in player.bag + table + known(player, player.bag))",
]

# Some of these peek, which must be a fault whatever is hidden.
CARD_VIEWS = [
    "c.suit is sun",
    "c not in player.hand",
    "c in envelope",
    "c is top(table)",
    "c in envelope + table",
    "c is top(envelope)",
    "any(k.n is c.n for k in known(player, next(player).hand))",
    "size(known(player, deck)) > 0",
]
NUMBER_VIEWS = [
    "n > 1",
    "n > player.code mod 3",
    "n > next(player).code",
    "n in [k.n for k in known(player, envelope) + known(player, stack)]",
]


def secret_game(seed):
    luck, names, views = Random(seed), iter(range(100)), []
    changes = seed % 7 in (3, 4)

    def filled(template, depth):
        name, who = str(next(names)), luck.choice(["player", "player", "next(player)"])
        source, pile = luck.sample(
            ["deck", "envelope", "table", "stack", "player.hand", "next(player).hand"], 2
        )
        words = {"NAME": name, "WHO": who, "OWNER": who, "SOURCE": source, "PILE": pile}
        for word, text in (words | {"CHOOSES": luck.choice(["chooses", "may choose"])}).items():
            template = template.replace(word, text)
        if changes:
            template = template.replace("sun as face_", "sun as face_search_")
        if " as " in template:
            choice = template.partition(" as ")[2].split()[0].rstrip(":")
            if " n from" in template:
                views.append(
                    f"  at {choice} choose n if {luck.choice(NUMBER_VIEWS + CHANGING_NUMBER_VIEWS * changes)}"
                )
            elif " c from" in template or " cs from" in template:
                views.append(
                    f"  at {choice} choose c if {luck.choice(CARD_VIEWS + CHANGING_CARD_VIEWS * changes)}"
                )
        # A block of its own keeps its names from the next.
        return "".join(f"{'  ' * depth}{line}\n" for line in ["repeat 1 times:", *_indented(template)])

    rules = ""
    for number in range(luck.randint(2, 3)):
        event = luck.choice(["starts a turn", "takes a turn", "takes a turn"])
        sorts = [luck.choice([CHANCE, CARDS, CARDS, CHOICES]) for _ in range(luck.randint(0, 2))]
        sorts += [CHANGES, CHANGES] * changes
        sorts.append(CHOICES if number == 0 else luck.choice([CHANCE, CHOICES]))
        rules += f'rule r{number} "Rule {number}.":\n  when player {event}:\n'
        rules += "".join(filled(luck.choice(sort), 2) for sort in sorts)
    has_backs = luck.random() < 0.3
    rows = [
        f"  | {n} | {suit} |" + f" {n % 2} |" * has_backs for n in range(1, 7) for suit in ("sun", "moon")
    ]
    if not has_backs and luck.random() < 0.4:
        rows[-2:] = rows[:2]
    text = HEAD.format(
        seed=seed,
        players=luck.choice([2, 2, 3]),
        cards="\n".join(["  | n | suit |" + " back mark: number |" * has_backs, *rows]),
        side=luck.choice(["front", "back"] if has_backs else ["front"]),
        setup="".join(filled(template, 2) for template in luck.sample(SETUPS, 2)),
        rules=rules,
        turns=luck.randint(3, 4),
    )
    text += PINS * (".pin" in rules or ".pawn" in rules)
    text += CHANGING_HEAD * changes
    return text + "\n".join(['bot keen "Has its views.":', *views, ""]) * bool(views)


def _indented(template):
    return [f"  {line}" for line in template.splitlines()]
