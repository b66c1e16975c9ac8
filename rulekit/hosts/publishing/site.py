"""Puts the site together: the workbench's page, the scripts that stand in for its server, and their data."""

import gzip
import json
import lzma
import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256

from rulekit import __version__
from rulekit.hosts.publishing.packages import NPM, PACKS, Packages
from rulekit.hosts.publishing.python_packs import PACKAGE
from rulekit.workbench.request import Json

_WEB = PACKAGE / "web"
_SUFFIXES = (".html", ".css", ".js", ".svg", ".png", ".webmanifest")
# A higher one takes much longer, and gains little.
_XZ_PRESET = 4
_SERVICE_WORKER = "service-worker.js"
_HEAD = """\
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'self' 'wasm-unsafe-eval'; \
style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; manifest-src 'self'; \
base-uri 'none'; form-action 'none'">
<link rel="manifest" href="site/app.webmanifest">
<link rel="apple-touch-icon" href="site/icon.png">
<script type="application/json" id="release">{release}</script>
<script type="module" src="site/start.js"></script>
"""
_CREDITS = """\
This site holds these packages. Each Python library has its licence in its pack, a zip file in xz.
Pyodide is under the Mozilla Public License 2.0, with its source at https://github.com/pyodide/pyodide.
It holds Python, which is under the Python Software Foundation License.

{packages}

The licence of wabt:

"""


def site_files(packages: Packages, packs: Mapping[str, bytes], books: Mapping[str, Json]) -> dict[str, bytes]:
    """By their paths. `web/site/release.js` describes what the page is told of them."""
    files = {
        path.relative_to(top).as_posix(): path.read_bytes()
        for top, folder in ((_WEB / "page", "."), (_WEB, "site"))
        for path in sorted((top / folder).rglob("*"))
        if path.suffix in _SUFFIXES
    }
    service_worker = files.pop(f"site/{_SERVICE_WORKER}")
    shell = [*files]

    def data(name: str, content: bytes) -> str:
        """The suffix says nothing of compression, which a host might else undo."""
        files[path := f"data/{name}-{sha256(content).hexdigest()[:12]}.bin"] = content
        return path

    pyodide, wabt = packages.modules / "pyodide", packages.modules / "wabt"
    loader = re.sub(rb"\n//# sourceMappingURL.*", b"", (pyodide / "pyodide.mjs").read_bytes())
    release: Json = {
        "version": __version__,
        "answers": data("answers", _gzipped(packs["answers"])),
        "loader": data("pyodide", _gzipped(loader)),
        "runtime": data("runtime", _gzipped((pyodide / "pyodide.asm.mjs").read_bytes())),
        "python": data("python", _gzipped((pyodide / "pyodide.asm.wasm").read_bytes())),
        "stdlib": data("stdlib", _gzipped(packs["stdlib.zip"])),
        "info": json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"],
        "wabt": data("wabt", _gzipped((wabt / "index.js").read_bytes() + b"\nexport default WabtModule;\n")),
        "rulebooks": {game: data("rulebook", _gzipped(json.dumps(books[game]).encode())) for game in books},
        "packs": {pack: data(pack, lzma.compress(packs[f"{pack}.zip"], preset=_XZ_PRESET)) for pack in PACKS},
    }
    release["last"] = [*release["rulebooks"].values(), *[*release["packs"].values()][1:]]
    release["first"] = [path for path in files if path not in (*shell, *release["last"])]
    head = _HEAD.format(release=json.dumps(release).replace("<", "\\u003c")).encode()
    files["index.html"] = files["index.html"].replace(b"<link", head + b"<link", 1)
    hashes = {path: b64encode(sha256(content).digest()).decode() for path, content in files.items()}
    listing = {"hashes": hashes, "shell": shell, "mark": release["packs"]["rulekit"]}
    files[_SERVICE_WORKER] = f"const SITE = {json.dumps(listing)};\n\n".encode() + service_worker
    credits = _CREDITS.format(packages="\n".join([*NPM, *sum(PACKS.values(), ())]))
    return files | {"licences.txt": credits.encode() + (wabt / "LICENSE").read_bytes()}


def _gzipped(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)
