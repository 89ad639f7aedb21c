import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from floor_cli.render.output import markdown_text, percent, table
from floor_contract.text import printable

texts = st.lists(
    st.sampled_from([*"\\|`*_[]()<>&#@:!~\n\x1b", "&amp;", "http://a.b", "www.a.b", "1. ", "a"])
).map("".join)


@given(texts)
def test_any_text_is_one_cell_of_plain_text_in_markdown(text):
    lines = table(["name", "n"], [[text, 1]], markdown=True)
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse("\n".join(lines))
    *_, cell, last = [token for token in tokens if token.type == "inline"]
    assert {part.type for part in cell.children} <= {"text"}
    shown = "".join(part.content for part in cell.children).replace("\u200b", "")
    assert (shown, last.content) == (printable(text).strip(), "1")


def test_markdown_mentions_nobody_and_links_nowhere():
    assert not re.search(r"@t|#1|https:|www\.", markdown_text("@team #12 https://a.b www.a.b"))


def test_a_table_lines_up_and_cannot_steer_the_terminal():
    assert table(["tool", "n"], [["日本", 5], ["a\x1b[2J", None], ["b", 100]]) == [
        "tool        n",
        "日本        5",
        "a\\x1b[2J    -",
        "b         100",
    ]


@pytest.mark.parametrize(
    ("rate", "shown"), [(0.99999, "99.9%"), (1, "100.0%"), (1e-6, "0.1%"), (0, "0.0%"), (None, "-")]
)
def test_rounding_never_makes_all_or_none(rate, shown):
    assert percent(rate) == shown
