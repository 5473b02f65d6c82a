"""Graphs of tasks, and a model that does whichever task it is given."""

import re

import yaml

from taskpact.demo.model import call, reply


def task(task_id, path, check, *, after=(), owns=None):
    return {
        "task_id": task_id,
        "goal": f"{path} does its part.",
        "outcome": f"{task_id} can be seen to work.",
        "owns": [owns or f"R-{task_id}"],
        "boundary": "One file.",
        "shippable": True,
        "rollbackable": True,
        "depends_on": list(after),
        "scope": {"allowed_paths": [path], "forbidden_paths": ["shop/legacy/**"]},
        "acceptance": [{"cmd": check, "expect": "passes"}],
        "forbidden_moves": ["Do not rename anything."],
        "done_signal": "Say what changed.",
        "budget": {"max_turns": 10, "max_minutes": 5},
    }


def graph(*tasks, **shared):
    requirements = {t["owns"][0]: f"What {t['task_id']} must achieve." for t in tasks}
    spec = {
        "feature": "Discount codes",
        "requirements": requirements,
        **shared,
        "tasks": list(tasks),
    }
    return yaml.safe_dump(spec, sort_keys=False, default_style=None)


def note(task_id, **more):
    """A task that writes one file named after it."""
    return task(task_id, f"{task_id}.txt", f"test -f {task_id}.txt", **more)


DIAMOND = graph(
    note("A"), note("B", after=["A"]), note("C", after=["A"]), note("D", after=["B", "C"])
)


def echo(*paths, checks=1):
    return call(
        "echo",
        will_change=list(paths),
        will_not_change=["shop/legacy/**"],
        done_when=[f"Command number {n} succeeds." for n in range(checks)],
        must_not=["Give things other names."],
        open_questions=[],
    )


def must_echo(request):
    return request.fresh and "echo" in request.tools


def task_of(request):
    return "+".join(re.findall(r"(?m)^task_id: (\S+)", request.text))


class Crew:
    """`files` maps a task to what it writes. By default that is the task's note."""

    def __init__(self, files=None, before_writing=lambda request: None):
        self.files, self.before_writing = files or {}, before_writing

    def __call__(self, request):
        if "verdict" in request.tools:
            return reply(call("verdict", approve=True, findings=[]))
        name = task_of(request)
        files = self.files.get(name, {f"{name}.txt": name})
        if must_echo(request):
            return reply(echo(*files))
        self.before_writing(request)
        writes = [call("write", path=path, content=text) for path, text in files.items()]
        return reply(*writes, call("finish", summary="Written."))
