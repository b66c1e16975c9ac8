"""Says in plain words why a line does not parse, and shows a line that does."""

import re

import lark
from attrs import frozen

from rulekit.base.diagnostics import Code, Diagnostic, Fix, closest
from rulekit.base.spans import Span
from rulekit.syntax.fix_guesses import advice_for, mended, offering, statement_start, without_comment
from rulekit.syntax.grammar import BadIndentation, spellings
from rulekit.syntax.samples import DECLARATIONS, STATEMENTS, VERBS, sample_like

NOTHING_INDENTED = "Nothing is indented under this line."

_IN_WORDS = {
    "NAME": "a name",
    "GAME_ID": "the name of a game",
    "NUMBER": "a number",
    "STRING": "a sentence in quotation marks",
    "ROW": "a table below it, each row beginning with `|`",
    "_NL": "the end of the line",
}
_OPERATORS = {"and", "or", "not", "in", "is", "mod", "if"}
_LINE_ENDS = ("_NL", "_DEDENT", "$END")
_QUOTES = '"“”„«»'
_NO_IDEA = "The language reference lists all that a line can say."


@frozen
class _Failure:
    """Where the parser stopped in `text`, the declaration at `whole`. `kind` is empty for a stray mark."""

    text: str
    whole: Span
    start: int
    kind: str
    found: str
    expected: set[str]

    def span(self, start: int, length: int = 1) -> Span:
        return Span(self.whole.file, self.whole.start + start, self.whole.start + start + length)

    @property
    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.start) + 1

    @property
    def line(self) -> str:
        return self.text[self.line_start :].partition("\n")[0]

    @property
    def statement(self) -> str:
        """The line, or its end if the trouble is in a one-line block."""
        return self.line[statement_start(self.line, self.start - self.line_start) :]

    @property
    def marks(self) -> set[str]:
        """The keywords and punctuation that could have come."""
        return {spellings()[terminal] for terminal in self.expected if terminal in spellings()}


def explain(error: lark.UnexpectedInput | BadIndentation, text: str, whole: Span) -> Diagnostic:
    """`text` is the declaration at `whole`, perhaps with some lines blanked."""
    if isinstance(error, BadIndentation):
        place = Span(whole.file, whole.start + error.offset, whole.start + error.offset + 1)
        if error.mixed:
            title = "This block is indented with both tabs and spaces."
            return Diagnostic(Code.INDENTATION, title, place, "Use one or the other.")
        title = "This line does not line up with any line above it."
        return Diagnostic(Code.INDENTATION, title, place, "Indent a block's lines equally.")
    expected = set(error.interactive_parser.accepts())  # type: ignore[no-untyped-call]
    if isinstance(error, lark.UnexpectedToken):
        failure = _Failure(text, whole, error.token.start_pos or 0, error.token.type, error.token, expected)
    else:
        start = error.pos_in_stream or 0
        failure = _Failure(text, whole, start, "", text[start], expected)
    return _unclosed(failure) or _indentation(failure) or _bad_line(failure)


def _unclosed(failure: _Failure) -> Diagnostic | None:
    text, start = failure.text, failure.start
    bracket = _open_bracket(text if failure.kind == "$END" else text[:start])
    if bracket is not None and (failure.kind in ("$END", "COLON") or "\n" in text[bracket:start]):
        hint = f"Close it with `{')' if text[bracket] == '(' else ']'}`."
        return Diagnostic(Code.UNCLOSED, "This bracket is never closed.", failure.span(bracket), hint)
    if not failure.kind and failure.found in _QUOTES:
        if "STRING" not in failure.expected:
            hint = "Put a quotation mark at the beginning of the sentence."
            return Diagnostic(Code.UNCLOSED, "This quotation mark has no partner.", failure.span(start), hint)
        hint = "Put a quotation mark at the end of the sentence. If it goes on below, indent those lines."
        return Diagnostic(Code.UNCLOSED, "This quotation mark is never closed.", failure.span(start), hint)
    return None


def _open_bracket(text: str) -> int | None:
    opened: list[int] = []
    for match in re.finditer(r'"[^"]*"|[“„][^“„”]*[“”]|#.*|\|.*|[()\[\]]', text):
        if match[0] in "([":
            opened.append(match.start())
        elif match[0] in ")]" and opened:
            opened.pop()
    return opened[-1] if opened else None


def _indentation(failure: _Failure) -> Diagnostic | None:
    text, start = failure.text, failure.start
    if failure.kind == "_INDENT":
        below = re.compile(r"(?:(?:#.*)?\n[ \t]*)+(\w*)").match(text, start)
        assert below
        word, place = below[1].lower(), failure.span(below.start(1), len(below[1]) or 1)
        if not failure.line[:1].isspace() and word in ("when", "before", "instead", "question"):
            title = "This line stops too early: it needs a colon (`:`)."
            fix = Fix(failure.span(failure.line_start + len(without_comment(failure.line)), 0), ":")
            hint = "A colon opens the block below it."
            return Diagnostic(Code.SYNTAX, title, failure.span(start), hint, fixes=(fix,))
        hint = "Line it up with the line above."
        return Diagnostic(Code.INDENTATION, "This line is indented too far.", place, hint)
    if failure.expected == {"_INDENT"}:
        colons = [colon.start() for colon in re.finditer(r":[ \t]*(#.*)?$", text[: start + 1], re.MULTILINE)]
        hint = "Indent the lines that belong to it by two more spaces."
        return Diagnostic(
            Code.INDENTATION, NOTHING_INDENTED, failure.span(colons[-1] if colons else start), hint
        )
    if re.match(r"\s+else\b", failure.line, re.IGNORECASE) and (
        "WINS" in failure.expected or failure.kind == "ELSE"
    ):
        place = failure.span(failure.line_start + failure.line.lower().index("else"), len("else"))
        hint = "Line it up with its `if`, straight after that block."
        return Diagnostic(Code.INDENTATION, "This `else` belongs to nothing.", place, hint)
    return None


def _bad_line(failure: _Failure) -> Diagnostic:
    line, at = failure.line, failure.start - failure.line_start
    if failure.kind == "ROW" or (failure.found == "|" and not line[:at].strip()):
        title = "A table needs a line above it that says what it is, and ends with a colon."
        hint = sample_like(line) or "For example: " + DECLARATIONS["change"]
        return Diagnostic(Code.SYNTAX, title, failure.span(failure.start), hint)
    hint, fixes = _help(failure)
    if wrong_start := _wrong_first_word(failure):
        title, otherwise = wrong_start
        word = failure.statement.split()[0]
        return Diagnostic(
            Code.SYNTAX,
            title,
            failure.span(
                failure.line_start + line.index(word, len(line) - len(failure.statement)), len(word)
            ),
            hint or otherwise,
            fixes=fixes,
        )
    wanted, shown = _in_words(failure.expected), failure.found.partition("\n")[0]
    if re.fullmatch(r"\d\.\d", failure.text[max(0, failure.start - 2) : failure.start + 1]):
        title = "This is not a whole number."
    elif failure.kind in _LINE_ENDS:
        title, shown = "This line stops too early" + (f": it needs {wanted}." if wanted else "."), " "
    else:
        title = f"`{shown}` does not fit here" + (f": expected {wanted}." if wanted else ".")
    sample = sample_like(failure.statement)
    if failure.kind in _LINE_ENDS and "ELSE" in failure.expected and wanted:
        sample = "To go on in the next line, put the whole expression in brackets."
    place = failure.span(failure.start, len(shown))
    return Diagnostic(Code.SYNTAX, title, place, hint or sample or _NO_IDEA, fixes=fixes)


def _help(failure: _Failure) -> tuple[str, tuple[Fix, ...]]:
    """Advice, or else the mended line, or nothing."""
    tokens = re.match(
        r"(\s+)tokens (\w+)(?: ?= ?(\d+))?[^#]*?(?=\s*(?:#|$))", failure.line[:300], re.IGNORECASE
    )
    if tokens and re.search(r"\bhas ?:", _enclosing(failure), re.IGNORECASE):
        indent, name, count = tokens.groups()
        fix = Fix(
            failure.span(failure.line_start + len(indent), tokens.end() - len(indent)),
            f"{name} = {count or 0}",
        )
        hint = "Tokens are declared at the left edge, and only players and the box hold them."
        return f"{hint}\nTo count something here, write: {fix.text}", (fix,)
    if advice := advice_for(failure.statement) or advice_for(failure.line):
        return advice, ()
    line = without_comment(failure.line)
    guess = mended(line, failure.start - failure.line_start, failure.marks, _enclosing(failure))
    if not guess:
        return "", ()
    words = line.lstrip()
    if words != line and not re.search(r"(?i)\bplayer|\bwhen|\bturn (?:starts|ends)", line):
        guess = re.sub(r"\bplayer\b", _acting_player(_enclosing(failure)), guess)
    return offering(guess), (
        Fix(failure.span(failure.line_start + len(line) - len(words), len(words)), guess),
    )


def _acting_player(enclosing: str) -> str:
    """What the player is called here, for a line that does not say who acts."""
    named = re.findall(
        r"(?im)\bfor (\w+) in players\b|^ +(?:when|before|instead of) .*?\b(player)\b", enclosing
    )
    return "".join(named[-1]) if named else "current_player"


def _enclosing(failure: _Failure) -> str:
    """The lines that open the blocks around the failing one, and an `if` for an `else` to follow."""
    line = failure.line
    indent, lines = line[: len(line) - len(line.lstrip())], []
    if re.match(r"\s+(?:el|otherwise)", line, re.IGNORECASE):
        lines.append(f"{indent}if yes: nothing\n")
    for above in reversed(failure.text[: failure.line_start].splitlines()):
        words = above.lstrip()
        if words and words[0] != "#" and len(above) - len(words) < len(indent):
            indent = above[: len(above) - len(words)]
            lines.append(re.sub(r"(?i)^(\s*)else\b.*", r"\1if yes:", above) + "\n")
    return "".join(reversed(lines))


def _in_words(expected: set[str]) -> str:
    """What may come next, leaving out the many ways in which a calculation could go on."""
    if {"NAME", "NUMBER", "LPAR"} <= expected and not {"_NL", "COLON"} & expected:
        return "a name or a number"
    if "COLON" in expected and "_NL" not in expected:
        return "a colon (`:`)"
    words = []
    for terminal in sorted(expected - {"DOT", "LPAR"}):
        spelling = spellings().get(terminal)
        if terminal in _IN_WORDS:
            words.append(_IN_WORDS[terminal])
        elif spelling == ":":
            words.append("a colon (`:`)")
        elif spelling and not (
            "PLUS" in expected and (spelling in _OPERATORS or not re.match(r"[\w),\]]", spelling))
        ):
            words.append(f"`{spelling}`")
    if not 0 < len(words) <= 6:
        return ""
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _wrong_first_word(failure: _Failure) -> tuple[str, str] | None:
    """A title and a hint, if the line's trouble is its very first word."""
    line, keywords = failure.statement, {mark for mark in failure.marks if mark.isalpha()}
    if not line.strip():
        return None
    word, top_level = line.split()[0], not line[0].isspace()
    lower = word.lower().rstrip(":")
    if not failure.text[failure.line_start : failure.start].strip():
        title = f"A line here cannot begin with `{word}`."
        if top_level and lower in STATEMENTS:
            return f"`{word}` belongs inside a rule.", "Indent it, under a line such as:\n  " + DECLARATIONS[
                "rule"
            ]
        samples = DECLARATIONS if top_level else STATEMENTS
        if nearest := closest(lower, keywords & samples.keys()):
            return title, f"Did you mean `{nearest}`? For example:\n  {samples[nearest]}"
        if top_level:
            return (
                title,
                "Begin it with a word such as `rule`, `set` or `drop`. If it is a remark, put `#` before it.",
            )
        if lower in DECLARATIONS and lower not in STATEMENTS:
            return f"`{word}` begins a declaration.", "Move it to the left edge of the page."
        if "instead" in keywords:
            return title, "A rule first says when it applies, with a line such as:\n  " + STATEMENTS["when"]
        return title, f"Begin it with {_in_words(failure.expected) or 'a statement'}."
    # Any name can begin a statement such as `NAME wins`, so the parser stops only at the second word.
    if "WINS" not in failure.expected or not re.fullmatch(r"\w+", word) or lower == "player":
        return None
    if lower in ("when", "before", "instead", "after", "always", "sometimes"):
        return f"`{word}` is indented too far.", "Line it up two spaces in from its rule or law."
    if lower in DECLARATIONS and lower not in ("game", *STATEMENTS):
        return f"`{word}` begins a declaration.", "Move it to the left edge of the page."
    if lower in STATEMENTS or closest(failure.found, VERBS):
        return None
    nearest = closest(lower, STATEMENTS)
    hint = f"Did you mean `{nearest}`? For example:\n  {STATEMENTS[nearest]}" if nearest else _NO_IDEA
    return f"There is no statement `{word}`.", hint
