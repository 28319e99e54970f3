"""The import rules that docs/architecture.md states."""

import ast
from graphlib import TopologicalSorter

import pytest
from support import ROOT

PACKAGE = ROOT / "src" / "unseen"
BASE = {"errors", "messages", "findings", "options", "progress", "compiled", "kernels", "parts"}
ENGINE = {"expressions", "tables", "model", "privacy", "learning", "synthesis"}
MAY_IMPORT = {
    "theory": set(),
    "expressions": set(),
    "tables": {"theory", "expressions"},
    "privacy": {"expressions", "tables"},
    "model": {"theory", "expressions", "tables"},
    "learning": {"theory", "expressions", "tables", "model"},
    "synthesis": {"theory", "expressions", "tables", "model"},
    "connectors": {"theory", "expressions", "tables"},
    "api": {"theory", "connectors", *ENGINE},
    "cli": {"theory", "tables", "connectors", "api"},
    "faker": {"connectors", "api"},
    "dask": {"connectors", "api"},
    "hypothesis": {"connectors", "api"},
    **{name: set() for name in BASE},
}


def imports():
    """For each module, the project's modules that it imports, late or for typing too."""
    found = {}
    for path in PACKAGE.rglob("[!_]*.py"):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        found[module] = {
            name.removeprefix("unseen.")
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("unseen.")
            for name in [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        }
    return found


def test_there_are_at_most_ten_packages():
    assert len(list(PACKAGE.glob("*/__init__.py"))) <= 10


def test_each_package_imports_only_those_that_it_may():
    wrong = [
        (module, name)
        for module, imported in imports().items()
        for own in [module.split(".")[0]]
        for name in imported
        if name.split(".")[0] not in {own, *BASE, *MAY_IMPORT[own]}
    ]
    assert wrong == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(imports()).static_order()) >= imports().keys()


@pytest.mark.slow
def test_the_audit_knows_nothing_of_the_learnt_rules():
    """It takes from the model only its findings, and how SQL sees a cell."""
    used = {
        name
        for module, imported in imports().items()
        if module.startswith("synthesis.auditing")
        for name in imported & imports().keys()
        if name.startswith(("model", "learning", "synthesis")) and "auditing" not in name
    }
    assert used == {"model.audit_finding", "model.rules.cells"}
