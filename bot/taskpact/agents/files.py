"""The tools that look at a worktree and change it.

They cut output only between lines. The supervisor cuts inside one, after it has redacted it.
"""

import posixpath
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from taskpact.agents.editing import lines_of, replace_once, with_line_ends_of
from taskpact.agents.tools import MAX_RESULT_BYTES, Tool, ToolRefusal
from taskpact.workspace.errors import WorkspaceError
from taskpact.workspace.worktree import Worktree
from taskpact_policies.evidence import Output
from taskpact_policies.value import Value

PAGE_BYTES = MAX_RESULT_BYTES - 2000  # leaves room to say how to get the next page
MAX_MATCHES = 100
MAX_MATCH_CHARACTERS = 400
COMMAND_SECONDS = 600
MAX_ARGUMENT_BYTES = 100_000  # Linux refuses one of 128 KiB


class Read(Value):
    path: str
    start: int | None = None
    end: int | None = None


class Search(Value):
    pattern: str
    path: str = "."


class Edit(Value):
    path: str
    old: str
    new: str


class Write(Value):
    path: str
    content: str


class Bash(Value):
    command: str


def reading_tools(tree: Worktree) -> list[Tool]:
    reader = _Reader(tree)
    return [
        Tool(
            "read",
            "Read a file, or lines start to end (from 1), or list a directory.",
            Read,
            _refusing(reader.read),
        ),
        Tool(
            "search",
            "Find lines by extended regex, in the repository or under path.",
            Search,
            _refusing(reader.search),
        ),
    ]


def writing_tools(
    tree: Worktree,
    refusal: Callable[[str], str | None],
    *,
    env: Mapping[str, str],
    on_command: Callable[[str, Output], None],
) -> list[Tool]:
    """`refusal` gives the clause that bars a path, such as "is forbidden by `legacy/**`"."""
    writer = _Writer(tree, refusal, env, on_command)
    return [
        Tool(
            "edit",
            "Replace old, which must occur exactly once in the file, with new.",
            Edit,
            _refusing(writer.edit),
        ),
        Tool("write", "Create or overwrite a whole file.", Write, _refusing(writer.write)),
        Tool(
            "bash",
            "Run a command in a new shell at the repository root.",
            Bash,
            _refusing(writer.bash),
            when_cut="[To see the rest, narrow the output with grep, head, tail or sed -n.]",
        ),
    ]


@dataclass(frozen=True)
class _Reader:
    tree: Worktree

    async def read(self, given: Read) -> str:
        path = _relative(self.tree, given.path)
        try:
            data = await self.tree.read_bytes(path)
        except WorkspaceError:
            listing = await self.tree.exec(["ls", "-Ap", "--", f"{path}/"], read_only=True)
            if listing.exit_code:
                raise
            return f"{path} is a directory:\n" + _page(listing.text, given)
        return _page(_decoded(path, data, errors="replace").removeprefix("\ufeff"), given)

    async def search(self, given: Search) -> str:
        output = await self.tree.grep(_argument(given.pattern), _relative(self.tree, given.path))
        if output.exit_code > 1 and not output.stopped:
            raise ToolRefusal(f"The search failed: {output.text}")
        matches = [_match(line) for line in lines_of(output.text) if line]
        shown = _fitting(matches[:MAX_MATCHES])
        if output.stopped or len(shown) < len(matches):
            shown.append(f"[Only the first {len(shown)} matches. Narrow the pattern or the path.]")
        return "\n".join(shown) or "No matches."


@dataclass(frozen=True)
class _Writer:
    tree: Worktree
    refusal: Callable[[str], str | None]
    env: Mapping[str, str]
    on_command: Callable[[str, Output], None]

    async def edit(self, given: Edit) -> str:
        path = self._writable(given.path)
        # Bytes that are not UTF-8 pass through unchanged.
        before = await self.tree.read_bytes(path)
        text = _decoded(path, before, errors="surrogateescape")
        _keep_one_encoding(path, before, given.old + given.new)
        text, line = replace_once(text, given.old, given.new)
        await self.tree.write_bytes(path, text.encode(errors="surrogateescape"))
        return f"Edited {path} at line {line}."

    async def write(self, given: Write) -> str:
        path, content = self._writable(given.path), given.content
        with suppress(WorkspaceError):
            before = await self.tree.read_bytes(path)
            _keep_one_encoding(path, before, content)
            content = with_line_ends_of(before.decode(errors="replace"), content)
            if before.startswith(BOM_UTF8):
                content = "\ufeff" + content.removeprefix("\ufeff")
        await self.tree.write_bytes(path, content.encode())
        return f"Wrote {path}."

    async def bash(self, given: Bash) -> str:
        output = await self.tree.run(
            _argument(given.command), timeout=COMMAND_SECONDS, env=self.env
        )
        self.on_command(given.command, output)
        outcome = {
            None: f"Exit code {output.exit_code}.",
            "timeout": f"Stopped after {COMMAND_SECONDS} seconds.",
            "output_cap": "Stopped for printing too much.",
        }.get(output.stopped, f"The command {output.why_stopped}.")
        return f"{outcome}\n{output.text}".rstrip()

    def _writable(self, given: str) -> str:
        path = _relative(self.tree, given)
        if clause := self.refusal(path):
            raise ToolRefusal(f"`{path}` {clause}. If the task cannot be done without it, `ask`.")
        return path


def _refusing(call: Callable[[Any], Awaitable[str]]) -> Callable[[Any], Awaitable[str]]:
    async def guarded(arguments: Any) -> str:
        try:
            return await call(arguments)
        except WorkspaceError as error:
            raise ToolRefusal(str(error)) from error

    return guarded


def _relative(tree: Worktree, given: str) -> str:
    path = posixpath.normpath(given)
    if path.startswith("/"):
        path = posixpath.relpath(path, tree.shell.root)
    if path.partition("/")[0] == ".." or "\0" in path:
        raise ToolRefusal(f"`{given}` is outside the repository. Give a path relative to its root.")
    return path


def _argument(text: str) -> str:
    if "\0" in text or len(text.encode()) > MAX_ARGUMENT_BYTES:
        raise ToolRefusal(f"Send at most {MAX_ARGUMENT_BYTES} bytes, and no NUL character.")
    return text


def _decoded(path: str, data: bytes, *, errors: str) -> str:
    if b"\0" in data[:8000]:  # git's own test
        raise ToolRefusal(f"`{path}` is a binary file of {len(data)} bytes.")
    return data.decode(errors=errors)


def _keep_one_encoding(path: str, before: bytes, text: str) -> None:
    wide = before.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if wide or not (text.isascii() or before.decode(errors="ignore").encode() == before):
        raise ToolRefusal(
            f"`{path}` is {'UTF-16' if wide else 'not UTF-8'}, and this would put UTF-8 into it. "
            + ("" if wide else "Keep `old` and `new` to ASCII, or ")
            + f"{'Change' if wide else 'change'} it with `bash`, in its own encoding."
        )


def _page(text: str, given: Read) -> str:
    if not text:
        return "(empty)"
    lines = lines_of(text)[: -1 if text.endswith("\n") else None]
    start = max(given.start or 1, 1)
    end = min(given.end, len(lines)) if given.end and given.end > 0 else len(lines)
    if start > end:
        raise ToolRefusal(f"There is no such range: the lines are 1 to {len(lines)}.")
    page = _fitting([f"{number}\t{lines[number - 1]}" for number in range(start, end + 1)])
    last = start + len(page) - 1
    if last < end:
        page.append(f"[Lines {start}-{last} of {len(lines)}. Go on with start={last + 1}.]")
    return "\n".join(page)


def _fitting(lines: list[str]) -> list[str]:
    """As many lines as fit on a page, and at least one."""
    size = 0
    for count, line in enumerate(lines):
        size += len(line.encode()) + 1
        if count and size > PAGE_BYTES:
            return lines[:count]
    return lines


def _match(line: str) -> str:
    if len(line) <= MAX_MATCH_CHARACTERS:
        return line
    return ":".join([*line.split(":", 2)[:2], " [a long line; read it]"])
