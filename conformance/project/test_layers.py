"""The package keeps its shape: imports run one way, only `cli` prints, and no game is built in."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

from rulekit import load

ROOT = Path(__file__).parents[2]
RANK = {"syntax": 1, "model": 2, "engine": 3, "conform": 4, "stats": 4, "rulebook": 4, "cli": 5}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "rulekit").rglob("*.py")
    if not path.stem.startswith("__")
}


def imports_of(module):
    nodes = [node for node in ast.walk(MODULES[module]) if isinstance(node, ast.ImportFrom)]
    names = {name for n in nodes for alias in n.names for name in (n.module, f"{n.module}.{alias.name}")}
    return names & MODULES.keys()


def layer_of(module):
    return module.split(".")[1]


def test_a_layer_imports_only_those_below_it():
    upwards = [
        (module, imported)
        for module in MODULES
        for imported in imports_of(module)
        if layer_of(imported) != layer_of(module)
        and RANK.get(layer_of(imported), 0) >= max(1, RANK.get(layer_of(module), 0))
    ]
    assert upwards == []


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: imports_of(module) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)


def test_only_the_commands_print():
    printing = {
        layer_of(module)
        for module, tree in MODULES.items()
        if any(isinstance(node, ast.Name) and node.id == "print" for node in ast.walk(tree))
    }
    assert printing == {"cli"}


def test_the_toolkit_names_no_part_of_a_game():
    insects = load("marienkaefer").parts.kinds["insect"].values
    words = re.compile(rf"\b({'|'.join(insects)}|aphid|mantis|insect|ladybug|marienk\w+|slap|toll)s?\b", re.I)
    files = [
        path for top in ("rulekit", "grammars") for path in (ROOT / top).rglob("*.*") if path.suffix != ".pyc"
    ]
    assert [path.name for path in files if words.search(path.read_text(encoding="utf-8"))] == []
