"""The examples in the README and the docs give what they show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import unseen
from unseen.cli.main import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(kind):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, kind)]


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    source = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(source, {}, page.name, None, 0)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted > result.failed == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("page", pages_with("console"))
def test_shell_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        printed = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        assert printed.stdout.decode() == shown, command
    for source in blocks(page, "python"):  # a test module, which may use the files made above
        (tmp_path / "test_page.py").write_text(source)
        tested = [sys.executable, "-m", "pytest", "-q", "-p", "no:xdist"]
        assert subprocess.run(tested, cwd=tmp_path, timeout=120).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text("utf-8").replace("```", "`"))
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        text = (page.parent / (path or page.name)).read_text("utf-8", errors="replace")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        assert anchor in ["", *anchors], path


def test_the_references_are_complete():
    python = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in unseen.__all__ if f"`{name}" not in python] == []
    commands = (ROOT / "docs" / "commands.md").read_text("utf-8")
    parameters = [parameter for command in main.commands.values() for parameter in command.params]
    options = {option for parameter in parameters for option in parameter.opts if option[0] == "-"}
    assert [option for option in options if f"`{option}" not in commands] == []
