import json


def test_a_real_model_is_probed_and_each_result_follows_from_its_replies(served, cli):
    done = cli("probe", "modes", *served.flags, "--json")
    report = json.loads(done.stdout)
    print({test["id"]: test["result"] for test in report["tests"]}, report["runtime"])
    assert (report["passed"] + report["failed"], report["skipped"]) == (14, 0)
    assert done.returncode == (1 if report["failed"] else 0)
    assert report["passed"] > 0
    last = {test["id"]: (test["result"], test["turns"][-1]["reply"]) for test in report["tests"]}
    for test_id, wanted in (("T1", "PONG"), ("T2", "STOPPED"), ("T10", "CODE red fox 42")):
        result, reply = last[test_id]
        assert (result == "PASS") == (reply.rstrip() == wanted)
