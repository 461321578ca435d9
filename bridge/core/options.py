"""The base of everything that a user configures: frozen, strict about names, and clear when refused."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from .errors import InputError, suggest


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    section: ClassVar[str] = "the study"  # how an error names the place

    if not TYPE_CHECKING:  # so that type checkers keep each subclass's own signature

        def __init__(self, /, **values):
            # pydantic would take true for 1, so `repeats = true` would pass unnoticed.
            for name, field in type(self).model_fields.items():
                if field.annotation in (int, float) and isinstance(given := values.get(name), bool):
                    raise InputError(f"{name} = {given} in {self.section} is not allowed: it should be a number.")
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise InputError(type(self).explain(error.errors())) from None

    @classmethod
    def option_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def explain(cls, problems: list[ErrorDetails]) -> str:
        # A misspelt option is the likely cause of a missing one.
        problem = min(problems, key=lambda each: each["type"] != "extra_forbidden")
        cause = problem.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return str(cause)
        option = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            known = cls.option_names()
            hint = suggest(option, known) or f" Its options are {', '.join(known)}."
            return f'Unknown option "{option}" in {cls.section}.{hint}'
        if problem["type"] == "missing":
            return f'The option "{option}" is missing from {cls.section}.'
        rule = str(cause) if cause else problem["msg"].replace("Input should", "it should")
        if not option:
            return f"In {cls.section}: {rule}."
        return f"{option} = {_brief(problem['input'])} in {cls.section} is not allowed: {rule}."


def _brief(value: Any) -> str:
    text = f'"{value}"' if isinstance(value, str) else str(value)
    return text if len(text) <= 80 else text[:77] + "..."
