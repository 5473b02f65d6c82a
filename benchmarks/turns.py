"""One scripted task of 300 turns, rotated and not: the runner's time per turn, and the tokens.

A token is four bytes of the request. The messages that a request shares with the one before count
as cached. The script never reads anything again after a rotation, as a real model would.
"""

import ctypes
import json
import random
import time
from itertools import takewhile

from benchmarks.figures import spread
from benchmarks.rig import Rig
from taskpact.demo.model import Reply, call
from tests.support import shop

TURNS = 300
CACHED_PRICE = 0.1  # of a fresh token's
THRESHOLDS = {"unrotated": 10**9, "rotated at 90,000": 90_000}
SPEC = shop.SPEC.replace("max_turns: 40", "max_turns: 400")

chance = random.Random(0)
NOTES = {
    f"notes/{chance.randbytes(8).hex()}.txt": chance.randbytes(1100).hex("\n", 32)
    for _ in range(TURNS)
}


class Script:
    """Reads a file each turn, but writes one each tenth."""

    def __init__(self):
        self.calls = (
            [shop.ECHO]
            + [
                call("read", path=path)
                if n % 10
                else call("write", path=f"tests/{path}", content=text)
                for n, (path, text) in enumerate(list(NOTES.items())[: TURNS - 3])
            ]
            + [shop.FIX, shop.FINISH]
        )
        self.prompts, self.cached, self.gaps, self.sessions = [], 0, [], 0
        self.cpu, self.clock = [], None
        self._before, self._answered, self._used = [], 0, 0

    def __call__(self, request):
        if "verdict" in request.tools:
            return shop.APPROVE
        if not request.fresh:
            self.gaps.append(time.perf_counter() - self._answered)
            self.cpu.append(time.clock_gettime(self.clock) - self._used)
        self.sessions += request.fresh
        parts = [request.body["tools"], *request.messages]
        same = takewhile(lambda pair: pair[0] == pair[1], zip(parts, self._before, strict=False))
        prompt, cached = tokens(parts), tokens([part for part, _ in same])
        self.prompts.append(prompt)
        self.cached += cached
        step = self.calls.pop(0)
        self._before, self._answered = parts, time.perf_counter()
        self._used = time.clock_gettime(self.clock)
        return Reply([step], prompt_tokens=prompt, cached_tokens=cached)


def tokens(parts):
    return len(json.dumps(parts)) // 4


def cpu_clock(pid):
    """Of all the process's threads. A busy machine stretches it far less than the wall clock."""
    clock = ctypes.c_int()
    assert not ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return clock.value


def main():
    first = None
    for name, threshold in THRESHOLDS.items():
        script = Script()
        with Rig(script, shop.FILES | NOTES, {"rotate_at_tokens": threshold}) as rig:
            script.clock = cpu_clock(rig.process.pid)
            rig.verified(SPEC)
        total = sum(script.prompts)
        priced = total - script.cached * (1 - CACHED_PRICE)
        first = first or (total, priced)
        print(f"{name}: {len(script.prompts)} turns in {script.sessions} session(s)")
        print(f"  per turn: {spread(script.gaps)}")
        print(f"  the server's CPU time per turn: {spread(script.cpu)}")
        print(f"    first 50: {spread(script.cpu[:50])}; last 50: {spread(script.cpu[-50:])}")
        print(f"  prompt tokens: {total:,} ({total / first[0]:.2f}), peak {max(script.prompts):,}")
        print(f"  at cache prices: {priced:,.0f} ({priced / first[1]:.2f})")


if __name__ == "__main__":
    main()
