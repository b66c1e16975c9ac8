"""Guesses what a line that does not parse was meant to be, from the ways in which people tend to write."""

import re
from collections.abc import Callable, Collection, Iterator

import lark

from rulekit.diagnostics import closest
from rulekit.syntax.grammar import BadIndentation, parser

_LONGEST_LINE = 300
_SENTENCE = r'"[^"]*"|[“„][^“”]*[“”]'
_NEEDS_A_NOUN = re.compile(
    r"\b(?:an?|the|each|every|all|any|another|other|that|this|their|next)$", re.IGNORECASE
)


def _joined(match: re.Match[str]) -> str:
    return f"{match[1]} {re.sub('[ -]', '_', match[2])}"


# Tried in order, each on what the ones before have made of the line.
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"//", "#"),
    (r"[.;,]$", ""),
    (r"(?<=\w)['’]s ", "."),
    (r"['‘‚](.+)['’‘]", r'"\1"'),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"^(set|drop|waive|replace|change|restore|shuffle|move) the ", r"\1 "),
    (r"^(?:remove|delete|disable|ignore|no) (?:the )?(rule|ruling|law|bot) ", r"drop \1 "),
    (r"^(?:add|new) (rule|ruling|law|bot|setting) ", r"\1 "),
    (r"^change (rule|ruling|law|bot) (.*:)$", r"replace \1 \2"),
    (r"^(?:set|change) ([\w.]+)(?: to |: ?| is | )(?![= ])(?!from\b)", r"set \1 = "),
    (r"^([\w.]+) ?\+= ?(.+)", r"add \2 to \1"),
    (r"^([\w.]+) ?-= ?(.+)", r"subtract \2 from \1"),
    (r"^([\w.]+) ?= ?", r"set \1 = "),
    (r"^(\d+)(?: ?[-–] ?| to )(\d+) players", r"players \1 to \2"),
    (r"^(\d+) players", r"players \1"),
    (r"^((?:players|die|kind|track|path)\b.*\d) ?(?:[-–]|\.\.) ?(?=\d)", r"\1 to "),
    (r"^(game|variant|about|section) (?!of )(\w[^\0]*?)( of [\w-]+)?$", r'\1 "\2"\3'),
    (r"^(waive law \w+) (?:because )?(\w[^\0]*)$", r'\1 "\2"'),
    (r"^((?:replace |drop |waive )?(?:rule|ruling|law|bot|setting)) (\w+(?:[ -]\w+)+)", _joined),
    (r"^(?:elif|elseif|elsif|otherwise if)\b", "else if"),
    (r"^otherwise\b", "else"),
    (r"^for (?:each|every) ", "for "),
    (r" then\b:?", ":"),
    (r"=>|\b(?:is )?at least\b", ">="),
    (r"=<|\b(?:is )?at most\b", "<="),
    (r"\b(?:is )?(?:greater|more|higher|bigger) than\b", ">"),
    (r"\b(?:is )?(?:less|fewer|lower|smaller) than\b", "<"),
    (r"<>|\bisn['’]t\b", "is not"),
    (r"\b(?:equals|is equal to)\b", "is"),
    (r"&&?", "and"),
    (r"\|\|", "or"),
    (r" % ", " mod "),
    (r"([\w.]+)\[(\w+)\]", r"item(\1, \2)"),
    (r"([\w.]+) (<=?) ([\w.]+) (<=?) ", r"\1 \2 \3 and \3 \4 "),
    (r"\b(\w+) has (\d+) (\w+)", r"\1.\3 >= \2"),
    (r"^(when .*?) and ", r"\1 if "),
    (r"\b(?:move|go) back(?:wards?)? (?:by )?", "move player.pawn by -"),
    (r"\b(?:move|go) (?:forwards?|ahead) (?:by )?|\bmove (?:by )?(?=-?\d)", "move player.pawn by "),
    (r"\bmove (\S+) to ", r"jump \1 to "),
    (r"\bmove (\S+) back(?:wards?)? (?:by )?", r"move \1 by -"),
    (r"\bmove (\S+) (?:forwards?|ahead) (?:by )?", r"move \1 by "),
    (r"\b(move \S+) (?=-?\d)", r"\1 by "),
    (r"\b(move .*) (?:spaces?|steps?)$", r"\1"),
    (r"\bgive (\S+) (\S+) (\w+)$", r"give \2 \3 to \1"),
    (r"(\S+) (?:gets|gains|receives) (\S+) (\w+)$", r"give \2 \3 to \1"),
    (r"(\S+) (?:pays|loses) (\d+) (?!turn)(\w+)$", r"take \2 \3 from \1"),
    (r"^(?:skip|lose|miss)\b", "player misses"),
    (r"\b(?:skips|loses|misses) (?:(?:a|1|one|the|their|your) )?(?:next )?turn", "misses a turn"),
    (r"\b(?:player goes|roll|play|draw) again$", "go again"),
    (r"\bwins the game", "wins"),
    (r"\broll (\w+)$", r"roll n with \1"),
    (r" on top of ", " on "),
    (r"\bis (not )?(?:on|at) ", r"is \1"),
    (r"\b(?:the )?(next|current) player\b", r"\1_player"),
    (r"^(always|sometimes|expect):", r"\1"),
    (r"^never (.*)", r"always not (\1)"),
    (r"^(repeat .*):$", r"\1 times:"),
    (r"^replace (\w+ \0)", r"replace rule \1"),
    (r"^change (die|kind|tokens|define|track) ", r"replace \1 "),
)
INSTEAD_OF_A_LIST = (
    "State holds one thing. For one each, declare it under `each player has:` or `each KIND has:`.\n"
    "For one per player and value, see Score sheets in the language reference."
)
# For what the language says in quite another way.
_ADVICE = (
    (
        r"^let \w+ ?:",
        "A `let` says its type as in `let best: player = none` or `let seen: list of number = []`.",
    ),
    (r"^\w+ ?: ?(?:\w+ )?(?:(?:list|array)\b|set of\b|\w*\[|\d+ \w+$)", INSTEAD_OF_A_LIST),
    (r"^\w+(?:\[\w*\] ?(?:[:=]|$)| (?:for each|for every|per) \w+ ?(?:[:=]|$))", INSTEAD_OF_A_LIST),
    (r"^each \w+(?:,| and| for each| per) \w+ has", INSTEAD_OF_A_LIST),
    (
        r"^(?:break|(?:exit|leave|end|stop) (?:the )?loop)$",
        "A loop cannot be left early. Use `while`, or pick one item, as in: "
        "let p = first(q for q in players if q.score > 0)",
    ),
    (
        r"^(?:continue|next|skip)$",
        "To leave items out, give the loop an `if`: for p in players if p is not player:",
    ),
    (
        r"^(?:return|exit|quit)\b(?! ?[.=:])",
        "A rule runs to its end. Put the rest of it under `if` or `else`.",
    ),
    (r"^(?:pass|do nothing)$", "A block that does nothing says `nothing`."),
    (r"^(?:append|push) |\.(?:append|push|add)\(", "Make a longer list, as in: set seen = seen + [n]"),
    (r"\d\.\d", "Only whole numbers can be used. For a half, write `n / 2`, which rounds down."),
    (r"\0[^ :][^\0]*\0", 'Inside a sentence, write a quotation mark as \\".'),
    (r"^drop \w+ \w+(?:,| and )", "Give each its own `drop` line."),
    (r"^waive rul", "Only a law is waived. To do without a rule, write: drop rule NAME"),
    (r"^(?:each \w+|the game) has: ?\w", "Begin a new, indented line after the colon."),
    (r"^(?:kind|die) \w+:.*[a-z] [a-z]", "Put commas between the values, and join a value's words with `_`."),
    (r"^\d+ \w+$", "Write the name first, as in `lives = 3`. For pawns, write `2 pawns on TRACK`."),
    (
        r"^\S+ (?:loses|is out|is eliminated|drops out)$",
        "`player finishes` takes a player out of play. A rule with `wins` then says who has won.",
    ),
    (r"\bmisses \d", "A player can miss only one turn at a time. For more, count them in state."),
    (
        r"^(?:(?:the )?game (?:ends|over|is over)|end (?:the )?game)",
        "End it with `player wins` or `nobody wins`.",
    ),
    (
        r"^(?:(?:give|take) .* (?:to|from) )?(?:each|every|all)(?: the)?(?: other)? players?\b(?! has\b)",
        "Go through the players one by one, as in:\n  for p in players:\n    give 3 coins to p",
    ),
    (r"^deal ", "Cards are dealt with `draw`, as in: draw 5 from deck onto p.hand"),
    (r"^(?:give|take) \S+ (?:to|from) ", "Say which tokens, as in: give 2 coins to player"),
    (
        r"^roll (?:\d|\w+,)",
        "Roll each die on a line of its own, as in `roll a with d6` and `roll b with d6`.",
    ),
    (r"^\w+ with .* wins$", "Write it as in: leaders(p.score for p in players) wins"),
    (r"^player (?:takes|starts|ends) a turn", "To give a player the next turn, write: turn passes to player"),
    (
        r"^swap ",
        "To swap two pawns, write:\n  let here = player.pawn.space\n"
        "  place player.pawn on next_player.pawn\n  place next_player.pawn on here",
    ),
    (
        r"^when \S+ (?:[<>=]|is )",
        "`when` needs an event, as in: when player ends a turn if player.score > 5:",
    ),
    (r"^after ", "`after` is for laws. In a rule, write `when`: it runs after the rules above it."),
)


def offering(line: str) -> str:
    return f"Did you mean this?\n  {line}"


def statement_start(line: str, at: int) -> int:
    """Past the colon of a one-line block, it is the statement there that is at fault. Otherwise 0."""
    head = re.match(r'\s+(?!let\b)(?:else|[^\s":]+\s[^":]*):(?=\s)', line, re.IGNORECASE)
    return head.end() if head and head.end() < at else 0


def advice_for(line: str) -> str:
    bare = _without_sentences(line.strip()[:_LONGEST_LINE])[0]
    return next((advice for pattern, advice in _ADVICE if re.search(pattern, bare, re.IGNORECASE)), "")


def mended(line: str, at: int, expected: Collection[str], enclosing: str) -> str:
    """The line as it would parse under the `enclosing` lines, or nothing.

    `expected` has the words and marks that could stand at the offset `at`.
    """
    if len(line) > _LONGEST_LINE:
        return ""
    indent = line[: len(line) - len(line.lstrip())]
    start = statement_start(line, at)
    rewritten = [*_rewritten(line), *(f"{line[:start].rstrip()} {end}" for end in _rewritten(line[start:]))]
    guesses = dict.fromkeys(guess.strip() for guess in (*rewritten, *_patched(line, at, expected)))
    return next((guess for guess in guesses if guess and _parses(enclosing + indent + guess, line)), "")


def _without_sentences(line: str) -> tuple[str, list[str]]:
    """The line without its comment, with a NUL in the place of each sentence."""
    return re.sub(_SENTENCE, "\0", line).partition("#")[0].rstrip(), re.findall(_SENTENCE, line)


def _rewritten(line: str) -> Iterator[str]:
    bare, sentences = _without_sentences(line.strip())
    for pattern, replacement in _REWRITES:
        bare, changes = re.subn(pattern, replacement, bare, flags=re.IGNORECASE)
        if changes:
            whole = bare
            for sentence in sentences:
                whole = whole.replace("\0", sentence, 1)
            yield from (whole, whole + ":")


def _patched(line: str, at: int, expected: Collection[str]) -> Iterator[str]:
    """The line with one small change, just where it went wrong."""
    before, rest = line[:at].rstrip(), line[at:]
    word, after = re.match(r"(\w+|\S?)(.*)", rest).groups()  # type: ignore[union-attr]
    if word in ("", "#"):
        yield f"{before}:"
        return
    if word.isalpha() and (nearest := closest(word, filter(str.isalpha, expected))):
        yield f"{before} {nearest}{after}"
    if quoted := re.fullmatch(r'"(\w+)"(.*)', rest):
        yield f"{before} {quoted[1]}{quoted[2]}"
    if len(set(expected) - {".", "("}) <= 2:
        yield from (f"{before} {mark} {rest}" for mark in ("=", "to", "law", "of") if mark in expected)
    if not after.strip() and not word.isdigit() and not _NEEDS_A_NOUN.search(before):
        yield before


def _parses(text: str, original: str) -> bool:
    if text.endswith("\n" + original.rstrip()) or text == original.rstrip():
        return False
    try:
        parser().parse(text + "\n", start="start")
    except BadIndentation:
        return False
    except lark.UnexpectedInput as error:
        # All that is missing is the block that the line opens.
        return text.endswith(":") and (error.pos_in_stream or 0) >= len(text)
    return True
