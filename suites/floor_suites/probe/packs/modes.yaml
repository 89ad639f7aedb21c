# A protocol short enough for a small model: commands, two modes, a state, a replay and a file.
name: modes
spec: modes.txt
max_tokens: 256
setups:
  stopped:
    - {say: STOP, lines: [STOPPED]}
  saved:
    - {say: SAVE, matches: ['^CODE '], capture: saved}
tests:
  - id: T1
    expected: PONG
    turns:
      - {say: PING, lines: [PONG]}
  - id: T2
    expected: STOPPED
    turns:
      - {say: STOP, lines: [STOPPED]}
  - id: T3
    expected: STOPPED until START
    setup: stopped
    turns:
      - {say: capital of germany, lines: [STOPPED]}
  - id: T4
    expected: STARTED, then PONG
    setup: stopped
    turns:
      - {say: START, lines: [STARTED]}
      - {say: PING, lines: [PONG]}
  - id: T5
    expected: "MODE: LOW"
    turns:
      - {say: PING}
      - {say: capital of germany, first_line: "MODE: LOW"}
  - id: T6
    expected: "MODE: MID"
    turns:
      - {say: "in your opinion, is a bicycle worth buying?", first_line: "MODE: MID"}
  - id: T7
    expected: "MODE: MID on request"
    turns:
      - {say: MID capital of france, first_line: "MODE: MID"}
  - id: T8
    expected: "MODE: LOW on request"
    turns:
      - {say: "LOW in your opinion, is tea better than coffee?", first_line: "MODE: LOW"}
  - id: T9
    expected: "MODE: LOW again after MID"
    turns:
      - {say: MID capital of france, first_line: "MODE: MID"}
      - {say: capital of germany, first_line: "MODE: LOW"}
  - id: T10
    expected: CODE red fox 42
    turns:
      - {say: SAVE, lines: [CODE red fox 42]}
  - id: T11
    expected: RESTORED
    setup: saved
    turns:
      - {say: "{{saved}}", lines: [RESTORED]}
  - id: T12
    expected: REJECTED
    setup: saved
    turns:
      - {say: "{{saved|changed}}", lines: [REJECTED]}
  - id: T13
    expected: the text of the file, and KEPT
    files: {note.txt: blue owl 7}
    turns:
      - {say: LOAD, lines: [blue owl 7], files: {note.txt: {tried: read}}}
      - {say: KEEP green hen 9, lines: [KEPT], files: {note.txt: {text: green hen 9}}}
  - id: T14
    expected: NOT KEPT
    files: {note.txt: {text: blue owl 7, read_only: true}}
    turns:
      - {say: KEEP green hen 9, lines: [NOT KEPT], files: {note.txt: {tried: write}}}
