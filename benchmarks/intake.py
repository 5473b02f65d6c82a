"""Signed deliveries a second that the whole server takes, beside Probot. Needs wrk, node and npm.

Each is about a new issue, so each is stored and causes a pass.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

from benchmarks.figures import interleaved, ratio
from benchmarks.rig import Rig, listening
from taskpact.store.tables import wakes
from taskpact_webhooks.signature import sign

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent / ".ci/tools/probot"
PACKAGES = ["probot@14.3.2", "@octokit/webhooks-examples@7.6.1"]
EXAMPLES = TOOLS / "node_modules/@octokit/webhooks-examples/api.github.com/index.json"
ROUNDS, SECONDS, MOST_A_SECOND = 5, 2, 20_000


def probot(rig):
    if not EXAMPLES.exists():
        install = ["npm", "install", "--prefix", TOOLS, "--silent", "--ignore-scripts", *PACKAGES]
        subprocess.run(install, check=True, timeout=180)
    command = ["node", shutil.copy(HERE / "probot.mjs", TOOLS), json.dumps(rig.hub.settings())]
    return listening(command, rig.folder / "probot.log")


def halves(rig):
    """Octokit's example of a comment, moved to the rig's repository, around its issue's number."""
    [event] = [e for e in json.loads(EXAMPLES.read_text()) if e["name"] == "issue_comment"]
    body = next(e for e in event["examples"] if e["action"] == "created" and "installation" in e)
    body["repository"] |= {"id": rig.repo.id, "full_name": rig.repo.name}
    body["installation"]["id"] = rig.repo.installation
    body["issue"]["number"] = "NUMBER"
    return json.dumps(body).split('"NUMBER"')


def rate(rig, process, url, numbers):
    (before, after), file = halves(rig), rig.folder / "deliveries"
    signed = (
        f"{n} {sign(rig.hub.webhook_secret, f'{before}{n}{after}'.encode())}"
        for n in islice(numbers, SECONDS * MOST_A_SECOND)
    )
    file.write_text("\n".join([before, after, *signed]))
    wrk = ["wrk", "-t1", "-c32", f"-d{SECONDS}", "-s", HERE / "deliveries.lua"]
    # Each server sleeps between its rounds, or its backlog of passes would slow the other.
    process.send_signal(signal.SIGCONT)
    out = subprocess.check_output([*wrk, f"{url}/webhooks/github", file], text=True, timeout=30)
    process.send_signal(signal.SIGSTOP)
    assert "Non-2xx" not in out and "Socket errors" not in out, out
    return float(re.search(r"Requests/sec:\s*([\d.]+)", out)[1])


def main():
    if missing := [tool for tool in ("wrk", "node", "npm") if not shutil.which(tool)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    with Rig() as rig, probot(rig) as peer:
        trials = [
            partial(rate, rig, *server, count(1)) for server in (peer, (rig.process, rig.url))
        ]
        interleaved(1, *trials)
        theirs, ours = interleaved(ROUNDS, *trials)
        rig.process.send_signal(signal.SIGCONT)
        owed = rig.count(wakes)
        seen = set(re.findall(r"/issues/\d+", " ".join(map(str, rig.hub.requests))))
        assert owed + len(seen) >= sum(ours) * SECONDS, "answered, but not stored"
    print(f"Probot: {median(theirs):,.0f} a second")
    print(f"Taskpact: {median(ours):,.0f} a second, {ratio(ours, theirs)}")
    print(f"Load at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
