"""What a request and a symbol cost: `python -m benchmarks.overhead`. Needs the `bench` extra."""

import asyncio
import json
import statistics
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
STEPS = "".join(f"    total += order.lines[{n}].price * rate\n" for n in range(16))
FUNCTION = "def price_{}(order, rate):\n    total = 0\n" + STEPS + "    return total\n\n"
MODULES = {f"m{m}.py": "".join(FUNCTION.format(n) for n in range(100)) for m in range(5)}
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

        five = [Symbols(path=path, name="price_50") for path in MODULES]
        found = await timed("First query, with the start", five[:1])
        found += await timed("First query of another file", five[1:])
        await timed("Warm definition", [q.but(name=f"price_{n}") for n in range(10) for q in five])
        await timed("Warm outline", [query.but(name=None) for query in five])
        await timed("Warm references", [query.but(references=True) for query in five])
    fetched, whole = sum(map(tokens, found)), sum(map(tokens, MODULES.values()))
    print(f"Five functions: {fetched} tokens; their files: {whole}; 1/{whole // fetched}")


def main():
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        asyncio.run(symbols(Path(one)))
        fixed_overhead(Path(other))


if __name__ == "__main__":
    main()
