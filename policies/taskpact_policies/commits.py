"""How the bot's commits and PRs are named, signed off and signed."""

import re

from taskpact_policies.spec.schema import TaskSpec
from taskpact_policies.value import Value

_FIELD = re.compile(r"\{(\w*)\}")
_TRAILERS = re.compile(r"^Taskpact-\w+: .*\Z", re.MULTILINE)
_TYPES = {"bugfix": "fix", "feature": "feat"}


class Commits(Value):
    sign_off: bool = False
    signed: bool = False
    subject: str = "{task_id}: {title}"

    def subject_of(self, tasks: list[TaskSpec], task_id: str, title: str) -> str:
        """Its `type` is that of Conventional Commits."""
        kinds = {task.kind for task in tasks}
        kind = next((_TYPES[kind] for kind in ("feature", "bugfix") if kind in kinds), "chore")
        values = {"type": kind, "task_id": task_id, "title": title}
        return _FIELD.sub(lambda field: values.get(field[1], field[0]), self.subject)

    def signed_off(self, message: str, author: str) -> str:
        """Git reads trailers only from the last paragraph, so it joins those that are there."""
        if not self.sign_off:
            return message
        gap = "\n" if _TRAILERS.search(message := message.rstrip()) else "\n\n"
        return f"{message}{gap}Signed-off-by: {author}"
