"""Runs under Pyodide while a site is published, since bytecode and pickles are for one version of Python."""

import json
import marshal
import re
import sys
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from markdown import markdown

from rulekit.base.errors import RulekitError
from rulekit.base.resources import cache_folder
from rulekit.hosts.browser.worker import LIBRARIES, respond_now, warming_up
from rulekit.workbench import shelf
from rulekit.workbench.request import Json
from rulekit.workbench.storage import MemoryStorage

# Bytecode that is not compared with its source.
_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# Large parts of the standard library that are left out, unless something has imported them.
_NEEDLESS = re.compile(
    r"(_pyrepl|_pydecimal|_pydatetime|_pyio|dbm|doctest|ftplib|imaplib|mailbox|multiprocessing|optparse"
    # segno imports http.client.
    r"|pdb|pickletools|pydoc|smtplib|sqlite3|wsgiref|xmlrpc|http/(cookiejar|cookies|server))\b"
)


def pack(given: Path, made: Path) -> None:
    """Writes each zip file of `given` again, with bytecode, and the answers that need no Python."""
    try:
        games = shelf.shipped()
    except RulekitError as error:
        (made / "refusal").write_text(str(error), encoding="utf-8")
        return
    requests: list[Json] = [{"ask": "folder"}, {"ask": "replays"}, {"ask": "shelf", "files": []}]
    for name in games:
        requests += [{"ask": "shipped_text", "game": name}, {"ask": "mistakes", "game": name, "texts": {}}]
    answers = [(request, respond_now(request, MemoryStorage({}))) for request in requests]
    (made / "answers").write_text(json.dumps(answers), encoding="utf-8")

    list(warming_up())
    markdown("", extensions=["toc"])
    import_module("rulekit.prove.proof")
    # What is seldom imported stays source, which is smaller.
    used = {getattr(module, "__file__", None) for module in [*sys.modules.values()]}
    standard = next(path for path in sys.path if path.endswith(".zip"))
    _write(made / "stdlib.zip", _compiled(Path(standard), Path(standard), used))
    caches = {str(path.relative_to(LIBRARIES)): path.read_bytes() for path in cache_folder().iterdir()}
    for path in given.glob("*.zip"):
        _write(
            made / path.name, _compiled(path, LIBRARIES, used) | (caches if path.stem == "rulekit" else {})
        )


def _compiled(archive: Path, top: Path, used: set[str | None]) -> dict[str, bytes]:
    """Our own source is kept as well: the prelude and the drivers are read from it."""
    files, source = {}, ZipFile(archive)
    for name in source.namelist():
        files[name], is_ours = source.read(name), name.startswith("rulekit/")
        if name.endswith(".py") and (is_ours or str(top / name) in used):
            code = compile(files[name] if is_ours else files.pop(name), top / name, "exec", dont_inherit=True)
            files[cache_from_source(name) if is_ours else f"{name}c"] = _HEADER + marshal.dumps(code)
        elif _NEEDLESS.match(name):
            del files[name]
    return files


def _write(path: Path, files: dict[str, bytes]) -> None:
    """It is compressed later, as a whole. It has no dates, so what has not changed is not fetched again."""
    with ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(ZipInfo(name), content)
