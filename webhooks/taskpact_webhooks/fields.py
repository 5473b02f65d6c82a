"""The fields that any reader uses. The others are skipped, not built."""

from typing import Any

from typing_extensions import TypedDict  # pydantic refuses typing's own before Python 3.12


class Fields(TypedDict, total=False):
    """Of a repository, an installation, a user, an issue, a PR or a comment."""

    id: Any
    number: Any
    full_name: Any
    login: Any
    type: Any
    body: Any
    user: Any


class Envelope(TypedDict, total=False):
    action: Any
    ref: Any
    ref_type: Any
    sha: Any
    state: Any
    context: Any
    repository: Fields | None
    repositories: list[Fields] | None
    repositories_added: list[Fields] | None
    repositories_removed: list[Fields] | None
    installation: Fields | None
    sender: Fields | None
    issue: Fields | None
    pull_request: Fields | None
    comment: Fields | None
    check_run: Any
    check_suite: Any
