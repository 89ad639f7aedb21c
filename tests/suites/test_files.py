import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floor_contract.errors import BadInput
from floor_suites.files import Pattern, Strict, load, read_data


class Step(Strict):
    prompt: str
    pattern: Pattern | None = None
    tries: int = 1


class Recipe(Strict):
    name: str
    steps: list[Step]


CLEAN = "name: caffè\nsteps:\n  - prompt: |\n      one\n      two\n"


def write(folder, content, name="recipe.yaml"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = write(tmp_path, f"\n{CLEAN}\n".replace("\n", line_end).encode(encoding))
    assert load(path, Recipe) == Recipe(name="caffè", steps=[Step(prompt="one\ntwo\n")])


@pytest.mark.parametrize("bare", ["yes", "no", "off", "true", "1.10", "007", "1:30", "2026-05-24"])
def test_text_that_looks_like_something_else_stays_as_written(tmp_path, bare):
    path = write(tmp_path, f"name: {bare}\nsteps: [{{prompt: {bare}}}]")
    assert load(path, Recipe) == Recipe(name=bare, steps=[Step(prompt=bare)])


@pytest.mark.parametrize("head", ["", "%YAML 1.1\n---\n"])
def test_only_plain_decimals_are_numbers_whatever_version_the_file_names(tmp_path, head):
    texts = ["01234", "0x1F", "0o17", "1_000", "no", "1:30", "2026-05-24", "="]
    assert read_data(write(tmp_path, f"{head}[.5e3, {', '.join(texts)}]")) == [500.0, *texts]


def test_a_merge_key_brings_in_what_the_mapping_lacks(tmp_path):
    data = read_data(write(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}"))
    assert data["b"] == {"x": 1, "y": 3}


def test_a_block_of_text_may_open_with_a_blank_line(tmp_path):
    assert read_data(write(tmp_path, "a: |\n  \n    text\n")) == {"a": "\ntext\n"}


def test_numbers_are_read_as_json_reads_them(tmp_path):
    assert read_data(write(tmp_path, "[1e3, -2, 0.5, null, true]")) == [1000.0, -2, 0.5, None, True]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.yaml",
            "name: x\nsteps:\n  - promt: hi",
            'a.yaml:3: steps[0]: unknown key "promt"; did you mean "prompt"?',
        ),
        ("a.json", '{\n\t"name": "x",\n\t"stepz": []}', 'a.json:3: unknown key "stepz"; did you'),
        ("a.yaml", "name: x\nsteps: []\nzzz: 1", "the valid keys are name, steps"),
        ("a.yaml", "name: x", 'a.yaml:1: the key "steps" is missing'),
        ("a.yaml", "name: x\nsteps: [{prompt: a, tries: few}]", "steps[0].tries: must be a valid"),
        ("a.yaml", "name: x\nsteps: [{prompt: a, pattern: (}]", "is no regular expression"),
        ("a.yaml", "name: x\nname: y", 'a.yaml:2: not valid YAML: the key "name" is given twice'),
        ("a.yaml", "<<: {a: 1}\nb: 1\nb: 2", 'a.yaml:3: not valid YAML: the key "b" is given'),
        ("a.yaml", "a: &x 1\nb: &x 2", "a.yaml:2: not valid YAML: the anchor &x is given twice"),
        ("a.json", '{"name": 1, "name": 2}', 'the key "name" is given twice'),
        ("a.yaml", "name: {{x}}", "put quotes around"),
        ("a.yaml", "name: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("a.yaml", "name: !!bool perhaps", "a.yaml:1: not valid YAML"),
        ("a.yaml", "name: &a [*a]", "alias holds itself"),
        ("a.yaml", "name:\xa0x\nsteps: []", "line 1 has a no-break space"),
        ("a.yaml", "steps:\n\t- prompt: a", "line 2 has a tab"),
        ("a.yaml", "- 1", "must be a mapping"),
        ("a.yaml", "# nothing\n", "a.yaml: the file is empty"),
        ("a.json", " \n", "a.json: the file is empty"),
        ("a.json", '{\n"name": }', "a.json:2: not valid JSON"),
        ("a.yaml", "a: 1\nname: caffè".encode("cp1252"), "a.yaml:2: this is not Unicode"),
    ],
)
def test_an_error_names_the_file_the_place_and_the_fix(tmp_path, name, content, message):
    with pytest.raises(BadInput) as error:
        load(write(tmp_path, content, name), Recipe)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("first", "level", "count"),
    [("x", "[{}]", 12), ("x" * 20_000, "[{}]", 5), ("{x: 1}", "{{<<: [{}]}}", 12)],
    ids=["many values", "one long string", "merge keys"],
)
def test_aliases_cannot_blow_a_small_file_up(tmp_path, first, level, count):
    levels = [f"a{n}: &a{n} " + level.format(f"*a{n - 1}, " * 10) for n in range(1, count)]
    with pytest.raises(BadInput, match=r"yaml:\d: .*aliases expand past the limit of 1,000,000"):
        read_data(write(tmp_path, "\n".join([f"a0: &a0 {first}", *levels])))


def test_a_long_text_may_be_aliased_hundreds_of_times(tmp_path):
    data = read_data(write(tmp_path, f"[&a {'x' * 20_000}{', *a' * 300}]"))
    assert data == ["x" * 20_000] * 301


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "steps", "prompt", "tries", "x"]), inner)
    ),
)


@given(values.map(json.dumps) | st.text("ab:-[]{}&*!|#'\"\n\t 1.", max_size=30))
def test_any_content_gives_a_model_or_a_clear_error(tmp_path_factory, content):
    path = write(tmp_path_factory.getbasetemp(), content, "any.yaml")
    with suppress(BadInput):
        assert isinstance(load(path, Recipe).name, str)


@pytest.mark.parametrize(
    "text",
    [
        "prompt: Close issue #42, it is done.",
        "prompt: Hello # there",
        "cases: [{prompt: Close #42, expect: no-call}]",
        "prompt: Close issue #42 and\n  tell Bob",
        "expected_tool_args: \n  channel: #general\n  other: 1",
        "expected_tool_args:\n  tags:\n  - #urgent\n  - b",
        "expected_tool_args:\n  issue:\n    name: Bug #42",
        "tool_results:\n  find: it is done # really",
        "personas:\n  admin: You are the #1 admin",
        "tools:\n  a.b:\n    arguments:\n      n: A number, as in #42",
        "examples:\n- Close #42",
        "turns:\n- say: go\t#1",
        "first_line: Ticket # 7",
        "expect:\n- C #sharp",
        "files:\n  a.md: Title #1\n  b.md: x",
        "wordings:\n- Who is #1?",
        "expected_tool_args:\n  title: Issue # 42 is back",
    ],
)
def test_text_that_yaml_would_cut_at_a_hash_is_refused_with_its_line(tmp_path, text):
    line = text.partition("#")[0].count("\n") + 2
    with pytest.raises(BadInput, match=rf"recipe.yaml:{line}: YAML takes .#.* put quotes around"):
        read_data(write(tmp_path, f"é😀: 1\n{text}\n"))


def test_a_prompt_that_wraps_before_a_hash_is_refused(tmp_path):
    with pytest.raises(BadInput, match="#42 for good"):
        read_data(write(tmp_path, "prompt: Close issue\n  #42 for good\n"))


@pytest.mark.parametrize(
    "text",
    [
        "prompt: Close it\n# remark\nb: 1",
        "prompt: 'Close #42' # remark",
        "prompt: | # remark\n  Close #42\n",
        "prompt: Learn C#",
        "case_id: my first case # remark",
        "expect: no-call #remark",
        "examples: # remark\n- Close it",
        "cases: # remark",
        "expected_tool_args: # remark\n  text: 42 #remark\n  room: hall # remark",
        "expected_tool_args: {title: Two words} # remark",
        "properties:\n  files:\n    type: array #remark",
        "prompt: Close it\n  # remark\n#remark\nb: 1",
    ],
)
def test_an_ordinary_comment_changes_nothing(tmp_path, text):
    bare = text.replace("# remark", "").replace("#remark", "")
    assert read_data(write(tmp_path, text)) == read_data(write(tmp_path, bare))
