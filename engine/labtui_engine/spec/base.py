"""What every part of a preset shares: strict keys, and errors of one line."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from labtui_engine.errors import InputError, unknown


class Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


S = TypeVar("S", bound=Spec)


def validate(kind: type[S], document: dict[str, Any]) -> S:
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in problem["loc"] if not isinstance(part, int))
        if problem["type"] == "extra_forbidden":
            raise unknown("key", key, fields(kind)) from None
        if problem["type"] == "missing" and isinstance(problem["loc"][-1], int):
            raise InputError(f"{key} is {problem['input']!r}; give two values") from None
        if problem["type"] == "missing":
            raise InputError(f"{key} is missing; add it") from None
        if problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
            raise InputError(f"{key}: {cause}" if key else cause) from None
        advice = problem["msg"].replace("Input should", "it should")
        raise InputError(
            f"{key} is {problem['input']!r}; {advice[0].lower()}{advice[1:]}"
        ) from None


def fields(kind: type[Spec], prefix: str = "") -> dict[str, str]:
    """Every dotted key below `kind`, with its description."""
    found: dict[str, str] = {}
    for name, field in kind.model_fields.items():
        inner = [field.annotation, *getattr(field.annotation, "__args__", ())]
        nested = [each for each in inner if isinstance(each, type) and issubclass(each, Spec)]
        if nested:
            found |= fields(nested[0], f"{prefix}{name}.")
        else:
            found[prefix + name] = field.description or ""
    return found
