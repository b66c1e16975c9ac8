"""Builds the site from chapters and the manual, with mkdocs-material."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from io import StringIO
from json import dumps
from pathlib import Path
from shutil import Error as CopyError
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from rulekit.base.errors import InputError
from rulekit.rulebook import site_search
from rulekit.rulebook.chapter import Chapter
from rulekit.rulebook.markup import render
from rulekit.syntax.highlighting import highlighted
from rulekit.view.wording import capitalised

GAMES = "games"
ASSETS = Path(__file__).with_name("assets")
_MANUAL_ORDER = (
    *("index", "tutorial", "workbench", "publishing", "recipes", "new-game"),
    *("conformance", "playing", "measuring", "rulebooks", "implementations"),
    *("language", "files", "mistakes", "json", "python"),
    *("changelog", "speed", "internals"),
)
_LONGEST_NAME = 60


def page_names(wishes: Sequence[str]) -> list[str]:
    """Names that are safe in a path and in a link, and that differ in more than letter case."""
    names = ["index", "readme"]
    for wish in wishes:
        stem = re.sub(r"[^\w+]+", "-", wish.lower())[:_LONGEST_NAME].strip("-") or "game"
        numbered = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(names) + 2))
        names.append(next(name for name in numbered if name not in names))
    return names[2:]


def build_site(chapters: Sequence[Chapter], manual: Path | None) -> dict[str, bytes]:
    """Every file of the site, by its path. The build is strict: a broken link is an error."""
    families: dict[str, list[Chapter]] = {}
    for chapter in chapters:
        families.setdefault(chapter.family, []).append(chapter)
    shelves = [sorted(family, key=lambda chapter: chapter.is_variant) for family in families.values()]
    shelf, top = (f"{GAMES}/index.md", "../") if manual else ("index.md", "")
    listing = render("shelf.md.jinja", shelves=shelves, top=top, short_title=_short_title)
    pages = {shelf: _front_matter(search={"exclude": True}) + listing}
    for chapter in chapters:
        # Given no title here, the theme would put the heading's text into <title> unescaped.
        matter = _front_matter(title=_escaped(chapter.title))
        pages[f"{GAMES}/{chapter.name}.md"] = matter + chapter.markdown
    nav: list[object] = [{"All games": shelf}, *map(_nav_of, shelves)]
    with _scratch_folder() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        copytree(ASSETS, source / "assets")
        if manual:
            copytree(manual, source, dirs_exist_ok=True)
            nav = [{"Manual": _manual_pages(manual)}, {"Rulebooks": nav}]
        (source / GAMES).mkdir(exist_ok=True)
        for path, text in pages.items():
            (source / path).write_text(text, encoding="utf-8")
        _run_mkdocs(_configuration(nav, has_manual=manual is not None), source, built)
        site = {p.relative_to(built).as_posix(): p.read_bytes() for p in built.rglob("*") if p.is_file()}
    by_address = {f"{GAMES}/{chapter.name}.html": chapter for chapter in chapters}
    site |= site_search.index_files(site[f"{site_search.INDEX}.json"], by_address)
    return site | {path: text.encode() for chapter in chapters for path, text in chapter.files.items()}


@contextmanager
def _scratch_folder() -> Iterator[str]:
    try:
        with TemporaryDirectory(prefix="rulekit-", ignore_cleanup_errors=True) as scratch:
            yield scratch
    except CopyError as error:
        _, _, reason = error.args[0][0]
        raise InputError(f"The site cannot be built: {reason}.") from None
    except OSError as error:
        raise InputError(f"The site cannot be built: {error.strerror or error}.") from None


def _front_matter(**matter: object) -> str:
    return f"---\n{dumps(matter)}\n---\n"


def _escaped(title: str) -> str:
    return escape(title).encode("ascii", "xmlcharrefreplace").decode()


def _short_title(chapter: Chapter, head: Chapter) -> str:
    """Under the name of its game, a variant need not repeat it."""
    rest = re.fullmatch(rf"{re.escape(head.title)}[:, ] *(.+)", chapter.title)
    return capitalised(rest[1]) if rest else chapter.title


def _nav_of(family: Sequence[Chapter]) -> object:
    pages = [{_escaped(_short_title(chapter, family[0])): f"{GAMES}/{chapter.name}.md"} for chapter in family]
    return pages[0] if len(pages) == 1 else {_escaped(family[0].title): pages}


def _manual_pages(manual: Path) -> list[str]:
    known = {name: place for place, name in enumerate(_MANUAL_ORDER)}
    pages = sorted(manual.glob("*.md"), key=lambda page: (known.get(page.stem, len(known)), page.name))
    return [page.name for page in pages]


def _listing(
    source: str, language: str, css_class: str, options: Mapping[str, str], *_: Any, **__: Any
) -> str:
    title = f'<span class="filename">{escape(options["title"])}</span>' if "title" in options else ""
    return f'<div class="{css_class}">{title}<pre><code>{highlighted(source)}</code></pre></div>'


def _listing_options(language: str, given: Mapping[str, str], options: dict[str, str], *_: Any) -> bool:
    options.update(given)
    return True


def _configuration(nav: list[object], *, has_manual: bool) -> dict[str, Any]:
    palettes = [
        {
            "media": f"(prefers-color-scheme: {mode})",
            "scheme": scheme,
            "primary": "custom",
            "accent": "custom",
            "toggle": {"icon": f"material/{icon}", "name": f"Switch to {other} colours"},
        }
        for mode, scheme, icon, other in (
            ("light", "default", "weather-night", "dark"),
            ("dark", "slate", "weather-sunny", "light"),
        )
    ]
    fence = {"name": "rules", "class": "highlight", "format": _listing, "validator": _listing_options}
    return {
        "site_name": "rulekit" if has_manual else "Rulebooks",
        "nav": nav,
        "strict": True,
        "validation": {"anchors": "warn"},
        "theme": {
            "name": "material",
            "font": False,
            "logo": "assets/icon.svg",
            "favicon": "assets/icon.svg",
            "palette": palettes,
            "features": ["content.code.copy", "toc.follow", *["navigation.tabs"] * has_manual],
        },
        "plugins": [{"search": {"separator": site_search.SEPARATOR}}, "offline"],
        "extra": {"generator": False, "polyfills": ["assets/iframe-worker.js"]},
        "extra_css": ["assets/rulebook.css", "assets/print.css"],
        "extra_javascript": ["assets/rulebook.js"],
        "markdown_extensions": [
            {"pymdownx.highlight": {"pygments_lang_class": True}},
            {"pymdownx.superfences": {"custom_fences": [fence]}},
        ],
    }


def _run_mkdocs(configuration: dict[str, Any], source: Path, built: Path) -> None:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    with _complaints() as complaints:
        try:
            config = load_config(StringIO("{}"), docs_dir=str(source), site_dir=str(built), **configuration)
            config.plugins.events["page_content"].append(site_search.mark_breaks)
            config.plugins.events["post_page"].append(site_search.unmark_breaks)
            build(config)
        except MkDocsException as error:
            raise InputError(f"The site cannot be built:\n{complaints.getvalue().strip() or error}") from None


@contextmanager
def _complaints() -> Iterator[StringIO]:
    text, logger = StringIO(), logging.getLogger("mkdocs")
    handler = logging.StreamHandler(text)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield text
    finally:
        logger.removeHandler(handler)
