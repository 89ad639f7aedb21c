"""The milestone with only one page of its tools."""

from msgspec.structs import asdict

from floor_contract.event import Name, TargetKind
from floor_contract.limits import DEFAULT_PAGE
from floor_contract.proof import WORST_FIRST
from floor_projections.rules.milestone import State
from floor_projections.views.milestone import Milestone, MilestoneQuery, MilestoneTool, milestone
from floor_projections.views.queries import Limit, Paged, in_order, page
from floor_store.database import Connection


class ToolsQuery(MilestoneQuery, kw_only=True):
    """These narrow the list of tools, and none of the shares."""

    state: State | None = None
    proven: bool | None = None
    repaired: bool | None = None  # A repair rule has fired in its last runs.
    target_kind: TargetKind | None = None
    target_host: Name | None = None
    limit: Limit = DEFAULT_PAGE
    cursor: str | None = None


class MilestonePage(Milestone, kw_only=True):
    next_cursor: str | None


async def milestone_tools(
    connection: Connection, query: ToolsQuery, floor_model: str | None, now: int
) -> MilestonePage:
    """As `milestone`, with a page of the tools that match, those in the worst state first."""

    def matches(tool: MilestoneTool) -> bool:
        return (
            query.state in (None, tool.state)
            and query.proven in (None, tool.proven)
            and query.repaired in (None, bool(tool.repair_rules))
            and query.target_kind in (None, "host-tool" if tool.target_host else "plugin-tool")
            and query.target_host in (None, tool.target_host)
        )

    def order(tool: MilestoneTool) -> tuple[object, ...]:
        names = in_order((tool.repo, tool.tool, tool.target_host))
        return WORST_FIRST.index(tool.state), int(tool.proven), *names

    whole = await milestone(connection, query, floor_model, now)
    paged = Paged(limit=query.limit, cursor=query.cursor)
    whole.tools, cursor = page(filter(matches, whole.tools), order, paged)
    return MilestonePage(next_cursor=cursor, **asdict(whole))
