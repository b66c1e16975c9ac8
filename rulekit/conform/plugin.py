"""Lets pytest collect rule files. It loads in every pytest run, so it imports nothing until it finds one."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rulekit")
    group.addoption(
        "--rulekit-seed", type=int, default=0, metavar="S", help="the seed for rule files (default: 0)"
    )
    group.addoption("--rulekit-games", type=int, metavar="N", help="how many games to play of each rule file")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".rules":
        return None
    from rulekit.conform.collecting import RuleFile

    return RuleFile.from_parent(parent, path=file_path)
