"""A webhook only says where to look; what is true is read from the forge afterwards."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hint:
    forge: str
    repo_id: str
    repo_name: str
    installation: str | None = None
    number: int | None = None  # None: about the repository as a whole
    rerun_by: str | None = None  # who pressed a re-run button, which no later read can tell
    key: str = ""  # names that press, so that its redelivery counts once
    branch: str | None = None  # of a push
    head: str | None = None  # the commit of a check or a status
