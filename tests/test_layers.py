import ast
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "src" / "unseen"
LAYERS = (
    "messages errors budget fingerprints text_table languages expressions trees records rulebook "
    "sampling learning classes issuing related grouped private pinned "
    "generators advice game io api cli faker hypothesis"
)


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


def test_layers_import_only_from_above():
    rank = {name: index for index, name in enumerate(LAYERS.split())}
    for module, imported in imports().items():
        own = rank[module.split(".")[0]]
        assert [name for name in imported if rank[name.split(".")[0]] > own] == [], module


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(imports()).static_order()) >= imports().keys()
