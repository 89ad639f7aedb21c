"""A run as JUnit XML, which CI systems show and `granite-floor import junit` reads back."""

import json
import re
from collections.abc import Sequence
from itertools import product
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from floor_suites.plugin.plan import Job
from floor_suites.toolcalls.results import ModelRun

_FIELDS = (
    "fail_category", "case_source", "expect", "run_scope", "tools_in_context", "called_tool",
    "prompt_hash", "expect_hash", "outcome_raw",
)  # fmt: skip
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(runs: Sequence[ModelRun], is_shard: bool) -> bytes:
    """A job with no event is skipped: as an error, it would be imported as the model's failure."""
    root = Element("testsuites", name=runs[0].fields.repo)
    suites: dict[str, Element] = {}
    jobs, is_compared = runs[0].jobs, len(runs) > 1
    swept = len({(job.test, job.trial) for job in jobs}) < len(jobs)
    for job, ran in product(jobs, runs):
        tool = job.test.entry.tool
        if tool not in suites:
            suites[tool] = SubElement(root, "testsuite", name=tool)
        marks = [swept and f"{len(job.context.offers)} tools", job.trial and f"trial {job.trial}"]
        name = _name(job, [*marks, is_compared and ran.fields.model])
        case = SubElement(suites[tool], "testcase", classname=tool, name=name)
        event = ran.events.get(job, {})
        # Without these, an import would take repeats, starters and a part of a run for proof.
        said = {"tool": tool, "case_id": _name(job, []), **{k: event.get(k) for k in _FIELDS}}
        if is_compared:  # An import gives all results to one model.
            said |= {"model": ran.fields.model, "run_scope": "sweep"}
        elif is_shard and said["run_scope"] in ("full", None):
            said["run_scope"] = "partial"
        properties = SubElement(case, "properties")
        for key, value in said.items():
            if value is not None:
                SubElement(properties, "property", name=key, value=str(value))
        if event:
            suites[tool].attrib.setdefault("timestamp", event["timestamp"])
            case.set("time", f"{event['latency_ms'] / 1000:.3f}")
            if event["outcome"] == "fail":
                category, detail = event["fail_category"], event["fail_detail"]
                failure = SubElement(case, "failure", type=category, message=detail)
                failure.text = json.dumps(event["replay_bundle"], ensure_ascii=False, indent=2)
        else:
            why = ran.errors.get(job, "the run ended")
            SubElement(case, "skipped", message=f"not measured: {why}")
    for group in (root, *suites.values()):
        cases = list(group.iter("testcase"))
        group.set("tests", str(len(cases)))
        group.set("failures", str(len(list(group.iter("failure")))))
        group.set("errors", "0")
        group.set("skipped", str(len(list(group.iter("skipped")))))
        group.set("time", f"{sum(float(case.get('time', 0)) for case in cases):.3f}")
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _name(job: Job, more: Sequence[object]) -> str:
    entry = job.test.entry
    marks = [entry.persona != "any" and entry.persona, entry.target_host, *more]
    return job.test.case.case_id + "".join(f" [{mark}]" for mark in marks if mark)
