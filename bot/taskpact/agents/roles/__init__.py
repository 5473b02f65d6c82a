"""A role is data: a prompt, its tools and its closing tool, in one Markdown file."""

from functools import cache
from importlib.resources import files

import yaml

from taskpact_policies.value import Value


class Role(Value):
    name: str
    description: str = ""
    instructions: str
    tools: tuple[str, ...]
    closing: str


def parse_role(markdown: str) -> Role:
    front_matter, _, body = markdown.removeprefix("---\n").partition("\n---\n")
    return Role(**yaml.safe_load(front_matter), instructions=body.strip())


@cache
def load_role(name: str) -> Role:
    return parse_role(files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8"))
