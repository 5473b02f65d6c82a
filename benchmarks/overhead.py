"""What a request and a symbol cost: `python -m benchmarks.overhead`. Needs the `bench` extra."""

import ast
import asyncio
import json
import statistics
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tokenizers import Tokenizer

from taskpact.agents.symbols.tool import Symbols, symbol_tools
from taskpact.settings import SandboxSettings
from taskpact.workspace import Remote, Workspace, open_sandbox
from tests.support import mcp_server, shop
from tests.support.repos import make_repo
from tests.support.world import World

GPT2 = Tokenizer.from_pretrained("openai-community/gpt2").compile()
LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = {
    f"{name}.py": (LIBRARY / f"{name}.py").read_text()
    for name in ("argparse", "difflib", "doctest", "mailbox", "tarfile")
}
SKILL = "---\nname: topic-{0}\ndescription: Use when working on topic {0}.\n---\nDo it well.\n"


def tokens(text):
    return len(GPT2.encode(text).ids)


def fixed_overhead(folder):
    """The instructions and tools of a real working request, without the task's own brief."""
    skills = {f".taskpact/skills/topic-{n}/SKILL.md": SKILL.format(n) for n in range(300)}
    with World(folder) as world:
        world.settings["mcp"] = {f"s{n}": mcp_server.settings(folder / f"s{n}") for n in range(5)}
        world.repo.push("main", {**skills, **MODULES})
        world.approved(*shop.ONE_SESSION)
        world.replies()
        request = world.model.requests[1]
    system = [m["content"] for m in request.body["messages"] if m["role"] == "system"]
    text = "\n".join([*system, json.dumps(request.body["tools"], separators=(",", ":"))])
    print(f"Tools: {', '.join(request.tools)}")
    print(f"Fixed overhead: {tokens(text)} tokens, {len(text.encode())} bytes")


def definitions(path):
    """A query for each of the file's top-level functions and classes."""
    kinds = (ast.FunctionDef, ast.ClassDef)
    nodes = ast.parse(MODULES[path]).body
    return [Symbols(path=path, name=node.name) for node in nodes if isinstance(node, kinds)]


async def symbols(folder):
    make_repo(folder / "origin", MODULES)
    workspace = Workspace(folder / "data", await open_sandbox(SandboxSettings()))
    commit = await workspace.mirror.fetch(Remote(str(folder / "origin")), "refs/heads/main")
    async with workspace.checkout(commit) as tree, symbol_tools(tree, {}, MODULES) as [tool]:

        async def timed(label, queries):
            answers, seconds = [], []
            for query in queries:
                began = time.perf_counter()
                answers.append(await tool.call(query))
                seconds.append(time.perf_counter() - began)
                assert "text search" not in answers[-1]
            print(f"{label}: median {statistics.median(seconds) * 1000:.1f} ms")
            return answers

        queries = [query for path in MODULES for query in definitions(path)]
        five = [definitions(path)[-1] for path in MODULES]
        await timed("First query, with the start", five[:1])
        await timed("First query of another file", five[1:])
        found = await timed("Warm definition", queries)
        await timed("Warm outline", [query.but(name=None) for query in five])
        await timed("Warm references", [query.but(references=True) for query in five])
    whole = {path: tokens(text) for path, text in MODULES.items()}
    shares = [tokens(text) / whole[query.path] for query, text in zip(queries, found, strict=True)]
    print(f"{len(shares)} definitions, in files of {sum(whole.values()):,} tokens together")
    for figure in (statistics.median, statistics.mean, max):
        print(f"  share of its file, {figure.__name__}: 1/{1 / figure(shares):.0f}")


def main():
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        asyncio.run(symbols(Path(one)))
        fixed_overhead(Path(other))


if __name__ == "__main__":
    main()
