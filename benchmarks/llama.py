"""python -m benchmarks.llama FILE: `doctor` and `run` against llama-server and a real model.

FILE is a GGUF, as from `benchmarks.smollm`. The model need not solve the task: its tokens must be
those that the server counted, and the run must end within its budget.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2

from taskpact.workspace import free_port
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.repos import make_repo
from tests.support.sandboxes import best_backend

TURNS, MINUTES = 4, 5
SET_UP_SECONDS = 30  # the runner's own, which no budget counts
SPEC = shop.SPEC.replace("40, max_minutes: 25", f"{TURNS}, max_minutes: {MINUTES}")
TOOLS = ["--chat-template-file", Path(__file__).with_name("tools.jinja")]
SERVERS = {
    "its own template, which has no tools": ["-c", "4096"],
    "a template with tools": ["-c", "4096", *TOOLS],
    "a context of 512 tokens": ["-c", "512", *TOOLS],
}


def counters(url):
    """The prompt tokens that the server computed, and those that it wrote. None until it is up."""
    with suppress(httpx2.HTTPError):
        text = httpx2.get(f"{url}/metrics", trust_env=False).raise_for_status().text
        values = dict(line.split() for line in text.splitlines() if not line.startswith("#"))
        return [int(values[f"llamacpp:{n}_total"]) for n in ("prompt_tokens", "tokens_predicted")]
    return None


@contextmanager
def serving(file, options):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = ["llama-server", "-m", file, "--host", "127.0.0.1", "--port", str(port), *options]
    command += ["--jinja", "--offline", "--metrics", "--temp", "0", "-np", "1", "-t", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: counters(url), 120)
            yield url
        finally:
            server.kill()


def taskpact(folder, *arguments):
    command = [sys.executable, "-m", "taskpact", *arguments, "--json"]
    command += ["--config", folder / "settings.yml"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


def trial(folder, url):
    lane = {"base_url": f"{url}/v1", "model": "local", "max_output_tokens": 40}
    lanes = {"default": lane | {"prices": {"input": 0, "output": 0}}}
    settings = {"data_dir": "data", "sandbox": {"backend": best_backend()}, "lanes": lanes}
    (folder / "settings.yml").write_text(json.dumps(settings))
    (folder / "spec.yml").write_text(SPEC)
    make_repo(folder / "repo", shop.FILES)
    checks = {check["name"]: check for check in taskpact(folder, "doctor")["checks"]}
    print(f"  doctor: {checks['lane default']['summary']}", flush=True)

    before, began = counters(url), time.monotonic()
    run = ["run", folder / "spec.yml", "--repo", folder / "repo", "--approve", "T-42"]
    [task] = taskpact(folder, *run)["tasks"]
    seconds = time.monotonic() - began
    wait_for(lambda: counters(url), 120)  # it may still be at a request that the run gave up
    served = [now - then for now, then in zip(counters(url), before, strict=True)]
    sums = "sum(requests), sum(prompt_tokens), sum(cached_tokens), sum(output_tokens)"
    with closing(sqlite3.connect(next(folder.rglob("taskpact.db")))) as database:
        turns, prompt, cached, output = database.execute(f"SELECT {sums} FROM runs").fetchone()
    print(f"  run: {task['state']} after {turns} turns and {seconds:.0f} s: {task['reason']}")
    print(f"  tokens: {prompt} prompt, {cached} of them cached, {output} output")
    print(f"  the server computed {served[0]} and wrote {served[1]}", flush=True)
    return (
        served == [prompt - cached, output]
        and turns <= TURNS
        and seconds < MINUTES * 60 + SET_UP_SECONDS
    )


def main(file):
    held = []
    for name, options in SERVERS.items():
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder, serving(file, options) as url:
            held.append(trial(Path(folder), url))
    sys.exit(0 if all(held) else "A count or a budget did not hold.")


if __name__ == "__main__":
    main(sys.argv[1])
