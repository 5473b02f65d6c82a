"""A skill in the Agent Skills format: a folder with a SKILL.md, and files beside it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from taskpact.agents.roles import front_matter

# Of two skills with one name, the earlier folder's wins.
SKILL_FOLDERS = (".taskpact/skills/", ".claude/skills/")
SKILL_FILE = "SKILL.md"
MAX_CORE_SKILLS = 3
MAX_CORE_BYTES = 2000  # of all together, since every request repeats them


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    core: bool

    @property
    def text(self) -> str:
        return f"# Skill: {self.name}\n{self.body}"


def skill_files(paths: Iterable[str], folder: str) -> dict[str, str]:
    """The path of each SKILL.md, by its skill's name."""
    pattern = re.compile(f"{re.escape(folder)}([^/]+)/{re.escape(SKILL_FILE)}")
    return {found[1]: found[0] for found in map(pattern.fullmatch, paths) if found}


def parse_skill(markdown: str, name: str) -> Skill:
    """`name` is the folder's. Raises ValueError with a sentence."""
    fields, body = front_matter(markdown)
    description, metadata = fields.get("description"), fields.get("metadata")
    if fields.get("name", name) != name:
        raise ValueError(f"Its `name` must be `{name}`, like the folder's.")
    if len(name) > 64 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError("Its name must be up to 64 small letters, digits and single hyphens.")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= 1024:
        raise ValueError("It needs a `description` of up to 1,024 characters.")
    core = isinstance(metadata, dict) and metadata.get("tier") == "core"
    return Skill(name, description.strip(), body, core)


def core_of(skills: Iterable[Skill]) -> list[Skill]:
    """The core skills that fit. The others stay in the library."""
    chosen: list[Skill] = []
    room = MAX_CORE_BYTES
    for skill in skills:
        size = len(skill.text.encode(errors="replace"))
        if skill.core and size <= room and len(chosen) < MAX_CORE_SKILLS:
            chosen.append(skill)
            room -= size
    return chosen
