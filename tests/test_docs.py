"""The manual's links, quotations and examples hold."""

import ast
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from taskpact.onboarding.starters import DEFAULTS
from taskpact_policies.policy import read_policy
from taskpact_policies.spec.reader import read_yaml

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def anchors(page):
    found = tokens(page)
    titles = [found[at + 1].content for at, one in enumerate(found) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def sentences(module):
    """Its strings, with `…` for whatever is filled in."""
    for node in ast.walk(ast.parse(module.read_text(encoding="utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(p.value if isinstance(p, ast.Constant) else "…" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_troubleshooting_quotes_real_messages():
    modules = [*ROOT.glob("bot/**/*.py"), *ROOT.glob("policies/**/*.py")]
    said = "\n".join(sentence for module in modules for sentence in sentences(module))
    page = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")
    quoted = re.findall(r"“(.+?)”", page)
    assert len(quoted) == page.count("\n| ") - page.count("\n| Message |") > 0
    assert [message for message in quoted if message not in said] == []


def test_the_worked_specs_are_valid_under_the_first_policy():
    policy, _ = read_policy(DEFAULTS)
    specs = [t.content for t in tokens(ROOT / "docs/writing-specs.md") if t.info == "yaml"]
    readings = [read_yaml(spec, policy.defaults) for spec in specs]
    assert [(reading.errors, reading.warnings) for reading in readings] == [((), ())] * 3
