"""Typed settings: one class gives a model its `--set` keys, its form in the app and its part of config.json."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import ChronopathError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    former: ClassVar[dict[str, object]] = {}  # what a run that was stored before a setting existed had in its place

    @classmethod
    def resolve(cls, preset: str, changes: Mapping[str, Any], inherited: Mapping[str, Any]) -> Self:
        """The user's changes, over the preset, over what is `inherited` from the data, over the defaults."""
        presets: dict[str, dict[str, Any]] = {"default": {}} | cls.presets
        if preset not in presets:
            raise ChronopathError(f"This model has no preset {preset!r}. It has: {', '.join(presets)}.")
        if unknown := changes.keys() - cls.model_fields.keys():
            known = ", ".join(cls.model_fields)
            raise ChronopathError(f"This model has no setting {min(unknown)!r}. It has: {known}.")
        inherited = {key: value for key, value in inherited.items() if key in cls.model_fields}
        try:
            return cls(**{**inherited, **presets[preset], **changes})
        except ValidationError as error:
            problem = error.errors()[0]
            raise ChronopathError(f"{problem['loc'][0]}={problem['input']}: {problem['msg']}.") from None


class ReasonerSettings(Settings):
    window: int = Field(1, ge=1, le=10**11, description="T: the longest gap between two steps of a walk or a rule")
    validation_queries: int = Field(1000, ge=1, description="Validation queries scored after each epoch")
