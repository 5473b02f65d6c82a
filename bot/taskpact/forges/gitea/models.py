"""The few fields that we read."""

from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import AliasPath, BaseModel, Field, RootModel, model_validator


class Identified(BaseModel):
    id: int


Item = TypeVar("Item", bound=Identified)


class Page(RootModel[list[Item] | None], Generic[Item]):
    pass


class User(Identified):
    login: str
    email: str = ""


class Rights(BaseModel):
    admin: bool = False
    push: bool = False


class Repo(Identified):
    full_name: str
    clone_url: str = ""
    default_branch: str
    archived: bool = False
    html_url: str
    permissions: Rights = Rights()


class Branch(BaseModel):
    sha: str = Field(validation_alias=AliasPath("commit", "id"))


class File(BaseModel):
    type: str
    size: int = 0
    content: str | None = None


class Content(RootModel[File | list[Any]]):
    """A directory comes as a list."""


class Permission(BaseModel):
    permission: str


class Team(Identified):
    permission: str
    units_map: dict[str, str] | None = None


class Label(Identified):
    name: str


class Issue(Identified):
    number: int
    title: str
    body: str | None = None
    user: User | None = None
    state: str
    labels: list[Label] | None = None
    updated_at: datetime
    pull_request: dict[str, Any] | None = None


class Side(BaseModel):
    label: str  # the branch; `ref` stops naming it once it is deleted
    sha: str
    repo_id: int


class Pull(Issue):
    head: Side
    base: Side
    draft: bool = False
    merged: bool = False

    @property
    def from_fork(self) -> bool:
        # An AGit PR, which any reader can push, claims this repository but has no branch in it.
        return self.head.repo_id != self.base.repo_id or not self.head.label


class Comment(Identified):
    user: User | None = None
    body: str = ""
    created_at: datetime
    updated_at: datetime


class Review(Identified):
    user: User | None = None
    body: str = ""
    state: str
    official: bool = False
    stale: bool = False
    dismissed: bool = False
    comments_count: int = 0
    submitted_at: datetime


class Remark(Comment):
    path: str
    position: int = 0  # the line in the new file; 0 on a removed line


class Status(Identified):
    context: str
    status: str
    description: str = ""
    creator: User | None = None


class PullFile(Identified):
    filename: str
    previous_filename: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _identified_by_name(cls, file: Any) -> Any:
        """Paging tells entries apart by id, and a file has none."""
        return file | {"id": hash(str(file.get("filename")))} if isinstance(file, dict) else file
