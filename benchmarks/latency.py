"""From an issue to its status comment, and from its approval to the first model request."""

import time
from queue import Queue

from benchmarks.figures import spread
from benchmarks.rig import Rig
from taskpact.demo.model import reply
from tests.support import shop

ROUNDS = 20


def main():
    asked = Queue()

    def model(request):
        if request.fresh:
            asked.put(time.perf_counter())
        return reply(text="Hm.")

    def trial():
        number, to_comment = rig.open()
        began = time.perf_counter()
        rig.repo.comment(number, "maya", shop.approval())
        to_request = asked.get(timeout=60) - began
        rig.repo.close(number, "maya")  # or the next task would wait for the same file
        rig.settle()
        asked.queue.clear()
        return to_comment, to_request

    with Rig(model) as rig:
        cold = trial()
        comments, requests = zip(*(trial() for _ in range(ROUNDS)), strict=True)
    print(f"delivery to status comment: {spread(comments)}; the first, {cold[0]:.2f} s")
    print(f"approval to first model request: {spread(requests)}; the first, {cold[1]:.2f} s")


if __name__ == "__main__":
    main()
