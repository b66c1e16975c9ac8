"""Says in plain words why a line does not parse, and shows a line that does."""

import re

import lark

from rulekit.diagnostics import Code, Diagnostic, closest
from rulekit.spans import Span
from rulekit.syntax.grammar import BadIndentation, parser

_DECLARATIONS = {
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
    "setting": 'setting goal = 10 "Points needed to win."',
    "tokens": "tokens coins = 40",
    "kind": "kind colour: red, green, blue",
    "die": "die d6: 1 to 6",
    "cards": "cards pack: every rank, suit",
    "track": "track board 0 to 40",
    "path": "path shortcut 41 to 43 leaves 10 joins 20",
    "pile": "pile deck face down",
    "each": "each player has:",
    "the": "the game has:",
    "looks": 'looks from "looks.csv"',
    "drawings": 'drawings from "drawings.csv"',
    "event": "event {player} plays {card}",
    "define": "define rich(player) = player.coins >= 10",
    "report": "report tricks",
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
}
_STATEMENTS = {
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
_VERBS = {
    "chooses": "player chooses card from player.hand as play:",
    "choose": "player may choose card from player.hand as play:",
    "may": "player may as hold:",
    "misses": "player misses a turn",
    "wins": "player wins",
    "finishes": "player finishes",
    "answers": "player answers hold with yes",
}
_IN_WORDS = {
    "NAME": "a name",
    "GAME_ID": "the name of a game",
    "NUMBER": "a number",
    "STRING": "a sentence in quotation marks",
    "ROW": "a table, on the lines below",
    "_NL": "the end of the line",
}
_OPERATORS = {"and", "or", "not", "in", "is", "mod", "if"}
_QUOTES = '"“”„«»'


def explain(error: Exception, text: str, whole: Span) -> Diagnostic:
    """`text` is the declaration at `whole`, perhaps with some lines blanked."""

    def span_at(start: int, length: int = 1) -> Span:
        return Span(whole.file, whole.start + start, whole.start + start + length)

    if isinstance(error, BadIndentation):
        if error.mixed:
            title, hint = "This block is indented with both tabs and spaces.", "Use one or the other."
        else:
            title, hint = (
                "This line does not line up with any line above it.",
                "Indent a block's lines equally.",
            )
        return Diagnostic(Code.INDENTATION, title, span_at(error.offset), hint)

    if isinstance(error, lark.UnexpectedToken):
        kind, start = error.token.type, error.token.start_pos or 0
        found, expected = str(error.token), set(error.accepts or error.expected)
    else:
        assert isinstance(error, lark.UnexpectedCharacters)
        kind, start = "", error.pos_in_stream or 0
        found, expected = text[start], set(error.allowed or ())

    if kind == "$END":
        start += len(found) if found else len(re.split(r"\s", text[start:], maxsplit=1)[0])
    unclosed = _open_bracket(text[: start + 1] if kind != "$END" else text)
    if unclosed is not None and (kind == "$END" or "\n" in text[unclosed:start]):
        return Diagnostic(Code.UNCLOSED, "This bracket is never closed.", span_at(unclosed))
    if not kind and found in _QUOTES:
        hint = "Put a quotation mark at the end of the sentence."
        return Diagnostic(Code.UNCLOSED, "This quotation mark is never closed.", span_at(start), hint)
    if kind == "_INDENT":
        hint = "Line it up with the line above, or end that line with a colon if it opens a block."
        next_line = span_at(error.token.end_pos or 0)  # type: ignore[union-attr]
        return Diagnostic(Code.INDENTATION, "This line is indented too far.", next_line, hint)
    if expected == {"_INDENT"}:
        opener = [colon.start() for colon in re.finditer(r":[ \t]*(#.*)?$", text[: start + 1], re.MULTILINE)]
        hint = "Indent the lines that belong to it by two more spaces."
        title = "Nothing is indented under this line."
        return Diagnostic(Code.INDENTATION, title, span_at(opener[-1] if opener else start), hint)

    line_start = text.rfind("\n", 0, start) + 1
    line = text[line_start:].partition("\n")[0]
    at_line_end = kind in ("_NL", "_DEDENT", "$END", "ROW")
    shown = found.partition("\n")[0]
    if kind == "ROW" or found == "|":
        title = "A table needs a line above it that ends with a colon."
        return Diagnostic(Code.SYNTAX, title, span_at(start), _example_for(line, top_level=line_start == 0))
    if misspelt := _misspelt_first_word(line, expected, at_start=not text[line_start:start].strip()):
        word, title, hint = misspelt
        return Diagnostic(Code.SYNTAX, title, span_at(line_start + line.index(word), len(word)), hint)

    wanted = _in_words(expected)
    if at_line_end:
        title = f"This line stops too early: it needs {wanted}." if wanted else "This line stops too early."
    else:
        title = f"`{shown[:40]}` does not fit here" + (f": expected {wanted}." if wanted else ".")
    hints = [_special_hint(shown, line, expected), _example_for(line, top_level=not line[:1].isspace())]
    span = span_at(start, 1 if at_line_end else len(shown))
    return Diagnostic(Code.SYNTAX, title, span, "\n".join(filter(None, hints)))


def _open_bracket(text: str) -> int | None:
    opened: list[int] = []
    for match in re.finditer(r'"[^"]*"|[“„][^“”]*[“”]|#.*|\|.*|[()\[\]]', text):
        if match[0] in "([":
            opened.append(match.start())
        elif match[0] in ")]" and opened:
            opened.pop()
    return opened[-1] if opened else None


def _spelling(terminal: str) -> str | None:
    """The fixed text of a keyword or a punctuation mark."""
    pattern = next((known.pattern for known in parser().terminals if known.name == terminal), None)
    return pattern.value if pattern and pattern.type == "str" else None


def _keywords(expected: set[str]) -> set[str]:
    return {word for terminal in expected if (word := _spelling(terminal)) and word.isalpha()}


def _in_words(expected: set[str]) -> str:
    """What may come next, leaving out the many ways in which a calculation could go on."""
    if {"NAME", "NUMBER", "LPAR"} <= expected and "_NL" not in expected and "COLON" not in expected:
        return "a name or a number"
    calculating = "PLUS" in expected
    words = []
    for terminal in sorted(expected):
        spelling = _spelling(terminal)
        if terminal in _IN_WORDS:
            words.append(_IN_WORDS[terminal])
        elif spelling == ":":
            return "a colon (`:`)"
        elif spelling and not (
            calculating and (spelling in _OPERATORS or not re.match(r"[\w),\]]", spelling))
        ):
            words.append(f"`{spelling}`")
    if not 0 < len(words) <= 6:
        return ""
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _misspelt_first_word(line: str, expected: set[str], *, at_start: bool) -> tuple[str, str, str] | None:
    """The word, a title and a hint, if the line's trouble is its very first word."""
    first = re.match(r"\s*([^\W\d]\w*)(?![\w.(])", line)
    if not first:
        return None
    word, top_level = first[1], not line[0].isspace()
    known = _DECLARATIONS if top_level else _STATEMENTS
    if at_start:
        allowed = _keywords(expected)
        if word.lower() in _STATEMENTS and top_level:
            return (
                word,
                f"`{word}` belongs inside a rule.",
                "Indent it, under a line such as:\n  " + known["rule"],
            )
        if nearest := closest(word, allowed):
            return word, f"A line here cannot begin with `{word}`.", f"Did you mean `{nearest}`?"
        if word.lower() in _DECLARATIONS and word.lower() not in _STATEMENTS and not top_level:
            return word, f"`{word}` begins a declaration.", "Move it to the left edge of the page."
        hint = "Begin it with one of: " + ", ".join(sorted(allowed)) + "."
        return word, f"A line here cannot begin with `{word}`.", hint
    if word.lower() in known or "WINS" not in expected or word.lower() == "player":
        return None
    if word.lower() in ("elif", "elseif", "otherwise"):
        return word, f"There is no statement `{word}`.", "Write `else:` or `else if ...:`."
    nearest = closest(word, known)
    if nearest and not closest([*line.split(), ""][1], _VERBS):
        return (
            word,
            f"There is no statement `{word}`.",
            f"Did you mean `{nearest}`? For example:\n  {known[nearest]}",
        )
    return None


def _special_hint(found: str, line: str, expected: set[str]) -> str:
    if found in ("'", "‘", "’") and "STRING" in expected:
        return 'Sentences stand in double quotation marks: "like this".'
    if re.search(r"\d\.\d", line.split('"')[0]):
        return "Only whole numbers can be used."
    if "WINS" in expected and re.search(r"[^<>!=]=[^=]", line):
        return "To change a value, write:\n  " + _STATEMENTS["set"]
    if found.isalpha() and (nearest := closest(found, _keywords(expected))):
        return f"Did you mean `{nearest}`?"
    return ""


def _example_for(line: str, *, top_level: bool) -> str:
    words = re.findall(r"\w+", line.lower())
    known = _DECLARATIONS if top_level else _STATEMENTS
    if words[:1] == ["replace"] and words[1:2] != ["rule"]:
        words = words[1:]
    example = known.get(words[0]) if words else None
    example = example or next((shown for verb, shown in _VERBS.items() if verb in words), None)
    return f"A line like it that works:\n  {example}" if example else ""
