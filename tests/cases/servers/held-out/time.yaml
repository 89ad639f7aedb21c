# Model-written. `tune` is judged on these, so make no definition from them.
- tool: get_current_time
  cases:
  - case_id: h0
    prompt: "What does the clock say in Madrid?"
    expected_tool_args: {"timezone": "Europe/Madrid"}
  - case_id: h1
    prompt: "Tell me the local time in Chicago."
    expected_tool_args: {"timezone": "America/Chicago"}
  - case_id: h2
    prompt: "Is it morning yet in Singapore?"
    expected_tool_args: {"timezone": "Asia/Singapore"}
  - case_id: h3
    prompt: "Time in Cairo?"
    expected_tool_args: {"timezone": "Africa/Cairo"}
- tool: convert_time
  cases:
  - case_id: h0
    prompt: "When it's 08:15 in Rome, what is it in Toronto?"
    expected_tool_args: {"source_timezone": "Europe/Rome", "time": "08:15", "target_timezone": "America/Toronto"}
  - case_id: h1
    prompt: "The call is at 14:00 Tokyo time. What's that for me in Dublin?"
    expected_tool_args: {"source_timezone": "Asia/Tokyo", "time": "14:00", "target_timezone": "Europe/Dublin"}
  - case_id: h2
    prompt: "Translate 21:30 in Denver to Lisbon time."
    expected_tool_args: {"source_timezone": "America/Denver", "time": "21:30", "target_timezone": "Europe/Lisbon"}
  - case_id: h3
    prompt: "11:00 in Oslo is what in Seoul?"
    expected_tool_args: {"source_timezone": "Europe/Oslo", "time": "11:00", "target_timezone": "Asia/Seoul"}
