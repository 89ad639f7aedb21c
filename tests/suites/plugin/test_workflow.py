"""What the workflow of `init` does with the settings that GitHub gives each kind of job."""

import os
import re
import subprocess
from functools import reduce
from operator import contains

import pytest
import yaml

from floor_suites.plugin.starter import workflow

SOURCE = "git+https://git.example/granite-floor@v1"
VARS = {"GRANITE_FLOOR_URL": "floor", "GRANITE_ENDPOINT": "ours", "GRANITE_FLOOR_SOURCE": "newer"}
TOKEN = {"GRANITE_FLOOR_TOKEN": "secret"}
OLLAMA = "http://127.0.0.1:11434"


def written(folder, source=SOURCE):
    text = workflow(model="m", repo="r", folder=folder, root=folder, source=source, branch="")
    return yaml.load(text, yaml.BaseLoader)


def evaluated(expression, contexts):
    """GitHub's operators give one of their operands, as Python's do."""

    def translated(found):
        if found[0].startswith(("'", "contains")):
            return found[0]
        return {"&&": "and", "||": "or", "!": "not "}.get(found[0]) or repr(
            reduce(lambda value, key: (value or {}).get(key, ""), found[0].split("."), contexts)
        )

    inner = expression.removeprefix("${{").removesuffix("}}").strip()
    return eval(
        re.sub(r"'[^']*'|&&|\|\||!(?!=)|[\w.*]+", translated, inner), {"contains": contains}
    )


@pytest.mark.parametrize(
    ("actor", "pulled_from", "variables", "secrets", "want"),
    [
        ("ida", None, VARS, TOKEN, ("newer", "floor", "ours")),
        ("ida", None, VARS, {}, ("newer", "floor", "ours")),
        ("ida", None, {}, {}, (SOURCE, "", OLLAMA)),
        ("ida", "team/plug", VARS, TOKEN, ("newer", "floor", "ours")),
        ("ida", "ida/plug", {}, {}, (SOURCE, "", OLLAMA)),
        ("ida", "ida/plug", VARS, {}, ("newer", "", OLLAMA)),
        ("dependabot[bot]", "team/plug", VARS, {}, ("newer", "", OLLAMA)),
        ("dependabot[bot]", "team/plug", VARS, {"GRANITE_API_KEY": "k"}, ("newer", "", "ours")),
        ("dependabot[bot]", "team/plug", VARS, TOKEN, ("newer", "floor", "ours")),
    ],
)
def test_a_job_uses_only_the_servers_that_it_can_sign_in_to(
    tmp_path, actor, pulled_from, variables, secrets, want
):
    job = written(tmp_path)["jobs"]["tool-calls"]
    steps = {step.get("name"): step for step in job["steps"]}
    # The repo may itself be a fork, and its own branches are no strangers for that.
    pull_request = pulled_from and {"head": {"repo": {"full_name": pulled_from, "fork": True}}}
    github = {"actor": actor, "repository": "team/plug", "event": {"pull_request": pull_request}}
    contexts = {"github": github, "vars": variables, "secrets": secrets}
    contexts["env"] = env = {
        name: evaluated(job["env"][name], contexts)
        for name in ("GRANITE_FLOOR_URL", "GRANITE_ENDPOINT")
    }
    source = evaluated(steps["Install Granite Floor"]["env"]["SOURCE"], contexts)
    assert (source, *env.values()) == want
    assert evaluated(steps["Gate"]["if"], contexts) == (want[1] == "floor")
    assert evaluated(steps["Start Ollama"]["if"], contexts) == (want[2] == OLLAMA)


def test_a_merge_queue_gets_the_check_that_pull_requests_get(tmp_path):
    assert {"pull_request", "merge_group"} <= written(tmp_path)["on"].keys()


def test_a_fork_with_nothing_to_install_from_is_told_what_to_write(tmp_path):
    install = written(tmp_path, source="")["jobs"]["tool-calls"]["steps"][1]
    env = os.environ | {"SOURCE": evaluated(install["env"]["SOURCE"], {})}
    done = subprocess.run(["bash", "-c", install["run"]], env=env, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Write the git URL of Granite Floor into this step" in done.stderr


@pytest.mark.parametrize(
    ("labels", "allows"), [(None, True), (["bug"], False), (["bug", "cases-reviewed"], True)]
)
def test_a_pull_request_needs_the_label_to_remove_cases(tmp_path, labels, allows):
    text = written(tmp_path)
    assert {"labeled", "unlabeled", "synchronize"} <= set(text["on"]["pull_request"]["types"])
    gate = text["jobs"]["tool-calls"]["steps"][-1]
    # A push, a schedule and a merge queue have no pull request in their event.
    event = {"pull_request": labels and {"labels": {"*": {"name": labels}}}}
    env = os.environ | {"ALLOWED": evaluated(gate["env"]["ALLOWED"], {"github": {"event": event}})}
    script = gate["run"].replace("granite-floor", "printf '%s\\n'")
    words = subprocess.check_output(["bash", "-c", script], env=env, text=True).splitlines()
    assert words[words.index("--model") + 2 :] == ["--allow-removed", "--allow-new"] * allows
