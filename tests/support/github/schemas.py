"""Holds request bodies to the models that githubkit generates from GitHub's description."""

from pydantic import BaseModel, ValidationError


def problems(names, body):
    """Why the body fits none of these models; empty if it fits one."""
    from githubkit_schemas.latest import models  # slow, and not needed to start

    found = []
    for name in names:
        try:
            parsed = getattr(models, name).model_validate(body)
        except ValidationError as error:
            found.append(str(error))
            continue
        if not (unknown := list(_unknown_keys(parsed, body))):
            return []
        found.append(f"{name} has no {unknown}")
    return found


def _unknown_keys(parsed, given):
    if isinstance(parsed, BaseModel):
        names = {field.alias or name: name for name, field in type(parsed).model_fields.items()}
        for key, value in given.items():
            yield from _unknown_keys(getattr(parsed, names[key]), value) if key in names else [key]
    elif isinstance(parsed, list):
        for pair in zip(parsed, given, strict=True):
            yield from _unknown_keys(*pair)
