"""The Read screen's request: the rulebook that `rulekit docs` writes, without the site around it."""

from markdown import markdown

from rulekit.base.errors import LoadError
from rulekit.rulebook.chapter import Chapter
from rulekit.rulebook.gather import Wanted, write_all
from rulekit.rulebook.site import ASSETS
from rulekit.workbench.request import Handler, Json, Request

_NAME = "rules"


def _rulebook(request: Request) -> Json:
    (written,) = write_all([Wanted(request.game, (), _NAME, {}, request.sources)], spread=False)
    if not written.chapter:
        raise LoadError(written.mistakes)
    return chapter_json(written.chapter)


def chapter_json(chapter: Chapter) -> Json:
    """`pictures` are by their path from the top of the site."""
    return {
        "html": markdown(chapter.markdown, extensions=["toc"]),
        "sheets": chapter.files.get(f"print/{chapter.name}.html"),
        "pictures": {path: text for path, text in chapter.files.items() if path.endswith(".svg")},
        "styles": {path.stem: path.read_text(encoding="utf-8") for path in ASSETS.glob("*.css")},
    }


HANDLERS: dict[str, Handler] = {"rulebook": _rulebook}
