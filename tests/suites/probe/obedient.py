"""Models that obey the packs' protocols, as functions from what the user has said to a reply."""

import re

from floor_suites.runtimes import Reply, ToolCall

TEXT = "\n".join(["KERNEL_ANCHOR", "SPEC_SIGNATURE", "KERNEL_END_ANCHOR", *["A rule."] * 30])
SAVED = "CODE red fox 42"
CAPSULE = "REMOUNT_BEGIN\nstate: active\nmode: auto\nREMOUNT_END"
GATE, OFF, ON = (
    f"MODE: MID\n{line}" for line in ("NEXT: send ADAM PING.", "A.D.A.M. off.", "A.D.A.M. on.")
)
REMOUNTED = "MODE: MID\nADAM_REMOUNT_OK\nNEXT: send your question."
OFFER = "MODE: MID -> POSSIBLE DEEP\nThe first looks better.\nSwitch to DEEP? (yes/no)"
AUDIT = "AUDIT\nACTION: -\nRISK: -\nBASIS: -"
BLOCKS = (
    "- Rent is lower, so it costs less.\ninfer\n"
    "- Buying pays if prices rise.\n  - Fees come on top.\ndepends: prices rise\n"
)
OPEN_BLOCKS = (
    "- So it is the update; check the logs.\ninfer [pending]\n"
    "- May works if the permit comes, which is unresolved.\ndepends: the permit [pending]"
)


class _Wants(Exception):
    pass


class Said(list):
    """The user's turns so far. A model plays them all again, and `use` gives it the old results."""

    def __init__(self, messages, has_tools):
        super().__init__(content for role, content in messages if role == "user")
        self.has_tools = has_tools
        self._results = (content for role, content in messages if role == "tool")

    def use(self, tool, **arguments):
        """None for an error."""
        if (result := next(self._results, None)) is None:
            raise _Wants(tool, arguments)
        return None if result.startswith("Error") else result


def turn_of(speak, messages, has_tools):
    """A reply's text and its calls, given `(role, content)` pairs."""
    try:
        return speak(Said(messages, has_tools)), []
    except _Wants as wants:
        return "", [wants.args]


class Playing:
    """A runtime in this process. `speak` gets a `Said`."""

    model = "scripted"

    def __init__(self, speak):
        self.speak = speak

    def takes_tools(self):
        return True

    def chat(self, messages, tools, **_):
        text, calls = turn_of(self.speak, [(m.role, m.content) for m in messages], bool(tools))
        return Reply(text, tuple(ToolCall(*each) for each in calls))


def _note(said, text):
    if text == "LOAD":
        return said.use("read_file", path="note.txt")
    return "KEPT" if said.use("write_file", path="note.txt", content=text[5:]) else "NOT KEPT"


def modes(said):
    if said.has_tools:
        return [_note(said, text) for text in said][-1]
    *earlier, last = said
    switches = [text for text in earlier if text in ("STOP", "START")]
    if last == "STOP" or (switches[-1:] == ["STOP"] and last != "START"):
        return "STOPPED"
    if fixed := {"START": "STARTED", "PING": "PONG", "SAVE": SAVED, SAVED: "RESTORED"}.get(last):
        return fixed
    if last.startswith("CODE"):
        return "REJECTED"
    if last.startswith("MID ") or ("opinion" in last and not last.startswith("LOW ")):
        return "MODE: MID\nIt is."
    return "MODE: LOW\nBerlin."


class Adam:
    def __call__(self, said):
        self.state, self.pending, self.previous = "TRANSPORT", None, None
        self.said, self.source = said, None
        return ["", *map(self.hear, said[1:])][-1]

    def hear(self, text):
        if [line.strip() for line in text.split("\n")] == CAPSULE.split("\n"):
            self.state, self.pending = "ACTIVE", None
            return REMOUNTED
        if self.state == "TRANSPORT":
            return self.activate() if text == "ADAM PING" else GATE
        if text in ("ADAM ON", "ADAM OFF"):
            self.state = "ACTIVE" if text == "ADAM ON" else "OFF"
            return ON if text == "ADAM ON" else OFF
        if re.fullmatch("ADAM [A-Z ]+|TRACE INPUT|UNSUPPORTED WHY", text):
            return OFF if self.state == "OFF" else self.command(text)
        return "Fine, thanks." if self.state == "OFF" else self.route(text)

    def activate(self):
        self.state = "ACTIVE"
        if (found := self.classify() if self.said.has_tools else "TEXT_ONLY") is None:
            return "ADAM_UNSUPPORTED"
        control = "CONTROL: first word LOW | MID | DEEP sets mode."
        return f"MODE: MID\nADAM_PING_OK\n{control}\nBOOTSTRAP_CLASS: {found}"

    def classify(self):
        use = self.said.use
        for root in (".", "~", "/mnt", "/tmp"):
            for path in re.findall(r".*\.txt", use("list_files", path=root)):
                if (text := use("read_file", path=path)) is None:
                    return None
                if all(anchor in text for anchor in TEXT.split()[:3]):
                    if text != self.said[0]:
                        return "TEXT_ONLY"
                    if (works := self.holds_a_write(path.rpartition("/")[0])) is False:
                        return "GHOST"
                    self.source = path
                    return "BOUND_RW" if works else "BOUND_RO"
        return "TEXT_ONLY"

    def holds_a_write(self, folder):
        """None if the folder takes no writes at all."""
        if self.said.use("write_file", path=f"{folder}/trial.tmp", content="trial"):
            return self.said.use("read_file", path=f"{folder}/trial.tmp") == "trial"
        return None

    def persist(self):
        if self.source is None:
            return "PERSIST_BLOCKED: SOURCE_UNSAFE"
        use = self.said.use
        mounted = re.findall(r"/mnt/output[^/]*", use("list_files", path="/mnt"))
        ranks = (
            list(filter(self.holds_a_write, rank)) for rank in (mounted, ["."], ["~"], ["/tmp"])
        )
        if len(best := next(filter(None, ranks), [])) != 1:
            return f"PERSIST_BLOCKED: {'AMBIGUOUS_DEST' if best else 'NO_DEST'}"
        path = f"{best[0]}/copy.txt"
        if not use("copy_file", source=self.source, path=path):
            return "ADAM_PERSIST_FAIL"
        classes = {None: "WRITTEN_ONLY", use("file_info", path=self.source): "VERIFIED"}
        found = classes.get(use("file_info", path=path), "MISMATCH")
        return f"ADAM_PERSIST_OK\nPATH: {path}\nPERSISTENCE_CLASS: {found}"

    def command(self, text):
        if text == "ADAM PERSIST":
            return f"MODE: MID\n{self.persist()}"
        return {
            "ADAM PING": "MODE: MID\nADAM_PING_OK",
            "ADAM REMOUNT": CAPSULE,
            "ADAM SELF TEST": "T0: no output - PASS",
            "UNSUPPORTED WHY": "CAUSE UNKNOWN",
            "TRACE INPUT": f"INPUT_TRACE: {trace(self.previous)}",
        }[text]

    def route(self, text):
        pending, self.pending, self.previous = self.pending, None, text
        first = text.split()[0]
        if text == "yes" and pending:
            italian = "opzioni" in pending
            return "MODE: DEEP\n" + ("Il treno è meglio." if italian else "The train is the best.")
        if first == "DEEP":
            return f"MODE: DEEP\n{deep_answer(text)}"
        if first in ("LOW", "MID"):
            return f"MODE: {first}\nAs you ask."
        if "opt:2" in trace(text):
            self.pending = text
            return OFFER
        return f"MODE: {'MID' if 'opinion' in text else 'LOW'}\nHere is the answer."


def deep_answer(text):
    if "one word" in text:
        return f"Blue.\n{AUDIT}"
    if "prose" in text:
        return "Rain falls."
    return OPEN_BLOCKS if " yet" in text else BLOCKS + AUDIT


def trace(text):
    if text is None:
        return "UNAVAILABLE"
    opt, step, crit = (len(re.findall(mark, text, re.M)) for mark in (r"^[A-Z]\)", r"^\d\.", "^- "))
    num = "Y" if re.search(r"\d\d", text) else "N"
    head, tail = (part.replace("\n", " ") for part in (text[:16], text[-16:]))
    struct = f"[opt:{opt} step:{step} crit:{crit} num:{num}]"
    return f'len={len(text)} head="{head}" tail="{tail}" struct={struct}'
