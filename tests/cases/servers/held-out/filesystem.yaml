# Model-written. `tune` is judged on these, so make no definition from them.
- tool: read_text_file
  cases:
  - case_id: h0
    prompt: "Print /w/plan.txt for me."
    expected_tool_args: {"path": "/w/plan.txt"}
  - case_id: h1
    prompt: "What's written in /w/README.md?"
    expected_tool_args: {"path": "/w/README.md"}
  - case_id: h2
    prompt: "Give me the last 10 lines of /w/server.log."
    expected_tool_args: {"path": "/w/server.log", "tail": 10}
  - case_id: h3
    prompt: "Read /w/settings.ini."
    expected_tool_args: {"path": "/w/settings.ini"}
- tool: read_media_file
  cases:
  - case_id: h0
    prompt: "Let me see the photo /w/beach.jpg."
    expected_tool_args: {"path": "/w/beach.jpg"}
  - case_id: h1
    prompt: "I want to hear /w/interview.wav."
    expected_tool_args: {"path": "/w/interview.wav"}
  - case_id: h2
    prompt: "Bring up the screenshot /w/error.png."
    expected_tool_args: {"path": "/w/error.png"}
  - case_id: h3
    prompt: "Fetch the image at /w/logo.gif."
    expected_tool_args: {"path": "/w/logo.gif"}
- tool: read_multiple_files
  cases:
  - case_id: h0
    prompt: "Show me /w/x.csv and /w/y.csv."
    expected_tool_args: {"paths": {"$unordered": ["/w/x.csv", "/w/y.csv"]}}
  - case_id: h1
    prompt: "Get the text of /w/one.md, /w/two.md and /w/three.md."
    expected_tool_args: {"paths": {"$unordered": ["/w/one.md", "/w/two.md", "/w/three.md"]}}
  - case_id: h2
    prompt: "Open /w/main.c together with /w/main.h."
    expected_tool_args: {"paths": {"$unordered": ["/w/main.c", "/w/main.h"]}}
  - case_id: h3
    prompt: "What do /w/jan.txt and /w/feb.txt contain?"
    expected_tool_args: {"paths": {"$unordered": ["/w/jan.txt", "/w/feb.txt"]}}
- tool: write_file
  cases:
  - case_id: h0
    prompt: "Put the words 'call mum' in a new file /w/reminder.txt."
    expected_tool_args: {"path": "/w/reminder.txt", "content": "call mum"}
  - case_id: h1
    prompt: "Write 'debug=true' to /w/dev.env."
    expected_tool_args: {"path": "/w/dev.env", "content": "debug=true"}
  - case_id: h2
    prompt: "Make a file /w/door.txt that says 'back at noon'."
    expected_tool_args: {"path": "/w/door.txt", "content": "back at noon"}
  - case_id: h3
    prompt: "Overwrite /w/state.txt with 'done'."
    expected_tool_args: {"path": "/w/state.txt", "content": "done"}
- tool: edit_file
  cases:
  - case_id: h0
    prompt: "Swap Monday for Friday in /w/plan.txt."
    expected_tool_args: {"path": "/w/plan.txt", "edits": [{"oldText": "Monday", "newText": "Friday"}]}
  - case_id: h1
    prompt: "Fix the typo in /w/mail.txt: recieve should be receive."
    expected_tool_args: {"path": "/w/mail.txt", "edits": [{"oldText": "recieve", "newText": "receive"}]}
  - case_id: h2
    prompt: "In /w/db.conf, replace localhost with db1."
    expected_tool_args: {"path": "/w/db.conf", "edits": [{"oldText": "localhost", "newText": "db1"}]}
  - case_id: h3
    prompt: "Update /w/status.md so that draft becomes final."
    expected_tool_args: {"path": "/w/status.md", "edits": [{"oldText": "draft", "newText": "final"}]}
- tool: create_directory
  cases:
  - case_id: h0
    prompt: "Set up an empty folder /w/backups."
    expected_tool_args: {"path": "/w/backups"}
  - case_id: h1
    prompt: "mkdir /w/tmp/cache"
    expected_tool_args: {"path": "/w/tmp/cache"}
  - case_id: h2
    prompt: "Add a directory /w/scans for my scans."
    expected_tool_args: {"path": "/w/scans"}
  - case_id: h3
    prompt: "Could you create the folder /w/music/live?"
    expected_tool_args: {"path": "/w/music/live"}
- tool: list_directory
  cases:
  - case_id: h0
    prompt: "Which files are in /w/inbox?"
    expected_tool_args: {"path": "/w/inbox"}
  - case_id: h1
    prompt: "Show the contents of the folder /w/music."
    expected_tool_args: {"path": "/w/music"}
  - case_id: h2
    prompt: "List /w/src."
    expected_tool_args: {"path": "/w/src"}
  - case_id: h3
    prompt: "What have I got in /w/downloads?"
    expected_tool_args: {"path": "/w/downloads"}
- tool: list_directory_with_sizes
  cases:
  - case_id: h0
    prompt: "Which files take the most space in /w/downloads?"
    expected_tool_args: {"path": "/w/downloads"}
  - case_id: h1
    prompt: "Show /w/music with file sizes."
    expected_tool_args: {"path": "/w/music"}
  - case_id: h2
    prompt: "How large are the things in /w/backups?"
    expected_tool_args: {"path": "/w/backups"}
  - case_id: h3
    prompt: "List what's in /w/video, biggest first."
    expected_tool_args: {"path": "/w/video", "sortBy": "size"}
- tool: directory_tree
  cases:
  - case_id: h0
    prompt: "Draw the folder hierarchy of /w/project."
    expected_tool_args: {"path": "/w/project"}
  - case_id: h1
    prompt: "Show /w/docs with all its subfolders, recursively."
    expected_tool_args: {"path": "/w/docs"}
  - case_id: h2
    prompt: "How is /w/site laid out, all levels deep?"
    expected_tool_args: {"path": "/w/site"}
  - case_id: h3
    prompt: "tree /w/lib"
    expected_tool_args: {"path": "/w/lib"}
- tool: move_file
  cases:
  - case_id: h0
    prompt: "Move /w/cv.pdf to /w/jobs/cv.pdf."
    expected_tool_args: {"source": "/w/cv.pdf", "destination": "/w/jobs/cv.pdf"}
  - case_id: h1
    prompt: "/w/draft.md should be called /w/final.md from now on."
    expected_tool_args: {"source": "/w/draft.md", "destination": "/w/final.md"}
  - case_id: h2
    prompt: "Relocate /w/tmp/a.zip to /w/keep/a.zip."
    expected_tool_args: {"source": "/w/tmp/a.zip", "destination": "/w/keep/a.zip"}
  - case_id: h3
    prompt: "Change the name of /w/img1.png to /w/cover.png."
    expected_tool_args: {"source": "/w/img1.png", "destination": "/w/cover.png"}
- tool: search_files
  cases:
  - case_id: h0
    prompt: "Look for csv files anywhere in /w/data."
    expected_tool_args: {"path": "/w/data", "pattern": {"$regex": "csv", "$flags": "i"}}
    answer: {"path": "/w/data", "pattern": "**/*.csv"}
  - case_id: h1
    prompt: "Is there a file called invoice somewhere under /w/docs?"
    expected_tool_args: {"path": "/w/docs", "pattern": {"$regex": "invoice", "$flags": "i"}}
    answer: {"path": "/w/docs", "pattern": "**/*invoice*"}
  - case_id: h2
    prompt: "Locate every .log file below /w."
    expected_tool_args: {"path": "/w", "pattern": {"$regex": "\\.log", "$flags": "i"}}
    answer: {"path": "/w", "pattern": "**/*.log"}
  - case_id: h3
    prompt: "Hunt down anything named backup in /w/old."
    expected_tool_args: {"path": "/w/old", "pattern": {"$regex": "backup", "$flags": "i"}}
    answer: {"path": "/w/old", "pattern": "**/*backup*"}
- tool: get_file_info
  cases:
  - case_id: h0
    prompt: "How big is /w/movie.mp4?"
    expected_tool_args: {"path": "/w/movie.mp4"}
  - case_id: h1
    prompt: "When was /w/plan.txt created?"
    expected_tool_args: {"path": "/w/plan.txt"}
  - case_id: h2
    prompt: "Give me the metadata of /w/report.pdf."
    expected_tool_args: {"path": "/w/report.pdf"}
  - case_id: h3
    prompt: "Is /w/build a file or a folder, and who may write to it?"
    expected_tool_args: {"path": "/w/build"}
- tool: list_allowed_directories
  cases:
  - case_id: h0
    prompt: "What parts of the file system are open to you?"
    expected_tool_args: {}
  - case_id: h1
    prompt: "Which directories am I allowed to work in?"
    expected_tool_args: {}
  - case_id: h2
    prompt: "Tell me your permitted root folders."
    expected_tool_args: {}
  - case_id: h3
    prompt: "Where can you read and write?"
    expected_tool_args: {}
