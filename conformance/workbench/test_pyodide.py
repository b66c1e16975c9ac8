"""The workbench's requests get the same answers in a browser's Python: Pyodide, here under Node.

It needs `npm ci` in rulekit/web, and fails without it.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.workbench import visit

ROOT = Path(__file__).parents[2]
PYODIDE = ROOT / "rulekit/web/node_modules/pyodide"
# No z3, NumPy, SciPy, wasmtime or mkdocs.
LIBRARIES = ["attrs", "chardet", "hypothesis", "lark", "markdown", "platformdirs", "pygments", "wcwidth"]


def install_libraries(target):
    info = json.loads((PYODIDE / "pyodide-lock.json").read_text())["info"]
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", target]
    platform = ["--platform", f"pyemscripten_{info['abi_version']}_wasm32", "--only-binary", ":all:"]
    subprocess.run([*pip, *platform, "--python-version", info["python"], *LIBRARIES], check=True)
    # Jinja's MarkupSafe has no wheel for Pyodide. This machine's runs there too, without its C part.
    subprocess.run([*pip, "jinja2"], check=True)


@pytest.mark.ci
def test_mistakes_the_first_verdict_the_rulebook_and_play_work_under_pyodide(tmp_path):
    install_libraries(tmp_path)
    node = ["node", Path(__file__).with_name("in_pyodide.mjs"), ROOT, tmp_path, visit.__name__]
    there = json.loads(subprocess.check_output(node, text=True))
    here = json.loads(json.dumps(asyncio.run(visit.visit())))
    assert there["platform"] == "emscripten"
    assert "goal" in str(there["mistakes"]["problems"]) and not there["mistakes"]["loads"]
    assert there["passed"]["ok"] and [failure["law"] for failure in there["failed"]["failures"]] == ["modest"]
    assert there["end"]["kind"] == "end" and there["replay"] in there["files"]
    for part in ("mistakes", "passed", "failed", "end", "story", "files"):
        assert there[part] == here[part], part
    for book in ("rulebook", "pictured"):
        # With no wasmtime fewer games try the laws, and with no SciPy the figures are estimates.
        rules, figures = there[book]["html"].split("Tried in ")
        assert here[book]["html"].startswith(rules) and "±" in figures
        assert there[book]["pictures"] == here[book]["pictures"]
    assert there["pictured"]["pictures"]
