"""Lets pytest collect rule files. It loads in every pytest run, so it imports nothing until it finds one."""

import re
from pathlib import Path

import pytest

_FIRST_LINE = re.compile(r'(game|variant)(\s*["“„]|\s+[\w\'])|language\s+\d+$', re.IGNORECASE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rulekit")
    group.addoption(
        "--rulekit-seed", type=int, default=0, metavar="S", help="the seed for rule files (default: 0)"
    )
    group.addoption("--rulekit-games", type=int, metavar="N", help="how many games to play of each rule file")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Firestore, udev and others have `.rules` files too."""
    if file_path.suffix.lower() != ".rules":
        return None
    if not (parent.session.isinitpath(file_path) or _begins_as_ours(file_path)):
        return None
    from rulekit.conform.pytest_items import RuleFile

    return RuleFile.from_parent(parent, path=file_path)


def _begins_as_ours(path: Path) -> bool:
    from rulekit.base import limits
    from rulekit.syntax.decoding import decoded, tidy

    try:
        with path.open("rb") as file:
            text = tidy(decoded(file.read(limits.FILE_BYTES)))
    except (OSError, UnicodeDecodeError):
        return False
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return bool(_FIRST_LINE.match(next(filter(None, lines), "")))
