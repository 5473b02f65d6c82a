"""Finding the spec in the body of an issue or PR."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from taskpact_policies.spec.document import Document, Node, parse

_BESIDE_GOAL = {"acceptance", "forbidden_moves", "done_signal"}
_KEY = re.compile(r"""([ \t\xa0]*+(?:-[ \t]++)?)["']?(\w++)["']?[ \t]*+:""")
_BLOCKS = MarkdownIt("commonmark").disable("inline")


def mentions_spec(text: str) -> bool:
    return "task_id" in text or ("goal" in text and any(key in text for key in _BESIDE_GOAL))


def unquoted(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The blocks outside quotes and HTML comments, each with its first row."""
    quotes, hidden = 0, False
    for token in tokens:
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.map and not token.nesting and not quotes and not hidden:
            yield token.map[0], token
        # A comment that opens inside other HTML outlasts the block that the parser sees.
        opened, closed = token.content.rfind("<!--"), token.content.rfind("-->")
        if opened != closed and token.type in ("html_block", "inline"):
            hidden = opened > closed and (hidden or token.type == "html_block")


def blocks_of(body: str) -> list[tuple[int, Token]]:
    # The parser would replace NUL with a visible character, and so hide the error.
    return list(unquoted(_BLOCKS.parse(body.replace("\0", "\x01"))))


def fenced_specs(blocks: list[tuple[int, Token]]) -> Iterator[Document]:
    for row, block in blocks:
        language = next(iter(block.info.casefold().split()), "yaml")
        if block.type == "fence" and language in ("yaml", "yml") and mentions_spec(block.content):
            document = parse(block.content, first_line=row + 2)
            root = document.root
            if _has_spec_keys(root) if root and root.pairs() else _looks_like_spec(block.content):
                yield document


def unfenced_spec(blocks: list[tuple[int, Token]]) -> int | None:
    """The line of a spec in the prose. A lone `task_id:` there is more likely a pasted log."""
    lines: dict[str, int] = {}
    for row, block in blocks:
        text = block.content if block.type != "fence" else ""
        text = re.sub(r"(?s)<!--.*?(-->|\Z)", lambda gone: "\n" * gone[0].count("\n"), text)
        for number, line in enumerate(text.split("\n"), row + 1):
            if found := _KEY.match(line):
                lines.setdefault(found[2], number)
    keys = lines.keys() & {"task_id", "goal", "allowed_paths", *_BESIDE_GOAL}
    if len(keys) > 1 and _names_a_task(keys):
        return min(lines[key] for key in keys)
    return None


def _names_a_task(keys: set[str]) -> bool:
    return "task_id" in keys or ("goal" in keys and bool(keys & _BESIDE_GOAL))


def _keys(node: Node) -> set[str]:
    return {key.text for key, _ in node.pairs()}


def _has_spec_keys(root: Node) -> bool:
    tasks = [value for key, value in root.pairs() if key.text == "tasks"]
    tasks += [item for value in tasks if value.kind == "list" for item in value.children]
    return any(_names_a_task(_keys(node)) for node in (root, *tasks))


def _looks_like_spec(text: str) -> bool:
    """The same question, for YAML too broken to parse."""
    keys = [(len(m[1]), m[2]) for line in text.split("\n") if (m := _KEY.match(line))]
    top = {key for depth, key in keys if depth <= keys[0][0]}
    anywhere = {key for _, key in keys}
    if "tasks" in top or "goal" in anywhere:
        return _names_a_task(anywhere)
    return _names_a_task(top) and not text.lstrip().startswith("- ")
