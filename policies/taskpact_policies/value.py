"""The bases of every immutable value, and of the few things that change."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # Validators are built on first use, so that a command pays only for the values it meets.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Entity(BaseModel):
    """Holds only values, other entities, and lists and dicts of those."""

    def fork(self) -> Self:
        """A copy to change. It shares the values, and is several times quicker than `deepcopy`."""
        copy = self.model_copy()
        vars(copy).update({name: _forked(part) for name, part in vars(self).items()})
        return copy


def _forked(part: Any) -> Any:
    if type(part) is list:
        return list(map(_forked, part))
    if type(part) is dict:
        return {key: _forked(inner) for key, inner in part.items()}
    return part.fork() if Entity in type(part).__bases__ else part
