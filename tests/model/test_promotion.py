import json
from pathlib import Path
from urllib.request import urlopen

ANVIL = Path(__file__).parents[2] / "examples/smoke/anvil.yaml"


def digests(ollama):
    with urlopen(f"{ollama.url}/api/tags") as reply:
        return {model["name"]: model["digest"] for model in json.load(reply)["models"]}


def test_a_real_model_is_smoked_ruled_on_and_tagged_in_real_ollama(ollama, floor, cli):
    done = cli("smoke", ANVIL, *ollama.flags, "--url", floor.url, "--json")
    report = json.loads(done.stdout)
    results = [test["result"] for test in report["tests"]]
    identity = report["tests"][0]["response"].lower()
    names_its_job = "verif" in identity or "verdict" in identity
    assert (results[0] == "pass") == ("anvil" in identity and names_its_job)
    assert results[3:] == ["review", "review"]
    assert done.returncode == (0 if results[:3] == ["pass"] * 3 else 1)
    assert all(test["response"].strip() for test in report["tests"])
    assert report["weights_digest"].startswith("sha256:")
    assert floor.get(f"reports/{report['report_id']}") == report

    rule = ("rule", report["report_id"], "--url", floor.url, "--endpoint", ollama.url, "--deploy")
    assert (cli(*rule).returncode, "anvil:latest" in digests(ollama)) == (1, False)
    ruling = ("--pass", "T1,T2,T4,T5", "--decision", "promote", "--by", "test", "--why", "to tag")
    done = cli(*rule, *ruling)
    assert done.returncode == 0, done.stderr
    assert digests(ollama)["anvil:latest"] == digests(ollama)[f"{ollama.model}:latest"]
