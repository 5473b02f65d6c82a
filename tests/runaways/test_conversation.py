import json

import httpx
import pytest

from taskpact.demo.model import call, reply
from tests.runaways import hogs
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.sandboxes import require_bubblewrap

pytestmark = [pytest.mark.slow, pytest.mark.timeout(120)]

RUNAWAYS = {
    "printed more than the output cap and was stopped": {"cmd": "yes"},
    "ran past its time limit and was stopped": {"cmd": "sleep 20", "timeout_seconds": 1},
    "went over `sandbox.max_processes: 50` and was stopped": {"cmd": hogs.SLEEPERS},
    "used more than `sandbox.memory_mb: 100` and was stopped": {"cmd": hogs.MEMORY},
    "took too long to search": {
        "cmd": f"echo {'a' * 60}!",
        "expect": {"matches": ["^(a|aa)+$"]},
    },
}


def test_a_healthy_task_is_verified_beside_runaways(world):
    require_bubblewrap()
    world.settings["sandbox"] |= hogs.LIMITS
    world.model.add(
        reply(shop.ECHO), reply(call("bash", command=hogs.MEMORY)), *shop.ONE_SESSION[1:]
    )
    healthy = world.open()
    checks = "".join(f"  - {json.dumps({'expect': 'ends'} | c)}\n" for c in RUNAWAYS.values())
    spec = shop.SPEC.replace("T-42", "T-43").replace("acceptance:\n", f"acceptance:\n{checks}")
    head = world.repo.push("wild", {"shop/rounding.txt": "half-even\n"})
    wild = world.pull("carl", "wild", shop.body(spec))

    world.repo.comment(wild, "maya", shop.approval(spec, head))
    wait_for(lambda: "verifier" in world.runs())
    world.repo.comment(healthy, "maya", shop.approval())
    huge = httpx.post(
        world.hub.webhook_url,
        content=b" " * (25 * 2**20 + 1),
        headers={"x-hub-signature-256": f"sha256={'0' * 64}"},
        trust_env=False,
    )
    world.settle()

    assert (huge.status_code, huge.text) == (413, "The body is larger than 25 MB.")
    assert world.checks(world.change(healthy).head) == shop.GREEN
    assert world.checks(head)["verifier"] == "failure"
    shown = world.repo.checks(head)["taskpact/verifier"].summary
    assert [words for words in RUNAWAYS if words not in shown] == []
    told = "The command used more than `sandbox.memory_mb: 100` and was stopped."
    assert any(told in request.last for request in world.model.requests)
    world.replies()
