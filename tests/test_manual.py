import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(path):
    return path.read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", text_of(page), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / (path or page.name)
        assert target.is_file()
        assert target.suffix != ".md" or anchor in anchors_of(target)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .* pytest.*$", text_of(PAGES[0]), re.MULTILINE)
    assert command in text_of(ROOT / ".ci/run")


def test_ci_installs_the_readmes_system_packages():
    [named] = re.findall(r"apt-get install ([^`]+)", text_of(PAGES[0]))
    [installed] = re.findall(r"packages=\(([^)]+)", text_of(ROOT / ".ci/run"))
    assert set(named.split()) - set(installed.split()) == {"\\"}
