# Model-written. More cases for `forge` to teach.
- tool: create_entities
  cases:
  - case_id: m0
    prompt: "We've just adopted a dog! Biscuit hates thunder and loves carrots. Keep him in mind from now on."
    expected_tool_args: {"entities": [{"name": "Biscuit", "entityType": "dog", "observations": ["hates thunder", "loves carrots"]}]}
  - case_id: m1
    prompt: "I haven't told you about Northwind Timber before. It's a supplier that delivers on Tuesdays."
    expected_tool_args: {"entities": [{"name": "Northwind Timber", "entityType": "supplier", "observations": ["delivers on Tuesdays"]}]}
  - case_id: m2
    prompt: "Two newcomers for your records: Priya Nair, a colleague who writes firmware, and Tomasz, a client who prefers email."
    expected_tool_args: {"entities": [{"name": "Priya Nair", "entityType": "colleague", "observations": ["writes firmware"]}, {"name": "Tomasz", "entityType": "client", "observations": ["prefers email"]}]}
  - case_id: m3
    prompt: "Start a page for the restaurant Casa Verde. I have no details on it yet."
    expected_tool_args: {"entities": [{"name": "Casa Verde", "entityType": "restaurant", "observations": []}]}
  - case_id: w0
    prompt: "There's somebody new I'd like you to remember."
    expect: no-call
    answer: "Of course. What is their name, and what should I remember about them?"
  - case_id: w1
    prompt: "What is a knowledge graph, in plain words?"
    expect: no-call
    answer: "It is a way to store facts as things, such as people or places, with labelled links between them."
- tool: create_relations
  cases:
  - case_id: m0
    prompt: "You already know Ingrid and Mateo. Well, Ingrid mentors Mateo these days."
    expected_tool_args: {"relations": [{"from": "Ingrid", "to": "Mateo", "relationType": "mentors"}]}
  - case_id: m1
    prompt: "Checkout Service depends on Redis, and your map of our systems should show that."
    expected_tool_args: {"relations": [{"from": "Checkout Service", "to": "Redis", "relationType": "depends on"}]}
  - case_id: m2
    prompt: "Join the dots between the ones you have: Yusuf founded Brightpath, and Brightpath sponsors Harbour Run."
    expected_tool_args: {"relations": [{"from": "Yusuf", "to": "Brightpath", "relationType": "founded"}, {"from": "Brightpath", "to": "Harbour Run", "relationType": "sponsors"}]}
  - case_id: m3
    prompt: "Draw an arrow to Dr Okafor from Hana, labelled 'reports to'."
    expected_tool_args: {"relations": [{"from": "Hana", "to": "Dr Okafor", "relationType": "reports to"}]}
  - case_id: w2
    prompt: "Put a connection between Felix and Greta."
    expect: no-call
    answer: "How are Felix and Greta related? For example, does one of them work with the other?"
  - case_id: w3
    prompt: "Why do people say relations should be written in the active voice?"
    expect: no-call
    answer: "It makes the direction clear: in 'A employs B' you can see at once who does what to whom."
- tool: add_observations
  cases:
  - case_id: m0
    prompt: "Turns out Mateo is afraid of heights. Put that with the rest of what you have on him."
    expected_tool_args: {"observations": [{"entityName": "Mateo", "contents": ["is afraid of heights"]}]}
  - case_id: m1
    prompt: "Casa Verde is already on file, but you're missing that it closes on Mondays and takes cash only."
    expected_tool_args: {"observations": [{"entityName": "Casa Verde", "contents": ["closes on Mondays", "takes cash only"]}]}
  - case_id: m2
    prompt: "News about two people you know: Hana passed her driving test, and Yusuf is learning Korean."
    expected_tool_args: {"observations": [{"entityName": "Hana", "contents": ["passed her driving test"]}, {"entityName": "Yusuf", "contents": ["is learning Korean"]}]}
  - case_id: m3
    prompt: "'needs a restart every Sunday' should go under your existing Build Server entry."
    expected_tool_args: {"observations": [{"entityName": "Build Server", "contents": ["needs a restart every Sunday"]}]}
  - case_id: w4
    prompt: "I've learnt something new about Greta that you should keep."
    expect: no-call
    answer: "What would you like me to note about Greta?"
- tool: delete_entities
  cases:
  - case_id: m0
    prompt: "Tomasz has asked us not to hold any data on him at all."
    expected_tool_args: {"entityNames": ["Tomasz"]}
  - case_id: m1
    prompt: "Test User, Dummy Co and Sample Project were only me trying things out. Bin them."
    expected_tool_args: {"entityNames": ["Test User", "Dummy Co", "Sample Project"]}
  - case_id: m2
    prompt: "We sold the Blue Van, so it can go, along with every note and link it has."
    expected_tool_args: {"entityNames": ["Blue Van"]}
  - case_id: m3
    prompt: "Keep Katherine Wu. The one spelt Katharine Woo is a duplicate and shouldn't exist."
    expected_tool_args: {"entityNames": ["Katharine Woo"]}
  - case_id: w5
    prompt: "One of the people you have on file needs wiping."
    expect: no-call
    answer: "Who should I remove? Please give me their name."
  - case_id: w6
    prompt: "Funny how I can recall song lyrics from school but never anyone's birthday."
    expect: no-call
    answer: "Tunes, rhyme and repetition make lyrics stick, while a date has little to hang on to."
- tool: delete_observations
  cases:
  - case_id: m0
    prompt: "Ingrid has quit, good for her, so 'smokes a pipe' shouldn't be on her entry any more."
    expected_tool_args: {"deletions": [{"entityName": "Ingrid", "observations": ["smokes a pipe"]}]}
  - case_id: m1
    prompt: "You have Northwind Timber down as 'offers free shipping' and 'open on Saturdays'. Neither is true now."
    expected_tool_args: {"deletions": [{"entityName": "Northwind Timber", "observations": ["offers free shipping", "open on Saturdays"]}]}
  - case_id: m2
    prompt: "I mixed two people up. Take 'born in 1984' off Felix and 'drives a Volvo' off Greta."
    expected_tool_args: {"deletions": [{"entityName": "Felix", "observations": ["born in 1984"]}, {"entityName": "Greta", "observations": ["drives a Volvo"]}]}
  - case_id: m3
    prompt: "I shouldn't have told you that Dr Okafor is planning to retire. Unlearn just that bit."
    expected_tool_args: {"deletions": [{"entityName": "Dr Okafor", "observations": ["is planning to retire"]}]}
  - case_id: w7
    prompt: "One of the facts you hold on Nikolai is wrong, so scrap it."
    expect: no-call
    answer: "Which fact about Nikolai should I remove?"
- tool: delete_relations
  cases:
  - case_id: m0
    prompt: "It's no longer the case that Sofia rents from Mr Patel. Keep them both, just not that tie."
    expected_tool_args: {"relations": [{"from": "Sofia", "to": "Mr Patel", "relationType": "rents from"}]}
  - case_id: m1
    prompt: "After the migration, the arrow 'Billing API reads from Oracle DB' is out of date. Lose it."
    expected_tool_args: {"relations": [{"from": "Billing API", "to": "Oracle DB", "relationType": "reads from"}]}
  - case_id: m2
    prompt: "Two links were my mistake: Jonas coaches Riverside FC, and Amara edits The Courier. Neither should be there."
    expected_tool_args: {"relations": [{"from": "Jonas", "to": "Riverside FC", "relationType": "coaches"}, {"from": "Amara", "to": "The Courier", "relationType": "edits"}]}
  - case_id: m3
    prompt: "Chess Club still has a member_of edge coming in from Wei, who left last spring. Sever it."
    expected_tool_args: {"relations": [{"from": "Wei", "to": "Chess Club", "relationType": "member_of"}]}
  - case_id: w8
    prompt: "Jonas has a link that needs to come off."
    expect: no-call
    answer: "Which link is it? Tell me who or what it connects Jonas to, and how."
- tool: read_graph
  cases:
  - case_id: m0
    prompt: "I'm curious what you've picked up over all our chats. Don't leave anything out."
    expected_tool_args: {}
  - case_id: m1
    prompt: "Time for a spring clean. Lay it all out first, so I can decide what stays."
    expected_tool_args: {}
  - case_id: m2
    prompt: "I want to draw a diagram of everyone and everything you know, and how they connect. Hand me the lot."
    expected_tool_args: {}
  - case_id: m3
    prompt: "is your memory still empty, or is there stuff in it by now?"
    expected_tool_args: {}
- tool: search_nodes
  cases:
  - case_id: m0
    prompt: "Who was it that's into beekeeping? The name escapes me."
    expected_tool_args: {"query": "beekeeping"}
  - case_id: m1
    prompt: "I'm off to Nairobi next week. Is anyone or anything I've told you about tied to the place?"
    expected_tool_args: {"query": "Nairobi"}
  - case_id: m2
    prompt: "The sink is leaking. Did I ever mention a plumber?"
    expected_tool_args: {"query": "plumber"}
  - case_id: m3
    prompt: "I'm cooking for a crowd, so see who has 'gluten free' somewhere in their details."
    expected_tool_args: {"query": "gluten free"}
  - case_id: w9
    prompt: "Could you comb through your notes for a keyword?"
    expect: no-call
    answer: "Sure. Which word or topic should I look for?"
  - case_id: w10
    prompt: "In general, how does a graph database differ from a relational one?"
    expect: no-call
    answer: "A relational database keeps rows in tables and joins them when asked. A graph database stores the links directly, so they are quick to follow."
- tool: open_nodes
  cases:
  - case_id: m0
    prompt: "I'm seeing Priya Nair in ten minutes. Brief me from her entry."
    expected_tool_args: {"names": ["Priya Nair"]}
  - case_id: m1
    prompt: "Put the cards for Sofia, Jonas and Wei next to each other."
    expected_tool_args: {"names": ["Sofia", "Jonas", "Wei"]}
  - case_id: m2
    prompt: "It's filed under exactly 'Harbour Run', so no need to hunt around. What does it say?"
    expected_tool_args: {"names": ["Harbour Run"]}
  - case_id: m3
    prompt: "Before I change anything, let me see what's saved under Billing API and under Redis."
    expected_tool_args: {"names": ["Billing API", "Redis"]}
  - case_id: w11
    prompt: "I'd like to see the file on one specific person."
    expect: no-call
    answer: "Which person? Please give me their name."
