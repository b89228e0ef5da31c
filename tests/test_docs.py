"""Runs each page's python blocks and fdagui commands, in order, beside a copy of the samples."""

import re
import shlex
import shutil
import sys
from itertools import takewhile
from pathlib import Path
from types import ModuleType, SimpleNamespace
from urllib.parse import unquote

import pytest

from fdagui.cli import main
from fdagui.plugin import registry

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\s*(?:fdagui|python bootstrap\.py(?! test))( .*)?$", re.MULTILINE)

each_page = pytest.mark.parametrize(
    "page", sorted(PAGES), ids=lambda page: page.relative_to(ROOT).as_posix()
)


@each_page
def test_code_and_commands_run(page, samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    # A page may add methods, and a command that opens the window must not wait for a user.
    monkeypatch.setattr(registry, "_current", None)
    monkeypatch.setitem(sys.modules, "fdagui.gui.app", SimpleNamespace(main=lambda paths: 0))
    module = ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)

    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        indent, language, code = block.groups()
        if language == "python":
            # Blank lines in front make a traceback point at the page's own line.
            lines = "\n" * text.count("\n", 0, block.start(3))
            source = lines + re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
            exec(compile(source, page, "exec"), vars(module))
        elif language == "sh":
            for line in COMMAND.findall(code.replace("\\\n", " ")):
                words = shlex.split(line, comments=True)
                assert main(list(takewhile(lambda word: word not in ("|", ">"), words))) == 0, line


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", re.sub("`[^`\n]*`", "", prose(page))):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
