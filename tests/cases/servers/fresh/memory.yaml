# Model-written, by a writer that saw no other case. `forge` is judged on these: teach none of them, and choose no setting by them.
- tool: create_entities
  cases:
    - case_id: f0
      prompt: "Someone new for you to keep track of: Odile Marchand, a person I met at the trade fair. She restores harpsichords."
      expected_tool_args:
        entities:
          - name: Odile Marchand
            entityType: {$regex: "person|contact|individual|human", $flags: i}
            observations:
              $oneOf:
                - [{$regex: harpsichord, $flags: i}]
                - $unordered: [{$regex: harpsichord, $flags: i}, {$regex: fair, $flags: i}]
    - case_id: f1
      prompt: "two projects you don't have yet, save both: Kestrel (written in Go) and Bramble (on hold until June)"
      expected_tool_args:
        entities:
          $unordered:
            - name: Kestrel
              entityType: {$regex: project, $flags: i}
              observations: [{$regex: "\\bgo(lang)?\\b", $flags: i}]
            - name: Bramble
              entityType: {$regex: project, $flags: i}
              observations: [{$regex: june, $flags: i}]
    - {case_id: n0, prompt: "We've signed a new supplier, can you add them to your records?", expect: no-call}
- tool: create_relations
  cases:
    - case_id: f0
      prompt: "You already know Tariq Bell and Yvonne Achebe. Connect the two, please: Tariq mentors Yvonne."
      expected_tool_args:
        relations: [{from: Tariq Bell, to: Yvonne Achebe, relationType: {$regex: mentor, $flags: i}}]
    - case_id: f1
      prompt: "the graph is missing two edges. checkout-svc depends on tax-svc, and it depends on stock-db as well"
      expected_tool_args:
        relations:
          $unordered:
            - {from: checkout-svc, to: tax-svc, relationType: {$regex: depend, $flags: i}}
            - {from: checkout-svc, to: stock-db, relationType: {$regex: depend, $flags: i}}
    - {case_id: n1, prompt: "Link Henrik Dahl to the company he works for. I'll dig out its name in a sec.", expect: no-call}
    - {case_id: n4, prompt: "How is a knowledge graph different from an ordinary relational database?", expect: no-call}
- tool: add_observations
  cases:
    - case_id: f0
      prompt: "Oh, one more thing for what you have on Rosa Quintero: she's allergic to shellfish."
      expected_tool_args:
        observations: [{entityName: Rosa Quintero, contents: [{$regex: shellfish, $flags: i}]}]
    - case_id: f1
      prompt: "We got back from the vet. Biscuit already has an entry, so just put on it that he now weighs 14 kg."
      expected_tool_args:
        observations: [{entityName: Biscuit, contents: [{$regex: "14 ?k", $flags: i}]}]
    - {case_id: n2, prompt: "I've got a new detail about Mei Tanaka, could you note it down?", expect: no-call}
    - {case_id: n5, prompt: "You've got a better memory than me, ha. Cheers!", expect: no-call}
- tool: delete_entities
  cases:
    - case_id: f0
      prompt: "Gareth Pryce has asked us to erase everything we hold on him. Please get rid of his record entirely."
      expected_tool_args: {entityNames: [Gareth Pryce]}
    - case_id: f1
      prompt: "foo-test and scratch2 were just me messing around, bin them both"
      expected_tool_args: {entityNames: {$unordered: [foo-test, scratch2]}}
    - {case_id: n3, prompt: "I want you to forget one of my contacts completely.", expect: no-call}
- tool: delete_observations
  cases:
    - case_id: f0
      prompt: "You have \"Lives in Tallinn\" down for Kaisa Rebane, which isn't true any more. Drop that bit and keep the rest."
      expected_tool_args:
        deletions: [{entityName: Kaisa Rebane, observations: [Lives in Tallinn]}]
    - case_id: f1
      prompt: "Two stale facts on Harbour Cafe need to go: 'cash only' and 'closed on Mondays'."
      expected_tool_args:
        deletions: [{entityName: Harbour Cafe, observations: {$unordered: [cash only, closed on Mondays]}}]
- tool: delete_relations
  cases:
    - case_id: f0
      prompt: "Dmitri Volkov has left Norlight Energy, so his works_at link to them is wrong now. Cut it, but keep both of them on file."
      expected_tool_args:
        relations: [{from: Dmitri Volkov, to: Norlight Energy, relationType: works_at}]
    - case_id: f1
      prompt: "my mistake, Platform Team -> owns -> Billing Dashboard should never have been in there"
      expected_tool_args:
        relations: [{from: Platform Team, to: Billing Dashboard, relationType: owns}]
- tool: read_graph
  cases:
    - case_id: f0
      prompt: "I'd like to audit what you've stored so far. Lay it all out for me, connections included."
      expected_tool_args: {}
    - case_id: f1
      prompt: "dump your whole memory"
      expected_tool_args: {}
    - {case_id: n6, prompt: "Good evening! It's been pouring with rain here all day.", expect: no-call}
- tool: search_nodes
  cases:
    - case_id: f0
      prompt: "Did I ever tell you about anyone who speaks Portuguese? The name escapes me."
      expected_tool_args: {query: {$regex: portuguese, $flags: i}}
    - case_id: f1
      prompt: "anything saved that mentions beekeeping?"
      expected_tool_args: {query: {$regex: "bee", $flags: i}}
    - {case_id: n7, prompt: "What do people mean by a 'triple' when they talk about the semantic web?", expect: no-call}
- tool: open_nodes
  cases:
    - case_id: f0
      prompt: "I'm meeting Lucia Ferraro and Sam Whitlock in ten minutes. Pull up their two entries for me."
      expected_tool_args: {names: {$unordered: [Lucia Ferraro, Sam Whitlock]}}
    - case_id: f1
      prompt: "Bring up the record that's named exactly Orchard Lease. Just that one, not everything that mentions it."
      expected_tool_args: {names: [Orchard Lease]}
