import ast

from support import ROOT


def test_layers_import_only_from_above():
    layers = "phrasing errors budget languages classes generators game io api cli"
    rank = {name: index for index, name in enumerate(layers.split())}
    package = ROOT / "src" / "unseen"
    for path in package.rglob("[!_]*.py"):
        own = rank[path.relative_to(package).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("unseen."):
                assert rank[node.module.split(".")[1]] <= own, path
