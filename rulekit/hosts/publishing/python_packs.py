"""Packs rulekit and its libraries for a browser. Pyodide itself, under Node, adds the bytecode."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from rulekit.base.errors import InputError, RulekitError
from rulekit.base.resources import shipped_folder
from rulekit.hosts.publishing.packages import PACKS, Packages
from rulekit.loader.library import SOURCE_SUFFIXES

PACKAGE = Path(__file__).parents[2]
_OURS = (".py", ".wat", ".jinja", ".css", ".js", ".svg", ".lark", *SOURCE_SUFFIXES)
_NOT_IN_A_BROWSER = re.compile(r"(web|spec|grammars)/|hosts/(?!browser/|__init__)")
# Tests, what serves a compiler or a type checker, other languages' colours, and z3's second copy.
_UNUSED = re.compile(
    r"/$|/tests/|\.(pyi|h|hpp|a|c|pxd)$|linux-gnu\.so$|^pygments/lexers/(?!__init__|_mapping)|/sboms/|^numpy/f2py/|libz3\.so\."
)


def python_packs(packages: Packages, named: Mapping[str, bytes]) -> dict[str, bytes]:
    """A zip file for each pack, `stdlib.zip`, and `answers`, as `hosts/browser/packing.py` writes them."""
    with TemporaryDirectory(prefix="rulekit-") as scratch:
        given, made = Path(scratch, "given"), Path(scratch, "made")
        given.mkdir()
        made.mkdir()
        for pack in PACKS:
            with ZipFile(given / f"{pack}.zip", "w") as archive:
                for name, content in _own_files(named) if pack == "rulekit" else ():
                    archive.writestr(f"rulekit/{name}", content)
                for path in packages.wheels(pack):
                    with ZipFile(path) as wheel:
                        for name in wheel.namelist():
                            if not _UNUSED.search(name):
                                archive.writestr(name, wheel.read(name))
        script = PACKAGE / "web" / "packing.mjs"
        command = [packages.node, str(script), str(packages.modules / "pyodide"), scratch]
        ran = subprocess.run(command, cwd=scratch, capture_output=True, errors="replace")
        if ran.returncode:
            raise RulekitError(f"Pyodide failed under Node.js, so nothing was written.\n{ran.stderr[-2000:]}")
        files = {path.name: path.read_bytes() for path in made.iterdir()}
    if refusal := files.get("refusal"):
        raise InputError(f"A game does not load in a browser, so nothing was written.\n{refusal.decode()}")
    return files


def _own_files(named: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """As a wheel has them, wherever they lie here."""
    tops = {"": PACKAGE, "spec/": shipped_folder("spec"), "grammars/": shipped_folder("grammars")}
    for prefix, top in tops.items():
        for path in top.rglob("*"):
            name = path.relative_to(top).as_posix()
            if path.suffix in _OURS and (prefix or not _NOT_IN_A_BROWSER.match(name)):
                yield prefix + name, path.read_bytes()
    for name, content in named.items():
        yield f"spec/published/{name}", content
