"""The package keeps its shape: imports run one way, only the ways in print, and no game is built in."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rulekit
from rulekit import load

ROOT = Path(__file__).parents[2]
# Each may import only those before it.
LAYERS = [
    *("base", "syntax", "sheets", "model", "loader", "core", "backends", "engine", "view"),
    *("batch", "play", "explore", "logs", "conform", "stats", "prove", "probability"),
    *("pictures", "rulebook", "editor", "workbench", "hosts", "web"),
]
# The page's folder has the hook that builds it.
WAYS_IN = {"hosts", "web"}
# It runs while rulekit is built, and is not installed.
BUILD_HOOK = "rulekit.web.build_hook"
NOT_IN_A_BROWSER = {
    "_thread",
    "asyncio",
    "concurrent",
    "http",
    "multiprocessing",
    "signal",
    "socket",
    "socketserver",
    "subprocess",
    "threading",
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "rulekit").rglob("*.py")
    if path.parent != ROOT / "rulekit" or not path.stem.startswith("__")
}


def names_imported(module, tree):
    """Wherever the import stands, and however it is written."""
    package = module.rpartition(".")[0]
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                origin = resolve_name("." * node.level + (node.module or ""), package)
                yield from (origin, *(f"{origin}.{alias.name}" for alias in node.names))
            case ast.Call(function, [name, *_]) if re.search(
                r"import_module$|__import__$", ast.unparse(function)
            ):
                # Of a name that is worked out, the part that is written counts.
                written = name.values[0] if isinstance(name, ast.JoinedStr) else name
                assert isinstance(written, ast.Constant), f"{module} imports what cannot be told"
                yield resolve_name(written.value.rstrip("."), package)


def layer_of(name):
    return (*name.split("."), "")[1]


def rank(name):
    return LAYERS.index(layer_of(name)) if layer_of(name) in LAYERS else -1


def upward_imports(module, tree):
    ours = [name for name in names_imported(module, tree) if name.split(".")[0] == "rulekit"]
    # The public names come from every layer.
    public = [name for name in ours if name.removeprefix("rulekit.") in rulekit.__all__]
    return [name for name in ours if rank(name) > rank(module)] + public * (layer_of(module) not in WAYS_IN)


def test_a_layer_imports_only_those_below_it():
    assert {layer_of(module) for module in MODULES if module.count(".") > 1} <= set(LAYERS)
    assert [(module, name) for module, tree in MODULES.items() for name in upward_imports(module, tree)] == []


@pytest.mark.parametrize(
    "line",
    [
        "import rulekit.hosts.cli.main",
        "import os, rulekit.hosts.cli as commands",
        "from rulekit import hosts",
        "from rulekit import simulate",
        "from rulekit.hosts.cli.main import main",
        "from ..hosts.cli import main",
        "from .. import hosts",
        "def late():\n  from rulekit.hosts.cli import main",
        "importlib.import_module('rulekit.hosts.cli.main')",
        "import_module(f'rulekit.hosts.cli.{name}')",
        "__import__('rulekit.hosts.cli')",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert upward_imports("rulekit.model.game", ast.parse(line))


def test_no_modules_import_each_other_in_a_circle():
    imports = {module: set(names_imported(module, tree)) & MODULES.keys() for module, tree in MODULES.items()}
    assert set(TopologicalSorter(imports).static_order()) == set(MODULES)


def test_only_the_ways_in_print():
    printing = {
        layer_of(module)
        for module, tree in MODULES.items()
        if any(isinstance(node, ast.Name) and node.id == "print" for node in ast.walk(tree))
    }
    assert printing <= WAYS_IN


def needing_a_system():
    return {
        module
        for module, tree in MODULES.items()
        if any(name.split(".")[0] in NOT_IN_A_BROWSER for name in names_imported(module, tree))
    }


def test_threads_processes_signals_and_sockets_are_only_in_hosts_logs_and_one_module_of_batch():
    layers = [layer_of(module) for module in needing_a_system() - {BUILD_HOOK}]
    assert [layer for layer in layers if layer not in ("hosts", "logs")] == ["batch"]


def test_the_request_function_loads_none_of_them_and_no_heavy_library():
    script = "import sys, rulekit.workbench.api; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())
    assert "rulekit.workbench.checks" in loaded
    assert loaded & {*needing_a_system(), "z3", "scipy", "numpy", "wasmtime", "mkdocs"} == set()


def test_no_class_name_means_two_things():
    classes = (node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, times in Counter(classes).items() if times > 1 and name[0] != "_"] == []


def test_the_toolkit_names_no_part_of_a_game():
    insects = load("marienkaefer").parts.kinds["insect"].values
    words = re.compile(rf"\b({'|'.join(insects)}|aphid|mantis|insect|ladybug|marienk\w+|slap|toll)s?\b", re.I)
    files = [
        path
        for top in ("rulekit", "grammars")
        for path in (ROOT / top).rglob("*.*")
        if path.suffix not in (".pyc", ".png")
    ]
    ours = [path for path in files if {"node_modules", "vendor"}.isdisjoint(path.relative_to(ROOT).parts)]
    assert [path.name for path in ours if words.search(path.read_text(encoding="utf-8"))] == []
