"""A correct line for each word that can begin one."""

import re

DECLARATIONS = {
    "language": "language 1",
    "game": 'game "My Game"',
    "variant": 'variant "My house rules" of GAME',
    "section": 'section "Your turn"',
    "about": 'about "Be the first to get home."',
    "players": "players 2 to 4",
    "limit": "limit 5000 turns",
    "credit": 'credit designer "A. Name"',
    "note": 'note tip "Something worth knowing."',
    "flaw": 'flaw unfair "What is wrong with the game."',
    "reconstructed": 'reconstructed board "Where this part comes from."',
    "printed": 'printed 4 "aces" in pack if rank is ace',
    "setting": 'setting goal = 10 "Points needed to win."',
    "tokens": "tokens coins = 40",
    "kind": "kind colour: red, green, blue",
    "die": "die d6: 1 to 6",
    "cards": "cards pack: every rank, suit",
    "track": "track board 0 to 40",
    "path": "path shortcut 41 to 43 leaves 10 joins 20",
    "route": 'route way from "way.csv"',
    "dice": "dice cubes: 5 times d6",
    "end": "end board at 30",
    "pile": "pile deck face down",
    "each": "each player has:",
    "the": "the game has:",
    "looks": 'looks from "looks.csv"',
    "drawings": 'drawings from "drawings.csv"',
    "event": "event {player} plays {card}",
    "define": "define rich(player) = player.coins >= 10",
    "report": "report tricks",
    "shown": 'shown score = 2 * player.coins "Total"',
    "hooks": "hooks rolls, extra_points",
    "rule": 'rule my_rule "What the rule says.":',
    "ruling": 'ruling my_ruling "How an open question is settled.":',
    "law": 'law my_law "What is always true.":',
    "bot": 'bot careful "How it plays.":',
    "example": 'example "What it shows":',
    "replace": 'replace rule NAME "What the rule says now.":',
    "drop": "drop rule NAME",
    "set": "set goal = 6",
    "change": "change board:",
    "add": "add to pack:",
    "remove": "remove from pack if value < 0",
    "waive": 'waive law NAME "Why it no longer holds."',
    "restore": "restore law NAME",
    "accept": 'accept example "Its title"',
}
STATEMENTS = {
    "when": "when player takes a turn:",
    "before": "before player takes a turn:",
    "instead": "instead of player takes a turn if player.tired:",
    "after": "after player takes a turn:",
    "always": "always all(p.score >= 0 for p in players)",
    "sometimes": "sometimes size(deck) is 0",
    "question": 'question "What if the cards run out?"',
    "at": "at play choose card if card.value > 3",
    "given": "given:",
    "if": "if player.score >= 10:",
    "else": "else:",
    "for": "for p in players:",
    "while": "while size(deck) > 0:",
    "repeat": "repeat 3 times:",
    "race": "race for racer in players:",
    "put": "put card on discards",
    "draw": "draw card from deck onto player.hand",
    "shuffle": "shuffle deck",
    "give": "give 2 coins to player",
    "take": "take 2 coins from player",
    "move": "move player.pawn by 3",
    "jump": "jump player.pawn to 10",
    "place": "place player.pawn on 0",
    "stop": "stop",
    "follow": "follow shortcut",
    "set": "set player.score = 0",
    "add": "add 1 to player.score",
    "subtract": "subtract 1 from player.score",
    "let": "let total = a + b",
    "roll": "roll n with d6",
    "announce": "announce player plays card",
    "nothing": "nothing",
    "go": "go again",
    "end": "end turn",
    "turn": "turn passes to next(player)",
    "expect": "expect player.score is 3",
    "stack": "stack deck with (value 3), (value 5)",
    "pile": "pile hand seen by owner",
}
# Statements that begin with a player are known by a later word.
VERBS = {
    "chooses": "player chooses card from player.hand as play:",
    "choose": "player may choose card from player.hand as play:",
    "may": "player may as hold:",
    "misses": "player misses a turn",
    "sits": "player sits out",
    "swaps": "player.pawn swaps with leader.pawn",
    "sees": "player sees top(deck)",
    "returns": "everybody returns",
    "reverses": "turn order reverses",
    "wins": "player wins",
    "finishes": "player finishes",
    "answers": "player answers hold with yes",
}


def sample_like(line: str) -> str:
    """A hint that shows a correct line of the same sort, if there is one."""
    words = re.findall(r"\w+", line.lower())
    known = STATEMENTS if line[:1].isspace() else DECLARATIONS
    if words[:2] == ["change", "rule"]:
        words = ["replace"]
    elif words[:1] == ["replace"] and set(words[1:2]) & (DECLARATIONS.keys() - {"rule"}):
        words = words[1:]
    sample = known.get(words[0]) if words else None
    sample = sample or next((shown for verb, shown in VERBS.items() if verb in words), None)
    return f"A line like it that works:\n  {sample}" if sample else ""
