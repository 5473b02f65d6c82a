"""The base of every immutable value."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # Validators are built on first use, so that a command pays only for the values it meets.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
