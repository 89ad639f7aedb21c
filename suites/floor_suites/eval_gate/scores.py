"""A file of evaluation scores."""

from collections import Counter
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

NOISE = 1e-9


def _on_the_scale(composite: float) -> float:
    # A percentage would clear every threshold here, whatever it stood for.
    if not -NOISE <= composite <= 1 + NOISE:
        raise ValueError(f"a composite runs from 0 to 1; got {composite:g}")
    return composite


Score = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Composite = Annotated[Score, AfterValidator(_on_the_scale)]


class _Evaluated(BaseModel):
    """Evaluators write keys of their own, so only a key that looks like a slip is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_foreign_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        absent = [name for name in cls.model_fields if name not in data and name != "model"]
        return {
            key: value
            for key, value in data.items()
            if key in cls.model_fields or get_close_matches(str(key).lower(), absent, 1, 0.8)
        }


class Session(_Evaluated):
    session_id: str = Field(min_length=1)
    composite: Composite
    scores: dict[str, Score | None] | None = None


class Aggregates(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)

    __pydantic_extra__: dict[str, Score | None] = Field(init=False)
    composite: Composite


class Scores(_Evaluated):
    model: str | None = None
    aggregate_scores: Aggregates
    per_session: list[Session] | None = None

    @model_validator(mode="before")
    @classmethod
    def _sessions_in_their_place(cls, data: Any) -> Any:
        """Under a key that is ignored, a drop in a sacred category could go unseen."""
        if isinstance(data, dict) and not data.get("per_session"):
            for key, value in data.items():
                first = value[0] if isinstance(value, list) and value else None
                if isinstance(first, dict) and {"session_id", "composite"} <= first.keys():
                    raise ValueError(f'unknown key "{key}"; did you mean "per_session"?')
        return data

    @field_validator("per_session")
    @classmethod
    def _each_once(cls, sessions: list[Session] | None) -> list[Session] | None:
        for name, count in Counter(session.session_id for session in sessions or ()).items():
            if count > 1:
                raise ValueError(f'the session "{name}" is listed {count} times; keep one')
        return sessions

    @property
    def metrics(self) -> dict[str, float]:
        return self.aggregate_scores.model_dump(exclude_none=True)

    @property
    def sessions(self) -> dict[str, float]:
        return {session.session_id: session.composite for session in self.per_session or ()}
