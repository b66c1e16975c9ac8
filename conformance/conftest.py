"""Fixtures for every test."""

import gc
import signal
from collections import Counter
from compileall import compile_dir
from dataclasses import dataclass
from json import loads
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from rulekit.hosts.cli.main import main
from rulekit.loader.library import shipped_games

# The rule files here are material for tests, and many are wrong on purpose.
collect_ignore_glob = ["*.rules"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These go through every shipped game. A house rule is much like its base, so there it is in the slow set.
ON_EVERY_GAME = {
    *("test_agreement.py", "test_engine.py", "test_new.py", "test_passes.py"),
    *("test_play.py", "test_prove.py", "test_validate.py", "test_vectors.py"),
}


def pytest_configure(config):
    # A job in the background ignores Ctrl-C, and so would all that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Many tests start rulekit anew, which is slow without bytecode.
    if not hasattr(config, "workerinput"):
        compile_dir(Path(__file__).parents[1] / "rulekit", quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    house_rules = {name for name, path in shipped_games().items() if path.parent.name == "house"}
    cases = Counter()
    for item in items:
        if sampled := item.get_closest_marker("slow_after"):
            cases[item.function] += 1
            if cases[item.function] > sampled.args[0]:
                item.add_marker(pytest.mark.slow)
        if item.path.name in ON_EVERY_GAME and item.name.partition("[")[2][:-1] in house_rules:
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("ci"):
            item.add_marker(pytest.mark.timeout(1200))
        elif item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.timeout(0))


def pytest_collection_finish():
    """What has been loaded by now stays, and searching it for garbage again and again takes minutes."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder, made the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    """Writes a file into the current folder, without its common indentation, and returns its name."""

    def write_file(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write_file


@pytest.fixture
def verdict_only(monkeypatch):
    """Spares `conform` its many searches for causes and repairs."""
    monkeypatch.setattr("rulekit.hosts.cli.conform.with_repairs", lambda result, *_: result)


@pytest.fixture
def cli(folder, capsys):
    """Runs a rulekit command in this process."""

    def run(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return run
