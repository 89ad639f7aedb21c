"""The milestone's badge. It holds figures alone, and so nothing that a user wrote."""

from floor_projections.views.milestone import Milestone

_LABEL = "#444c56"
_COLOURS = ((1.0, "#1a7f37"), (0.8, "#5c7c0a"), (0.5, "#9a6700"), (0.0, "#cf222e"))


def draw_badge(found: Milestone) -> bytes:
    if found.by_state["untested"] == found.total:
        cells = [("callable tools", _LABEL), ("not tested", "#6e7781")]
    else:
        cells = [("callable tools", _LABEL), _figure(found.callable / found.total)]
        cells += [("proven", _LABEL), _figure(found.proven / found.total)]
    shapes, left = "", 0
    for text, colour in cells:
        width = 16 + 6 * len(text)
        shapes += (
            f'<rect x="{left}" width="{width}" height="20" fill="{colour}"/>'
            f'<text x="{left + width // 2}" y="14" fill="#fff">{text}</text>'
        )
        left += width
    words = " ".join(text for text, _ in cells)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="20" role="img" '
        f'aria-label="{words}" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" '
        f'text-anchor="middle"><title>{words}</title>{shapes}</svg>'
    ).encode()


def _figure(share: float) -> tuple[str, str]:
    # Only all of them is 100%.
    text = f"{100 if share == 1 else min(round(share * 100), 99)}%"
    return text, next(colour for least, colour in _COLOURS if share >= least)
