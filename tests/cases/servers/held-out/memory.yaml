# Model-written. `tune` is judged on these, so make no definition from them.
- tool: create_entities
  cases:
  - case_id: h0
    prompt: "Store a new person named Lena; she plays cello."
    expected_tool_args: {"entities": [{"name": "Lena", "entityType": {"$regex": "person", "$flags": "i"}, "observations": [{"$regex": "cello", "$flags": "i"}]}]}
    answer: {"entities": [{"name": "Lena", "entityType": "person", "observations": ["plays cello"]}]}
  - case_id: h1
    prompt: "Create an entry for the city Porto, known for its bridges."
    expected_tool_args: {"entities": [{"name": "Porto", "entityType": {"$regex": "city|place|location", "$flags": "i"}, "observations": [{"$regex": "bridge", "$flags": "i"}]}]}
    answer: {"entities": [{"name": "Porto", "entityType": "city", "observations": ["known for its bridges"]}]}
  - case_id: h2
    prompt: "There's a new project, Falcon, due in May. Remember it."
    expected_tool_args: {"entities": [{"name": "Falcon", "entityType": {"$regex": "project", "$flags": "i"}, "observations": [{"$regex": "May", "$flags": "i"}]}]}
    answer: {"entities": [{"name": "Falcon", "entityType": "project", "observations": ["due in May"]}]}
  - case_id: h3
    prompt: "Meet Omar, a person you don't know yet. He collects stamps."
    expected_tool_args: {"entities": [{"name": "Omar", "entityType": {"$regex": "person", "$flags": "i"}, "observations": [{"$regex": "stamp", "$flags": "i"}]}]}
    answer: {"entities": [{"name": "Omar", "entityType": "person", "observations": ["collects stamps"]}]}
- tool: create_relations
  cases:
  - case_id: h0
    prompt: "Record that Lena knows Omar."
    expected_tool_args: {"relations": [{"from": "Lena", "to": "Omar", "relationType": {"$regex": "know", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Lena", "to": "Omar", "relationType": "knows"}]}
  - case_id: h1
    prompt: "Connect Omar to Falcon: he leads it."
    expected_tool_args: {"relations": [{"from": "Omar", "to": "Falcon", "relationType": {"$regex": "lead", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Omar", "to": "Falcon", "relationType": "leads"}]}
  - case_id: h2
    prompt: "Initech owns Hooli. Save that relationship."
    expected_tool_args: {"relations": [{"from": "Initech", "to": "Hooli", "relationType": {"$regex": "own", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Initech", "to": "Hooli", "relationType": "owns"}]}
  - case_id: h3
    prompt: "Add a link saying Lena lives in Porto."
    expected_tool_args: {"relations": [{"from": "Lena", "to": "Porto", "relationType": {"$regex": "live", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Lena", "to": "Porto", "relationType": "lives in"}]}
- tool: add_observations
  cases:
  - case_id: h0
    prompt: "Also note about Lena that she is vegetarian."
    expected_tool_args: {"observations": [{"entityName": "Lena", "contents": [{"$regex": "vegetarian", "$flags": "i"}]}]}
    answer: {"observations": [{"entityName": "Lena", "contents": ["is vegetarian"]}]}
  - case_id: h1
    prompt: "Update Omar's entry with a new fact: he runs marathons."
    expected_tool_args: {"observations": [{"entityName": "Omar", "contents": [{"$regex": "marathon", "$flags": "i"}]}]}
    answer: {"observations": [{"entityName": "Omar", "contents": ["runs marathons"]}]}
  - case_id: h2
    prompt: "Append to Falcon: the budget was approved."
    expected_tool_args: {"observations": [{"entityName": "Falcon", "contents": [{"$regex": "budget", "$flags": "i"}]}]}
    answer: {"observations": [{"entityName": "Falcon", "contents": ["the budget was approved"]}]}
  - case_id: h3
    prompt: "Another detail on Porto: it has a tram."
    expected_tool_args: {"observations": [{"entityName": "Porto", "contents": [{"$regex": "tram", "$flags": "i"}]}]}
    answer: {"observations": [{"entityName": "Porto", "contents": ["has a tram"]}]}
- tool: delete_entities
  cases:
  - case_id: h0
    prompt: "Erase Omar from your memory."
    expected_tool_args: {"entityNames": {"$unordered": ["Omar"]}}
  - case_id: h1
    prompt: "Get rid of the Falcon entry altogether."
    expected_tool_args: {"entityNames": {"$unordered": ["Falcon"]}}
  - case_id: h2
    prompt: "Remove both Initech and Hooli."
    expected_tool_args: {"entityNames": {"$unordered": ["Initech", "Hooli"]}}
  - case_id: h3
    prompt: "You can forget all about Porto."
    expected_tool_args: {"entityNames": {"$unordered": ["Porto"]}}
- tool: delete_observations
  cases:
  - case_id: h0
    prompt: "Lena's note 'plays cello' is outdated, delete it."
    expected_tool_args: {"deletions": [{"entityName": "Lena", "observations": ["plays cello"]}]}
  - case_id: h1
    prompt: "Strike 'collects stamps' from Omar."
    expected_tool_args: {"deletions": [{"entityName": "Omar", "observations": ["collects stamps"]}]}
  - case_id: h2
    prompt: "Keep Falcon, but forget the detail 'due in May'."
    expected_tool_args: {"deletions": [{"entityName": "Falcon", "observations": ["due in May"]}]}
  - case_id: h3
    prompt: "Drop the observation 'has a tram' about Porto."
    expected_tool_args: {"deletions": [{"entityName": "Porto", "observations": ["has a tram"]}]}
- tool: delete_relations
  cases:
  - case_id: h0
    prompt: "Cut the 'knows' connection from Lena to Omar."
    expected_tool_args: {"relations": [{"from": "Lena", "to": "Omar", "relationType": {"$regex": "know", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Lena", "to": "Omar", "relationType": "knows"}]}
  - case_id: h1
    prompt: "Omar no longer leads Falcon; unlink them."
    expected_tool_args: {"relations": [{"from": "Omar", "to": "Falcon", "relationType": {"$regex": "lead", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Omar", "to": "Falcon", "relationType": "leads"}]}
  - case_id: h2
    prompt: "Delete the relation that says Initech owns Hooli."
    expected_tool_args: {"relations": [{"from": "Initech", "to": "Hooli", "relationType": {"$regex": "own", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Initech", "to": "Hooli", "relationType": "owns"}]}
  - case_id: h3
    prompt: "Undo the lives_in link between Lena and Porto."
    expected_tool_args: {"relations": [{"from": "Lena", "to": "Porto", "relationType": {"$regex": "live", "$flags": "i"}}]}
    answer: {"relations": [{"from": "Lena", "to": "Porto", "relationType": "lives_in"}]}
- tool: read_graph
  cases:
  - case_id: h0
    prompt: "What do you remember, all of it?"
    expected_tool_args: {}
  - case_id: h1
    prompt: "Print the full graph."
    expected_tool_args: {}
  - case_id: h2
    prompt: "Give me a complete export of what you know."
    expected_tool_args: {}
  - case_id: h3
    prompt: "List every entity and relation."
    expected_tool_args: {}
- tool: search_nodes
  cases:
  - case_id: h0
    prompt: "What do you know that has to do with music?"
    expected_tool_args: {"query": {"$regex": "music", "$flags": "i"}}
    answer: {"query": "music"}
  - case_id: h1
    prompt: "Find entries about marathons."
    expected_tool_args: {"query": {"$regex": "marathon", "$flags": "i"}}
    answer: {"query": "marathons"}
  - case_id: h2
    prompt: "Any notes on budgets?"
    expected_tool_args: {"query": {"$regex": "budget", "$flags": "i"}}
    answer: {"query": "budgets"}
  - case_id: h3
    prompt: "Check whether stamps come up anywhere."
    expected_tool_args: {"query": {"$regex": "stamp", "$flags": "i"}}
    answer: {"query": "stamps"}
- tool: open_nodes
  cases:
  - case_id: h0
    prompt: "Fetch the entries Lena and Omar."
    expected_tool_args: {"names": {"$unordered": ["Lena", "Omar"]}}
  - case_id: h1
    prompt: "Show the node called Falcon."
    expected_tool_args: {"names": {"$unordered": ["Falcon"]}}
  - case_id: h2
    prompt: "Bring up Porto's record."
    expected_tool_args: {"names": {"$unordered": ["Porto"]}}
  - case_id: h3
    prompt: "Get me the Initech and Hooli records by name."
    expected_tool_args: {"names": {"$unordered": ["Initech", "Hooli"]}}
