"""Fills the templates. Whatever a rule file says comes out as text, in HTML and in Markdown alike."""

import re
from functools import cache
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rulekit.syntax.highlighting import highlighted
from rulekit.view.wording import capitalised, counted, listed, spaced


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def as_text(text: str) -> Markup:
    """For a place where Markdown is read. Every sign becomes a character reference."""
    return Markup(re.sub(r"[^\w ,]|_", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split())))


def _on_one_line(value: object) -> object:
    """Markdown leaves a block of HTML alone, unless one of its lines looks like a fence."""
    return " ".join(value.split("\n")) if type(value) is str else value


def _code(logic: str) -> Markup:
    return Markup(highlighted(logic).replace("\n", "&#10;"))


def _story(text: str) -> Markup:
    """Stories put a card in square brackets."""
    return _marked_up(text, r"\[([^][]*)\]", r'<span class="rk-card-name">\1</span>')


def _sentence(text: str) -> Markup:
    """Backticks mark a name, as they do in messages."""
    return _marked_up(text, r"`([^`]+)`", r"<code>\1</code>")


def _marked_up(text: str, pattern: str, html: str) -> Markup:
    return Markup(re.sub(pattern, html, str(escape(" ".join(text.split())))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("rulekit.rulebook"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_on_one_line,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"text": as_text, "code": _code, "story": _story, "sentence": _sentence}
    # A page may be published, and the folders of its author's machine are no part of it.
    environment.filters["file_name"] = lambda path: PurePath(path).name
    environment.filters |= {word.__name__: word for word in (capitalised, counted, listed, spaced)}
    return environment
