"""Notices text that was decoded wrongly, by us or by a program before us."""

import re
from contextlib import suppress

from rulekit.diagnostics import Code, Diagnostic
from rulekit.spans import SourceFile, Span
from rulekit.syntax.decoding import GuessedFile

# The letters beyond ASCII of the languages that Windows-1252 serves. Each allows for a borrowed é.
_ALPHABETS = ("äöüß", "àâæçèêëîïôœùûü", "áíñóúü", "àáâãçêíóôõú", "àèìòù", "åäöæø", "áèëïóöü", "áæðíóúýþö")
_LETTER = r"[^\W\d_]"
# What another encoding's letters become, where Western text would not have it.
_MISPLACED = re.compile(
    rf"[ŠšŽžŸƒˆ˜‡‰¤¦¨¯¸]|[†€§£¥¢¬¶±¿¡‚„¼½¾¹³]{_LETTER}(?<={_LETTER}..)|[†€§£¥¢¬¶¹³][a-z]{{2}}|{_LETTER}[§£¥¿¹³¾‚„]"
    r"|[a-z][À-ÖØ-Þ]|[a-z][”“›‹][a-z]|[a-z]—n\b|è[aeiouyk]|\bè[a-z]{3}|[ìòù][a-z]|ê[kdcb]|ñ(?![aeiouáéíóú])|õ(?!e)"
    r"|[a-z]æ\b|ø[ií]|[à-ÿ]{4}"
)
_READ_TWICE = re.compile("[ÃÅÄ][¡-¿ŸœŒ–„‚€™›¼](?<!Ä[–«»])|â€|√[§∂ºü©®†°≠≥±Ññú]|ï»¿|\ufffd")
_OTHERS = {"mac_roman": "Mac Roman", "cp1250": "Windows-1250", "cp1251": "Windows-1251", "cp850": "DOS"}


def find_garbled(file: SourceFile) -> Diagnostic | None:
    if file.text.isascii():
        return None
    is_guess = isinstance(file, GuessedFile)
    found = _READ_TWICE.search(file.text)
    if not found and is_guess:
        found = _MISPLACED.search(file.text) or _foreign_letter(file.text)
    if not found:
        return None
    start = found.start() - len(
        re.split(r'[\s,;|"]', file.text[max(0, found.start() - 20) : found.start()])[-1]
    )
    word = file.text[start : found.end()] + re.split(r'[\s,;|"]', file.text[found.end() :][:20])[0]
    hint = "Its letters were spoilt before the file was saved. Type them again."
    if is_guess:
        hint = f"{_other_readings(word)}Save the file in UTF-8. Excel calls that `CSV UTF-8`."
    title = f"`{word}` looks wrongly decoded" + (": the file is read as Windows-1252." if is_guess else ".")
    return Diagnostic(Code.DOUBTFUL_ENCODING, title, Span(file, start, start + len(word)), hint)


def _foreign_letter(text: str) -> re.Match[str] | None:
    """The first letter that does not fit the alphabet which fits best."""
    letters = set(re.findall("[ß-öø-ÿœ]", text.lower())) - {"é"}
    strangers = min((letters - set(alphabet) for alphabet in _ALPHABETS), key=len)
    return re.search(f"[{''.join(strangers)}]", text, re.IGNORECASE) if strangers else None


def _other_readings(word: str) -> str:
    readings = []
    for encoding, name in _OTHERS.items():
        with suppress(UnicodeError):
            other = word.encode("cp1252").decode(encoding)
            if other != word and all(c.isascii() or c.isalpha() for c in other):
                readings.append(f"`{other}` in {name}")
    return f"It would be {', or '.join(readings[:2])}.\n" if readings else ""
