"""One rule file as it stands in an editor, and the answers about it."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import frozen

from rulekit.base import limits
from rulekit.base.diagnostics import Diagnostic
from rulekit.base.errors import LoadError
from rulekit.base.spans import SourceFile, Span
from rulekit.editor.colours import Colour, colours_in
from rulekit.editor.completion import Completions, complete
from rulekit.editor.positions import EditorText, TextEdit, TextPosition, TextRange
from rulekit.editor.table_layout import aligned_tables
from rulekit.loader import library
from rulekit.loader.analysis import Analysis
from rulekit.loader.file_sources import MemorySources
from rulekit.loader.load import analyse
from rulekit.loader.symbols import Symbol, Symbols
from rulekit.syntax.decoding import decoded
from rulekit.syntax.mistakes import Mistakes, Rejected
from rulekit.syntax.parser import parse
from rulekit.syntax.tree import Node

_LONGEST_SHOWN = 300


@frozen
class Location:
    """`file` is what messages call it, and `path` is absolute."""

    file: str
    path: str
    range: TextRange


@frozen
class Related:
    label: str
    location: Location


@frozen
class QuickFix:
    title: str
    edits: tuple[TextEdit, ...]


@frozen
class Problem:
    """A diagnostic, placed in this file. One of a base or a table stands where that is named."""

    range: TextRange
    severity: str
    code: str
    message: str
    hint: str
    related: tuple[Related, ...]
    fix: QuickFix | None


@frozen
class Hover:
    """Plain text, partly the user's."""

    range: TextRange
    heading: str
    sentence: str


class Document:
    """It is analysed once, when first asked. After an edit, make a new one."""

    def __init__(self, reference: str, sources: MemorySources) -> None:
        self._reference, self._sources = reference, sources
        self._path = sources.resolve(library.find_game(reference, sources) or Path(reference))
        self._text = self._read(self._path) or EditorText("")
        self._texts: dict[Path | None, EditorText] = {self._path: self._text}

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self._reference, sources=self._sources)

    def problems(self) -> list[Problem]:
        return [self._problem(found) for found in self.analysis.diagnostics]

    def completions(self, position: TextPosition) -> Completions:
        def analyse_instead(text: str) -> Analysis:
            return analyse(self._reference, sources=self._sources.with_file(self._path, text))

        return complete(self._text, self._text.offset(position), analyse_instead)

    def hover(self, position: TextPosition) -> Hover | None:
        if not (found := self._symbol_at(position)):
            return None
        span, symbol = found
        return Hover(self._range(span), _heading(symbol), symbol.sentence or self._declaring_line(symbol))

    def declaration(self, position: TextPosition) -> Location | None:
        found = self._symbol_at(position)
        return self._location(found[1].declared) if found and found[1].declared else None

    def tidy_tables(self) -> list[TextEdit]:
        return list(aligned_tables(self._declarations, self._text))

    def colours(self) -> list[Colour]:
        return list(colours_in(self._text))

    def _read(self, path: Path) -> EditorText | None:
        with suppress(OSError, ValueError):
            data = self._sources.read(path, limits.FILE_BYTES + 1)
            return EditorText(decoded(data)) if len(data) <= limits.FILE_BYTES else None
        return None

    @cached_property
    def _declarations(self) -> list[Node]:
        """These need no base to be found, and include the head."""
        with suppress(Rejected, LoadError):
            return parse(SourceFile(self._path.name, self._text.tidied, self._path), Mistakes())
        return []

    @cached_property
    def _files_named(self) -> dict[Span, Path]:
        """The bases and the tables, by where this file names them."""
        names = library.files_named(self._declarations)
        return {named.node.span: path for named in names if (path := named.find(self._path, self._sources))}

    def _symbol_at(self, position: TextPosition) -> tuple[Span, Symbol] | None:
        offset, merged = self._text.offset(position), self.analysis.merged
        for span, symbol in (Symbols(self.analysis).uses(merged.top) if merged else {}).items():
            if span.start <= offset <= span.end:
                return span, symbol
        for span, path in self._files_named.items():
            if span.start <= offset <= span.end:
                file = SourceFile(library.display_name(path, self._sources), "", path)
                titles = (
                    [layer.title for layer in merged.top.bases if layer.file.path == path] if merged else []
                )
                return span, Symbol(file.name, "file", Span(file, 0, 0), sentence="".join(titles[:1]))
        return None

    def _declaring_line(self, symbol: Symbol) -> str:
        """It stands in for a sentence."""
        if not (span := symbol.declared) or symbol.sort in ("local", "file", "column"):
            return ""
        return " ".join(span.file.line_text(span.line).split()).removesuffix(":")[:_LONGEST_SHOWN]

    def _range(self, span: Span) -> TextRange:
        path = span.file.path
        if path and path not in self._texts:
            # The text of a workbook is not that of its bytes.
            text = self._read(path)
            self._texts[path] = text if text and text.tidied == span.file.text else EditorText(span.file.text)
        return self._texts.get(path, self._text).range(span.start, span.end)

    def _location(self, span: Span) -> Location | None:
        return Location(span.file.name, str(span.file.path), self._range(span)) if span.file.path else None

    def _problem(self, found: Diagnostic) -> Problem:
        span, message, related = found.span, found.title, list(found.related)
        if span and span.file.path == self._path:
            # Like an excerpt, it underlines one line, and something even where a word is missing.
            end = span.start + len(span.text.partition("\n")[0])
            is_at_line_end = end == span.start and span.column > 1
            shown = self._text.range(span.start - is_at_line_end, end)
        else:
            shown = self._where_named(span.file.path if span else None)
            if span:
                message = f"In {span.file.name}, line {span.line}: {message}"
                related.insert(0, ("It is", span))
        places = tuple(Related(label, at) for label, place in related if (at := self._location(place)))
        return Problem(shown, found.severity, str(found.code), message, found.hint, places, self._fix(found))

    def _where_named(self, path: Path | None) -> TextRange:
        """A file that this one does not name comes in through a base."""
        named = self._files_named
        bases = [span for span, file in named.items() if file.suffix.lower() == library.SUFFIX]
        spans = [span for span, file in named.items() if file == path] or bases
        if spans and path:
            return self._text.range(spans[0].start, spans[0].end)
        return self._text.range(0, self._text.tidied.index("\n"))

    def _fix(self, found: Diagnostic) -> QuickFix | None:
        """Only one that lies wholly in this file."""
        if not found.fixes or any(fix.span.file.path != self._path for fix in found.fixes):
            return None
        line_break = "\r\n" if "\r\n" in self._text.raw else "\n"
        edits = (TextEdit(self._range(fix.span), fix.text.replace("\n", line_break)) for fix in found.fixes)
        first = found.fixes[0]
        words, verb = " ".join(first.text.split()), "Write" if first.span.text else "Add"
        title = f"{verb} `{words}`" if words else "Mend the spacing" if first.text else "Take it out"
        return QuickFix(title, tuple(dict.fromkeys(edits)))


def _heading(symbol: Symbol) -> str:
    name = symbol.name if symbol.sort in ("local", "value", "built-in") else f"{symbol.sort} {symbol.name}"
    if symbol.value:
        return f"{name} = {symbol.value}"
    return f"{name}: {symbol.type}" if symbol.type and symbol.sort not in ("pile", "choice") else name
