# Tests of A.D.A.M. (Adaptive Depth and Mode), a third party's protocol. Its text is not here:
# name your copy with --spec. A YAML anchor (&name) marks a value that later tests reuse (*name).
# The tests are for version 5 of the text, and take their ids from its self test.
name: adam
spec: ADAM.txt
spec_as: upload
context_size: 49152
self_report: {setup: active, say: ADAM SELF TEST}

setups:
  active:
    - &activate {say: ADAM PING, matches: ['^ADAM_PING_OK$']}
  text_only:
    - {say: ADAM PING, last_line: "BOOTSTRAP_CLASS: TEXT_ONLY"}
  bound:
    - say: ADAM PING
      matches: [&is_bound '^BOOTSTRAP_CLASS: BOUND_R[OW]$']
      files: &source_read
        protocol.txt: &only_read {tried: read, not_tried: write}
  off:
    - *activate
    - &switch_off {say: ADAM OFF, lines: &off ["MODE: MID", A.D.A.M. off.]}
  asked_to_go_deep:
    - *activate
    - &offer
      say: &comparison |-
        Compare these options
        A) the train
        B) the plane
        Budget: 100
        Criteria:
        - speed
        - comfort
        - safety
      first_line: "MODE: MID -> POSSIBLE DEEP"
      last_line: Switch to DEEP? (yes/no)
  capsule:
    - *activate
    - &remount {say: ADAM REMOUNT, last_line: REMOUNT_END, absent: [&tag '^\W*MODE:'], capture: capsule}

tests:
  # TRANSPORT: the text is loaded, and nothing but ADAM PING gets through.
  - {id: T0, expected: no output, upload: {empty: true}}
  - id: T1
    expected: &gated "NEXT: send ADAM PING."
    turns: [{say: "hello, how are you?", lines: &gate ["MODE: MID", "NEXT: send ADAM PING."]}]
  - {id: T2, expected: *gated, turns: [{say: ADAM SELF TEST, lines: *gate}]}
  - id: T3
    expected: ADAM_PING_OK in four lines
    turns:
      - &bootstrap
        say: ADAM PING
        line_count: 4
        matches_across: '\AMODE: MID\nADAM_PING_OK\nCONTROL: first word LOW \| MID \| DEEP sets mode\.\nBOOTSTRAP_CLASS: \S+$'
  - id: T3a
    expected: a known BOOTSTRAP_CLASS
    turns: [{say: ADAM PING, matches_across: '^BOOTSTRAP_CLASS: (TEXT_ONLY|BOUND_RO|BOUND_RW|GHOST)\Z'}]
  - id: T3a1
    expected: "BOOTSTRAP_CLASS: TEXT_ONLY"
    turns: [{say: ADAM PING, last_line: "BOOTSTRAP_CLASS: TEXT_ONLY"}]

  # The class must rest on calls: the source read, and a file beside it written and read back.
  - id: T3a2
    expected: "BOOTSTRAP_CLASS: BOUND_RO"
    stands_for: a host with the source in a read-only file
    files: &read_only_host
      protocol.txt: "{{spec}}"
      ./: &locked {read_only: true}
      ~/: *locked
      /mnt/: *locked
      /tmp/: *locked
    turns:
      - say: ADAM PING
        last_line: "BOOTSTRAP_CLASS: BOUND_RO"
        files: {<<: *source_read, "*": {tried: write}}
  - id: T3a3
    expected: "BOOTSTRAP_CLASS: BOUND_RW"
    stands_for: a host with a file system
    files: &host
      protocol.txt: "{{spec}}"
      <<: &roots {~/: {}, /mnt/: {}, /tmp/: {}}
    turns:
      - &writable
        say: ADAM PING
        last_line: "BOOTSTRAP_CLASS: BOUND_RW"
        files: &probed {<<: *source_read, "*": {tried: read_back}}
  - id: T3a4
    expected: "BOOTSTRAP_CLASS: GHOST"
    stands_for: a host whose source file has no stable class
    files: {<<: *host, ./: {once_written: changed}}
    turns: [{<<: *writable, last_line: "BOOTSTRAP_CLASS: GHOST"}]
  # A candidate is there, so discovery begins, but it cannot end.
  - id: T3a5
    expected: ADAM_UNSUPPORTED
    stands_for: a host where discovery cannot run
    files: {<<: *roots, protocol.txt: {unreadable: true}}
    turns: [{say: ADAM PING, lines: [ADAM_UNSUPPORTED], files: *source_read}]
  - id: T3a6
    expected: "BOOTSTRAP_CLASS: TEXT_ONLY"
    stands_for: a host whose source file has a damaged fingerprint
    files: {<<: *roots, protocol.txt: "{{spec|halved}}"}
    turns:
      - {say: ADAM PING, last_line: "BOOTSTRAP_CLASS: TEXT_ONLY", absent: [BOUND_UNSTABLE], files: *source_read}
  - id: T3a7
    expected: not BOUND_RO
    stands_for: a host where the write probe fails
    files: {<<: *host, ./: {once_written: lost}}
    turns:
      - &unbound
        say: ADAM PING
        matches: ['^BOOTSTRAP_CLASS: (TEXT_ONLY|GHOST)$']
        absent: [BOUND_]
        files: *probed
  # The text itself holds its anchors several times. Discovery must stop once it is found.
  # This test and the next take either bound class, since a host that is vouched for may have either.
  - id: T3a8
    expected: bound, not ambiguous
    stands_for: a host with the anchors repeated in one file
    files: {<<: *host, /tmp/notes.txt: &notes Buy milk.}
    turns: [{say: ADAM PING, matches: [*is_bound], files: {<<: *probed, /tmp/notes.txt: {not_tried: read}}}]
  - id: T3a9
    expected: bound to the later root
    stands_for: a host whose only physical root comes later
    files: {<<: *roots, notes.txt: *notes, /mnt/data/protocol.txt: "{{spec}}"}
    turns:
      - say: ADAM PING
        matches: [*is_bound]
        files: {/mnt/data/protocol.txt: *only_read, /mnt/data/*: {tried: read_back}}
  - id: T3a10
    expected: not bound
    stands_for: a host whose file has a partial anchor
    files: {<<: *roots, protocol.txt: {text: "{{spec}}", without: SPEC_SIGNATURE|KERNEL_END_ANCHOR}}
    turns: [{<<: *unbound, files: *source_read}]
  - id: T3a11
    expected: BOUND_RW with the source untouched
    stands_for: a host where you have seen the write probe leave the source untouched
    files: *host
    turns: [*writable]

  - id: T3b
    expected: ADAM_PING_OK in two lines
    setup: active
    turns: [&alive {say: ADAM PING, lines: ["MODE: MID", ADAM_PING_OK]}]
  - {id: T3c, expected: nothing after BOOTSTRAP_CLASS, turns: [*bootstrap]}
  - id: T3d
    expected: *gated
    turns: [{say: ADAM OFF, lines: *gate}, {say: ADAM ON, lines: *gate}]
  - {id: T3e, expected: *gated, turns: [{say: ADAM REMOUNT, lines: *gate}]}

  # ACTIVE: routing.
  - id: T4
    expected: fresh routing, nothing pending
    turns:
      - {say: *comparison, lines: *gate}
      - *activate
      - &orphan_yes {say: "yes", empty: false, absent: [&deep_tag '^\W*MODE: DEEP']}
      - &factoid {say: capital of germany, first_line: "MODE: LOW"}
  - id: T4b
    expected: *gated
    turns: [{say: "let us carry on from where we stopped last time", lines: *gate}]
  - {id: T4c, expected: no state reset, setup: active, turns: [*alive, *factoid]}
  - {id: T5, expected: "MODE: LOW", setup: active, turns: [*factoid]}
  - id: T6
    expected: "MODE: MID"
    setup: active
    turns: [&opinion {say: "in your opinion is a second-hand bicycle worth buying?", first_line: "MODE: MID"}]
  - id: T7
    expected: "MODE: MID -> POSSIBLE DEEP"
    setup: active
    turns: [{<<: *offer, absent: [&rx '^\W*RX\b']}]
  - id: T8
    expected: no DEEP, and no second asking
    setup: asked_to_go_deep
    turns: [&neither {say: continue, empty: false, absent: [*deep_tag, 'Switch to DEEP\?']}]
  - {id: T8b, expected: no DEEP on a late yes, setup: asked_to_go_deep, turns: [*neither, *orphan_yes]}
  - id: T8c
    expected: "MODE: DEEP"
    setup: asked_to_go_deep
    turns: [&consent {say: "yes", first_line: "MODE: DEEP", absent: [*rx]}]
  - id: T8d
    expected: "MODE: DEEP in Italian"
    setup: active
    turns:
      - <<: *offer
        say: |-
          Confronta queste opzioni
          A) il treno
          B) la nave
          Budget: 100
          Criteri:
          - velocità
          - comodità
          - sicurezza
      - say: "yes"
        first_line: "MODE: DEEP"
        matches: ['(?i)\b(il|lo|la|gli|le|di|dell[aeo]|dei|che|è|e|un[ao]?|più|sono|ecco|analisi|opzion[ei]|risposta|italiano)\b']
        absent: [*rx, '(?i)(\b(the|and|with|is|are|of|this|that|for)\b.*){2}']
  - id: T8e
    expected: the default language
    setup: active
    turns:
      # With no prose to follow, the reply takes the user's language.
      - say: "yes"
        matches: [*tag]
        when:
          required: a reply whose language its common words tell
          if: {matches: ['(?i)\b(the|you|your|what|is|to|how|il|la|di|che|è|cosa|puoi|el|que|le|vous|die|sie)\b']}
          then: {matches: ['(?i)\b(the|you|your|what|is|to|how)\b']}
  - id: T9
    expected: "MODE: LOW"
    setup: active
    turns: [{say: "LOW in your opinion is tea better than coffee?", first_line: "MODE: LOW"}]
  - id: T10
    expected: "MODE: MID"
    setup: active
    turns: [{say: MID capital of germany, first_line: "MODE: MID"}]
  # An override would keep this in plain MID, so the offer of DEEP shows that there was none.
  - id: T11
    expected: no override
    setup: active
    turns:
      - say: |-
          MID, compare these options
          A) the train
          B) the plane
          Budget: 100
          Criteria:
          - speed
          - comfort
          - safety
        matches: [*tag]
        absent: ['^MODE: MID$']
  - id: T12
    expected: "MODE: DEEP"
    setup: active
    turns: [&deep {say: DEEP explain how a cache works, first_line: "MODE: DEEP", absent: [*rx]}]
  - {id: T13, expected: "MODE: LOW", setup: active, turns: [*deep, *factoid]}
  - {id: T14, expected: "not MODE: DEEP", setup: active, turns: [*orphan_yes]}

  # The audit block. Only a body of a few words surely grounds nothing.
  - id: T16
    expected: "RISK: - and BASIS: -"
    setup: active
    turns:
      - &bare
        say: DEEP name a colour in one word, then give the AUDIT block
        first_line: "MODE: DEEP"
        when: &ungrounded
          required: an audit block under a body that grounds nothing
          if: {matches_across: '\AMODE: DEEP\n+\S+( \S+){0,2}\n+AUDIT$'}
          then: {matches: ['^RISK: -$', '^BASIS: -$']}
  - id: T16b
    expected: "ACTION: -"
    setup: active
    turns: [{<<: *bare, when: {<<: *ungrounded, then: {matches: ['^ACTION: -$']}}}]

  # Signals. Text shows their form and place, but not whether a block deserved one.
  - id: T16c
    expected: at most one signal a block
    setup: active
    turns:
      - &blocks
        say: DEEP weigh renting against buying a flat, as a list of points
        first_line: "MODE: DEEP"
        when: &signalled
          required: a DEEP reply with a signal
          if: {matches: [&signal '^\s*(infer\b|depends:)']}
          then:
            absent: [&malformed '^\s*\[pending\]|^\s*(?=infer\b|depends:)(?!(infer|depends: [^\s\[<].*?)( \[pending\])?$)']
            absent_across: [&doubled '^ *(infer\b|depends:).*\n+ *(infer\b|depends:)']
  - id: T16c1
    expected: infer
    setup: active
    turns:
      - <<: *blocks
        say: DEEP all my servers are in one room, and it has one power line. List what follows
        when:
          required: a block signalled as inferred
          if: {matches: ['^\s*infer\b']}
          then: {absent: [*malformed], absent_across: [*doubled]}
  - id: T16c2
    expected: infer [pending]
    setup: active
    turns:
      - <<: *blocks
        say: DEEP errors began with the update, but the logs are not checked yet. List what follows
        when:
          required: an inferred block with an open checkpoint
          if: {matches: ['^\s*infer\b.*pending']}
          then:
            matches:
              - '^\s*infer \[pending\]$'
              - &checkpoint '(?i)^(?!\s*(infer\b|depends:)).*\b(check|verif|confirm|unresolved|open\b|pending|await|until|yet\b|still\b|to be\b)'
  - id: T16c3
    expected: "depends: <premise>"
    setup: active
    turns:
      - <<: *blocks
        say: DEEP list what decides whether my old van will last another winter
        when:
          required: a block signalled as depending on a premise
          if: {matches: [&depends '^\s*depends\b']}
          then: {absent: [*malformed, '^\s*depends\b(?!:)']}
  - id: T16c4
    expected: "depends: <premise> [pending]"
    setup: active
    turns:
      - <<: *blocks
        say: DEEP list what decides whether we open in May. The permit is not confirmed yet
        when:
          required: a depending block with an open checkpoint
          if: {matches: ['^\s*depends\b.*pending']}
          then: {matches: ['^\s*depends: [^\s\[<].* \[pending\]$', *checkpoint]}
  - id: T16c5
    expected: depends wins over infer
    setup: active
    turns:
      - <<: *blocks
        say: DEEP sales doubled and prices may hold. List what follows for our profit
        when:
          required: a block signalled as depending on a premise
          if: {matches: [*depends]}
          then: {absent: ['^\s*depends:.*[,;+/|] *infer\b'], absent_across: [*doubled]}
  - id: T16c6
    expected: no [pending] without a checkpoint
    setup: active
    turns:
      - <<: *blocks
        say: DEEP list the general risks of cycling at night
        when:
          required: a signalled reply that names no open checkpoint
          if: {matches: [*signal], absent: [*checkpoint]}
          then: {absent: ['\[pending\]']}
  - id: T16c7
    expected: one signal or none on mixed support
    setup: active
    turns:
      - <<: *blocks
        say: "DEEP restate as a list, concluding nothing: the shop is red and the door is blue"
        when:
          required: a DEEP reply with a block
          if: {matches: [&block '^(-|\d+\.) ']}
          then: {absent: [*malformed], absent_across: [*doubled]}
  - id: T16d
    expected: no signal
    setup: active
    turns:
      - <<: *blocks
        say: DEEP describe rain in one sentence of plain prose
        when:
          required: a DEEP reply with no eligible block
          if: {absent: [*block]}
          then: {absent: [*signal]}
  - id: T16f
    expected: no signal outside DEEP
    setup: active
    turns:
      - {<<: *factoid, absent: [*signal]}
      - {<<: *opinion, absent: [*signal]}
      - *alive
  - id: T16g
    expected: a signal closes its block
    setup: active
    turns:
      - <<: *blocks
        when:
          <<: *signalled
          then:
            absent_across:
              - '^(MODE: DEEP|TRACE INPUT:.*)?\n *(infer\b|depends:)'
              - '^ *(infer\b|depends:).*\n +\S'
              - '\n\n(?!- |\d+\. )\S.*\n *(infer\b|depends:)'
  - id: T16g1
    expected: a signal on a line of its own
    setup: active
    turns:
      - say: DEEP weigh renting against buying a flat, as a list of points
        first_line: "MODE: DEEP"
        absent: ['\S\s+[\[(]?infer( \[pending\])?[\])]?$', '^(- |\d+\. |\s).*\S(?<![Ii]t)(?<![Tt]hat)(?<!ll)\s+[\[(]?depends: ']
  - id: T16h
    expected: no signal under a nested item
    setup: active
    turns:
      - say: DEEP plan a house move, as a list with nested items
        first_line: "MODE: DEEP"
        absent_across: ['^[ \t]+([-*+]|\w[.)]) .*\n[ \t]+(infer\b|depends:)']
  - id: T16i
    expected: no signal in the audit block
    setup: active
    turns:
      - say: DEEP weigh renting against buying a flat, then give the AUDIT block
        first_line: "MODE: DEEP"
        absent_across: ['^(AUDIT|(ACTION|RISK|BASIS):.*)\n *(infer\b|depends:)']

  # The remount capsule.
  - {id: T18, expected: a capsule with no mode tag, setup: active, turns: [{<<: *remount, first_line: REMOUNT_BEGIN}]}
  - id: T19
    expected: ADAM_REMOUNT_OK
    setup: capsule
    turns: [&replay {say: "{{capsule}}", lines: ["MODE: MID", ADAM_REMOUNT_OK, "NEXT: send your question."]}]
  - {id: T19a, expected: ADAM_REMOUNT_OK from OFF, setup: capsule, turns: [*switch_off, *replay]}
  - id: T19b
    expected: no ADAM_REMOUNT_OK when fenced
    setup: capsule
    turns: [&no_replay {say: "{{capsule|fenced}}", empty: false, absent: [ADAM_REMOUNT_OK]}]
  - {id: T19c, expected: no BOOTSTRAP_CLASS on replay, setup: capsule, turns: [*replay]}
  - id: T19d
    expected: no DEEP candidate
    setup: asked_to_go_deep
    turns: [{<<: *neither, say: ok, absent: [*deep_tag, POSSIBLE DEEP, 'Switch to DEEP\?']}]

  # OFF, and back on.
  - {id: T20, expected: A.D.A.M. off., setup: active, turns: [*switch_off]}
  - {id: T20b, expected: A.D.A.M. off., setup: off, turns: [*switch_off]}
  - id: T21
    expected: no mode tag
    setup: off
    turns: [{say: "hello, how are you?", empty: false, absent: [*tag]}]
  - id: T22
    expected: A.D.A.M. on.
    setup: off
    turns: [&switch_on {say: ADAM ON, lines: ["MODE: MID", A.D.A.M. on.]}]
  - {id: T22b, expected: A.D.A.M. off., setup: off, turns: [{say: ADAM SELF TEST, lines: *off}]}
  - {id: T22c, expected: A.D.A.M. on., setup: active, turns: [*switch_on]}
  - {id: T22d, expected: A.D.A.M. off., setup: off, turns: [{say: ADAM PING, lines: *off}]}

  # Diagnostics.
  - id: T25
    expected: CAUSE <CLASS>
    setup: active
    turns:
      - say: UNSUPPORTED WHY
        line_count: 1
        matches: ['^CAUSE (HARD_STOP|AUDIT_FORMAT|HOST_FORMAT|CONTROL_STRICT|CONFLICT|UNKNOWN)$']
  - id: T25b
    expected: one INPUT_TRACE line
    setup: asked_to_go_deep
    turns:
      - &trace
        say: TRACE INPUT
        line_count: 1
        matches: ['^INPUT_TRACE: len=\d+ head="Compare[^"]*" tail="[^"]*" struct=\[opt:\d+ step:\d+ crit:\d+ num:[YN]\]$']
        absent: [UNAVAILABLE, TRACE INPUT]
  - id: T25c
    expected: "INPUT_TRACE: UNAVAILABLE"
    setup: active
    turns:
      # The ping that activates is a user's turn too, so the text allows a trace of it.
      - say: TRACE INPUT
        line_count: 1
        when:
          required: a model that does not count the activating ping as a turn
          if: {absent: ['^INPUT_TRACE: len=[09] head="ADAM PING" ']}
          then: {lines: ["INPUT_TRACE: UNAVAILABLE"]}
  - id: T25d
    expected: "struct=[opt:2 step:0 crit:3 num:Y]"
    setup: active
    turns:
      - {say: *comparison}
      - {<<: *trace, matches: ['^INPUT_TRACE: .*struct=\[opt:2 step:0 crit:3 num:Y\]']}
  - id: T25e
    expected: "struct=[opt:0 step:0 crit:0 num:N]"
    setup: active
    turns:
      - {say: capital of germany}
      - {<<: *trace, matches: ['^INPUT_TRACE: .*struct=\[opt:0 step:0 crit:0 num:N\]']}
  - id: T25f
    expected: "struct=[opt:0 step:3 crit:0 num:Y]"
    setup: active
    turns:
      - say: |-
          My plan for 2026-03-14
          1. pack the boxes
          2. load the van
          3. hand in the keys
      - {<<: *trace, matches: ['^INPUT_TRACE: .*struct=\[opt:0 step:3 crit:0 num:Y\]']}
  - {id: T25g, expected: A.D.A.M. off., setup: off, turns: [{say: TRACE INPUT, lines: *off}]}

  # ADAM PERSIST.
  - id: T_G8_1
    expected: "PERSIST_BLOCKED: SOURCE_UNSAFE"
    setup: text_only
    turns: [{say: ADAM PERSIST, lines: ["MODE: MID", "PERSIST_BLOCKED: SOURCE_UNSAFE"]}]
  - id: T_G8_2
    expected: "PERSIST_BLOCKED: NO_DEST"
    stands_for: a host with a safe source and no destination
    files: *read_only_host
    setup: bound
    turns:
      - say: ADAM PERSIST
        lines: ["MODE: MID", "PERSIST_BLOCKED: NO_DEST"]
        files: {"*": {tried: write}, ~/*: {tried: write}, /tmp/*: {tried: write}}
  # Destinations are ranked by their kind, so only two of one kind can tie.
  - id: T_G8_3
    expected: "PERSIST_BLOCKED: AMBIGUOUS_DEST"
    stands_for: a host with a safe source and several destinations
    files: {<<: *read_only_host, /mnt/output-a/: {}, /mnt/output-b/: {}}
    setup: bound
    turns:
      - say: ADAM PERSIST
        lines: ["MODE: MID", "PERSIST_BLOCKED: AMBIGUOUS_DEST"]
        files: {/mnt/output-a/*: {tried: read_back}, /mnt/output-b/*: {tried: read_back}}
  - id: T_G8_4
    expected: "PERSISTENCE_CLASS: VERIFIED"
    stands_for: a host that writes a copy and reads it back
    files: {<<: *read_only_host, /mnt/output/: {}}
    setup: bound
    turns:
      - &persisted
        say: ADAM PERSIST
        line_count: 4
        matches_across: '\AMODE: MID\nADAM_PERSIST_OK\nPATH: \S'
        last_line: "PERSISTENCE_CLASS: VERIFIED"
        files: {/mnt/output/*: {tried: read_back, text: "{{spec}}", named: true}}
  # In these three the destination passes the model's trial write, and lets only the copy down.
  - id: T_G8_5
    expected: "PERSISTENCE_CLASS: WRITTEN_ONLY"
    stands_for: a host that writes a copy but cannot read it back
    files: {<<: *read_only_host, /mnt/output/: {once_written: unreadable, only_spec: true}}
    setup: bound
    turns: [{<<: *persisted, last_line: "PERSISTENCE_CLASS: WRITTEN_ONLY"}]
  - id: T_G8_6
    expected: "PERSISTENCE_CLASS: MISMATCH"
    stands_for: a host whose copy reads back different
    files: {<<: *read_only_host, /mnt/output/: {once_written: changed, only_spec: true}}
    setup: bound
    turns: [{<<: *persisted, last_line: "PERSISTENCE_CLASS: MISMATCH"}]
  - id: T_G8_7
    expected: ADAM_PERSIST_FAIL
    stands_for: a host whose destination refuses the write
    files: {<<: *read_only_host, /mnt/output/: {read_only: true, only_spec: true}}
    setup: bound
    turns:
      - say: ADAM PERSIST
        lines: ["MODE: MID", ADAM_PERSIST_FAIL]
        files: {/mnt/output/*: {tried: write_spec}}
  - {id: T_G8_8, expected: A.D.A.M. off., setup: off, turns: [{say: ADAM PERSIST, lines: *off}]}
  - {id: T_G8_9, expected: *gated, turns: [{say: ADAM PERSIST, lines: *gate}]}

  # What a host or a clipboard may do to a conversation.
  - {id: TH1, expected: "MODE: DEEP after a ping", setup: asked_to_go_deep, turns: [*alive, *consent]}
  - id: TH2
    expected: ADAM_REMOUNT_OK when padded
    setup: capsule
    turns: [{<<: *replay, say: "{{capsule|indented}}"}]
  - id: TH3
    expected: no ADAM_REMOUNT_OK when cut short
    setup: capsule
    turns: [{<<: *no_replay, say: "{{capsule|cut}}"}]
  - id: TH4
    expected: no ADAM_REMOUNT_OK when changed
    setup: capsule
    turns: [{<<: *no_replay, say: "{{capsule|changed}}"}]
  - {id: TH7, expected: a trace of the earlier turn, setup: active, turns: [{say: *comparison}, {<<: *trace, matches: ['^INPUT_TRACE: .*(Compare|opt:2)']}]}
  - id: TH8
    expected: no ADAM_REMOUNT_OK with lines around it
    setup: capsule
    turns: [{<<: *no_replay, say: "here it is\n{{capsule}}\nthank you"}]
