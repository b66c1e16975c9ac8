"""Fixtures for every test."""

from dataclasses import dataclass
from json import loads
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from rulekit.cli.main import main

# The rule files here are material for tests, and many are wrong on purpose.
collect_ignore_glob = ["*.rules"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
def cli(folder, capsys):
    """Runs a rulekit command in this process."""

    def run(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return run
