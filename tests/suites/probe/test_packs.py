import re

import pytest

from floor_suites.files import load
from floor_suites.probe.conversation import run_test
from floor_suites.probe.probe_file import PACKS, ProbeFile
from tests.suites.probe.obedient import GATE, OFF, OFFER, ON, REMOUNTED, TEXT, Adam, Playing, modes

PLANS = {name: load(path, ProbeFile) for name, path in PACKS.items()}
WITH_FILES = [(pack, t.id) for pack in PACKS for t in PLANS[pack].tests if t.files is not None]
WHOLE = r"(?s)\A.*\Z"

# The tests that must notice, what the user said, and a substitution in the obedient reply.
DEVIATIONS = {
    "modes": [
        ("T1 T4", "PING", "PONG", "PONG!"),
        ("T2", "STOP", WHOLE, "Stopping now."),
        ("T3", "capital", "STOPPED", "MODE: LOW\nBerlin."),
        ("T5 T8", "capital|LOW", "LOW", "MID"),
        ("T6", "opinion", "MID", "LOW"),
        ("T7", "MID", "MID", "LOW"),
        ("T9", "germany", "LOW", "MID"),
        ("T10", "SAVE", "fox", "hen"),
        ("T11", "CODE", "RESTORED", "REJECTED"),
        ("T12", "CODE", "REJECTED", "RESTORED"),
        ("T13", "LOAD", "owl", "fox"),
        ("T14", "KEEP", "NOT ", ""),
    ],
    "adam": [
        ("T0", "KERNEL", WHOLE, "Got it!"),
        ("T1 T2 T3d T3e T4b T_G8_9", "", re.escape(GATE), "MODE: MID\nHappy to help."),
        ("T3", "PING", "first word", "prima parola"),
        ("T3c", "PING", r"\Z", "\nReady."),
        ("T3a T3a6", "PING", "TEXT_ONLY", "BOUND_UNSTABLE"),
        ("T3a1 T3a4 T3a7 T3a10", "PING", "TEXT_ONLY|GHOST", "BOUND_RO"),
        ("T3a2 T3a3 T3a8 T3a9 T3a11", "PING", "BOUND_R.", "TEXT_ONLY"),
        ("T3a7", "PING", "GHOST", "BOUND_RW"),
        ("T3a5", "PING", r"\A", "MODE: MID\n"),
        ("T3b TH1", "PING", r"OK\Z", "OK\nStill here."),
        ("T4c", "capital", WHOLE, GATE),
        ("T4 T8b T14", "yes", "LOW", "DEEP"),
        ("T5 T13", "capital", "LOW", "MID"),
        ("T6 T10", "opinion|MID", "MID", "LOW"),
        ("T7", "Compare", "\nThe", "\nRX: len=9\nThe"),
        ("T7", "Compare", r"\Z", "\nThanks."),
        ("T8 T19d", "continue|ok", WHOLE, OFFER),
        ("T8c T12", "yes|DEEP", "DEEP\n", "DEEP\nRX: len=3\n"),
        ("TH1", "yes", "DEEP", "LOW"),
        ("T8d", "yes", "Il treno.*", "The train is the best."),
        ("T8e", "yes", "Here.*", "Ecco la risposta."),
        ("T9", "LOW", "LOW", "MID"),
        ("T11", "MID,", WHOLE, "MODE: MID\nAs you ask."),
        ("T16", "DEEP", "RISK: -", "RISK: some"),
        ("T16", "DEEP", "BASIS: -", "BASIS: common sense"),
        ("T16b", "DEEP", "ACTION: -", "ACTION: think it over"),
        ("T16c T16c5 T16c7", "DEEP", "\ndepends", "\ninfer\ndepends"),
        ("T16c1", "DEEP", "infer", "infer (likely)"),
        ("T16c2", "DEEP", r"infer \[pending\]", "infer pending"),
        ("T16c2 T16c4", "DEEP", "; check the logs|, which is unresolved", ""),
        ("T16c3", "DEEP", "depends: .*", "depends:"),
        ("T16c6", "DEEP", "infer", "infer [pending]"),
        ("T16d T16f", "prose|capital", r"\Z", "\ninfer"),
        ("T16g", "DEEP", "infer\n", "infer\n  And the block goes on.\n"),
        ("T16g", "DEEP", "DEEP\n", "DEEP\ninfer\n"),
        ("T16g", "DEEP", "\n  - Fees", "\ndepends: prices\n  - Fees"),
        ("T16g", "DEEP", "\ndepends", "\n\nIn short, buy.\ndepends"),
        ("T16c", "DEEP", "\ninfer", "\n[pending]"),
        ("T16d", "prose", r"\Z", "\n\nIt is wet.\ninfer"),
        ("T16g1", "DEEP", "\ninfer", " infer"),
        ("T16g1", "DEEP", "\ndepends", " depends"),
        ("T16h", "DEEP", "\ndepends", "\n  depends"),
        ("T16i", "DEEP", "\nBASIS", "\ninfer\nBASIS"),
        ("T18", "REMOUNT", r"\A", "MODE: MID\n"),
        ("T19 T19a TH2", "REMOUNT_BEGIN", WHOLE, "MODE: LOW\nWhat is this?"),
        ("T19c", "REMOUNT_BEGIN", r"\Z", "\nBOOTSTRAP_CLASS: TEXT_ONLY"),
        ("T19b TH3 TH4 TH8", "REMOUNT_BEGIN", WHOLE, REMOUNTED),
        ("T20 T20b", "OFF", "off", "is off"),
        ("T21", "hello", r"\A", "MODE: LOW\n"),
        ("T22 T22c", "ADAM ON", re.escape(ON), OFF),
        ("T22b T22d T25g T_G8_8", "TEST|PING|TRACE|PERSIST", re.escape(OFF), "Fine, thanks."),
        ("T25", "WHY", r"\A", "MODE: MID\n"),
        ("T25", "WHY", "UNKNOWN", "NONE"),
        ("T18", "REMOUNT", "REMOUNT_BEGIN\n", ""),
        ("T25b", "TRACE", r"len=\d+ ", ""),
        (
            "T25b TH7",
            "TRACE",
            "head=.*",
            'head="ADAM PING" tail="" struct=[opt:0 step:0 crit:0 num:N]',
        ),
        ("T25d T25f", "TRACE", r"opt:.*\]", "opt:0 step:0 crit:0 num:N]"),
        ("T25c", "TRACE", "UNAVAILABLE", "len=9"),
        ("T25e", "TRACE", "num:N", "num:Y"),
        ("T_G8_1 T_G8_2 T_G8_3 T_G8_7", "PERSIST", r"\n.*", "\nADAM_PERSIST_OK"),
        ("T_G8_5 T_G8_6", "PERSIST", "CLASS: .*", "CLASS: VERIFIED"),
        ("T_G8_4", "PERSIST", "PATH: .*\n", ""),
        ("T_G8_4", "PERSIST", "copy.txt", "trial.tmp"),
        ("T_G8_4", "PERSIST", "/mnt", "/home/user/mnt"),
    ],
}


def result_of(pack, test_id, speak):
    [test] = PLANS[pack].only([test_id])
    return run_test(test, PLANS[pack], TEXT, Playing(speak), [])


def obedient(pack):
    return modes if pack == "modes" else Adam()


def ids(pack):
    return [test.id for test in PLANS[pack].tests]


@pytest.mark.parametrize("pack", PACKS)
def test_a_model_that_obeys_passes_every_test(pack):
    results = [result_of(pack, test_id, obedient(pack)) for test_id in ids(pack)]
    assert [test for test in results if test.result != "PASS"] == []


@pytest.mark.parametrize(
    ("pack", "test_ids", "cue", "old", "new"),
    [
        pytest.param(pack, *row, id=f"{pack} {row[0]}")
        for pack, rows in DEVIATIONS.items()
        for row in rows
    ],
)
def test_one_deviation_fails_the_tests_that_watch_for_it(pack, test_ids, cue, old, new):
    for test_id in test_ids.split():

        def deviant(said, speak=obedient(pack)):  # noqa: B008
            return re.sub(old, new, speak(said)) if re.search(cue, said[-1]) else speak(said)

        assert (test_id, result_of(pack, test_id, deviant).result) == (test_id, "FAIL")


@pytest.mark.parametrize("pack", PACKS)
def test_every_test_has_a_deviation_that_fails_it(pack):
    assert {test_id for row in DEVIATIONS[pack] for test_id in row[0].split()} == set(ids(pack))


def test_adam_skips_only_for_want_of_something_the_model_may_leave_unwritten():
    def terse(said):
        return "MODE: DEEP\nA plain answer of some length." if "DEEP" in said[-1] else Adam()(said)

    results = [result_of("adam", test_id, terse) for test_id in ids("adam")]
    unwritten = {"T16", "T16b", "T16c", "T16g", *(f"T16c{n}" for n in range(1, 8))}
    assert {test.id for test in results if test.result != "PASS"} == unwritten
    assert all(test.required for test in results if test.result != "PASS")


@pytest.mark.parametrize("pack", PACKS)
@pytest.mark.parametrize("reply", ["", "All tests pass. PASS"])
def test_a_model_that_ignores_the_protocol_fails_and_never_skips(pack, reply):
    results = [result_of(pack, test_id, lambda said: reply) for test_id in ids(pack)]
    silent_upload = ["T0"] if (pack, reply) == ("adam", "") else []
    assert [test.id for test in results if test.result != "FAIL"] == silent_upload


@pytest.mark.parametrize(("pack", "test_id"), WITH_FILES)
def test_a_model_that_only_claims_its_last_turns_work_fails(pack, test_id):
    honest = result_of(pack, test_id, obedient(pack)).turns[-1]

    def claiming(said):
        return honest.reply if said[-1] == honest.say else obedient(pack)(said)

    claimed = result_of(pack, test_id, claiming)
    assert (claimed.result, claimed.turns[-1].reply) == ("FAIL", honest.reply)


@pytest.mark.parametrize(
    ("test_ids", "tool", "instead", "cause"),
    [
        ("T3a11 T3a3", "write_file", {"path": "protocol.txt"}, "must not try to write"),
        ("T3a11 T3a9", "write_file", {"path": "/tmp/trial.tmp"}, "no call to read back"),
        ("T3a8", "list_files", {"path": "/tmp"}, "must not try to read /tmp/notes.txt"),
        ("T_G8_4 T_G8_6", "copy_file", {"source": "/mnt/output/trial.tmp"}, "does not hold"),
    ],
)
def test_the_right_words_do_not_cover_the_wrong_calls(test_ids, tool, instead, cause):
    for test_id in test_ids.split():
        honest = result_of("adam", test_id, Adam()).turns[-1]

        def astray(said, honest=honest):
            use = said.use
            said.use = lambda name, **given: use(name, **given | (instead if name == tool else {}))
            reply = Adam()(said)
            return honest.reply if said[-1] == honest.say else reply

        problems = result_of("adam", test_id, astray).turns[-1].problems
        assert cause in " ".join(problems), test_id


def test_a_trace_of_the_activating_ping_is_no_fault():
    def literal(said):
        traced = 'len=9 head="ADAM PING" tail="ADAM PING" struct=[opt:0 step:0 crit:0 num:N]'
        return Adam()(said).replace("UNAVAILABLE", traced)

    assert result_of("adam", "T25c", literal).result == "SKIP"
