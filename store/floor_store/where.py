"""Builds a WHERE clause in which every value is a parameter."""

from typing import Self


class Where:
    def __init__(self, *conditions: str) -> None:
        self._conditions = list(conditions)
        self.values: list[object] = []

    def add(self, condition: str, value: object) -> Self:
        """Adds the condition, with each `?` standing for the value, unless that is None."""
        if value is not None:
            self._conditions.append(condition.replace("?", self.parameter(value)))
        return self

    def always(self, condition: str) -> Self:
        self._conditions.append(condition)
        return self

    def equal(self, **columns: object) -> Self:
        for column, value in columns.items():
            self.add(f"{column} = ?", value)
        return self

    def parameter(self, value: object) -> str:
        self.values.append(value)
        return f"${len(self.values)}"

    def beside(self, *conditions: str) -> "Where":
        """Another clause of the same query, which shares its values."""
        other = Where(*conditions)
        other.values = self.values
        return other

    def copy(self) -> "Where":
        twin = Where(*self._conditions)
        twin.values = list(self.values)
        return twin

    def __str__(self) -> str:
        return " AND ".join(self._conditions) or "true"
