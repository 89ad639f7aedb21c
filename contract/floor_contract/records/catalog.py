"""A catalog lists a repo's tools, so that a tool with no test shows as untested."""

from typing import Final

from msgspec import UNSET, Struct, UnsetType

from floor_contract.event import Label, Name

CATALOG_KIND: Final = "granite-floor.catalog.v1"


class CatalogTool(Struct, frozen=True, forbid_unknown_fields=True):
    """A tool of the repo's own, or with `target_host` one that a host provides."""

    tool: Name
    target_host: Name | None = None


class Catalog(Struct, frozen=True, omit_defaults=True):
    """The tools of one job, or with no job all of the repo's.

    With no `branch` key, the repo's branch stays as it was.
    """

    repo: Name
    tools: list[Name | CatalogTool]
    branch: Name | UnsetType | None = UNSET
    job: Label | None = None
    commit_time: str | None = None
