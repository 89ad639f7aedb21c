# Model-written. More cases for `forge` to teach.
- tool: read_text_file
  cases:
  - case_id: m0
    prompt: "The job crashed overnight, and the error should be in the final 40 lines of /var/log/etl/run.log."
    expected_tool_args: {"path": "/var/log/etl/run.log", "tail": 40}
  - case_id: m1
    prompt: "I only need the column names, so 1 line from the top of /data/exports/orders.csv will do."
    expected_tool_args: {"path": "/data/exports/orders.csv", "head": 1}
  - case_id: m2
    prompt: "Which port did we set in /srv/proxy/nginx.conf?"
    expected_tool_args: {"path": "/srv/proxy/nginx.conf"}
  - case_id: m3
    prompt: "Remind me how ~/writing/chapter-07.md begins, say 25 lines."
    expected_tool_args: {"path": "~/writing/chapter-07.md", "head": 25}
  - case_id: w0
    prompt: "Could you pull up the bottom 30 lines of that file?"
    expect: no-call
    answer: "Which file do you mean? Please give me its path."
  - case_id: w1
    prompt: "What's the difference between UTF-8 and ASCII?"
    expect: no-call
    answer: "ASCII has only 128 characters. UTF-8 stores those in the same way, and can also represent every other Unicode character."
- tool: read_media_file
  cases:
  - case_id: m0
    prompt: "What breed is the dog in /home/ana/Pictures/IMG_4821.jpeg?"
    expected_tool_args: {"path": "/home/ana/Pictures/IMG_4821.jpeg"}
  - case_id: m1
    prompt: "Someone left me a voicemail, it's /mnt/phone/voicemail-0312.ogg. Have a listen."
    expected_tool_args: {"path": "/mnt/phone/voicemail-0312.ogg"}
  - case_id: m2
    prompt: "Take a look at /projects/brand/banner.webp and tell me if the colours clash."
    expected_tool_args: {"path": "/projects/brand/banner.webp"}
  - case_id: m3
    prompt: "I need ~/samples/snare.flac as base64 so that I can embed it."
    expected_tool_args: {"path": "~/samples/snare.flac"}
  - case_id: w2
    prompt: "Is PNG or JPEG better for diagrams?"
    expect: no-call
    answer: "PNG, usually. It is lossless, so lines and text stay sharp, while JPEG suits photos better."
- tool: read_multiple_files
  cases:
  - case_id: m0
    prompt: "Do /srv/config/staging.env and /srv/config/prod.env point at the same database?"
    expected_tool_args: {"paths": ["/srv/config/staging.env", "/srv/config/prod.env"]}
  - case_id: m1
    prompt: "Catch up on the minutes before we talk: ~/minutes/week12.md, ~/minutes/week13.md, ~/minutes/week14.md."
    expected_tool_args: {"paths": ["~/minutes/week12.md", "~/minutes/week13.md", "~/minutes/week14.md"]}
  - case_id: m2
    prompt: "The test in /repo/tests/test_cart.py fails and the code is in /repo/shop/cart.py. Go through the two of them."
    expected_tool_args: {"paths": ["/repo/tests/test_cart.py", "/repo/shop/cart.py"]}
  - case_id: m3
    prompt: "I'm checking translations. I need /app/i18n/en.po, /app/i18n/de.po, /app/i18n/fr.po and /app/i18n/ja.po in one go."
    expected_tool_args: {"paths": ["/app/i18n/en.po", "/app/i18n/de.po", "/app/i18n/fr.po", "/app/i18n/ja.po"]}
- tool: write_file
  cases:
  - case_id: m0
    prompt: "Whatever is in /srv/site/VERSION now, throw it away. It should just read '4.2.0'."
    expected_tool_args: {"path": "/srv/site/VERSION", "content": "4.2.0"}
  - case_id: m1
    prompt: "Jot down \"Dentist on Thursday at 3pm\" for me, ~/notes/appointments.txt would be a good spot."
    expected_tool_args: {"path": "~/notes/appointments.txt", "content": "Dentist on Thursday at 3pm"}
  - case_id: m2
    prompt: "The project has no /repo/web/.gitignore yet. It needs the single line 'dist/'."
    expected_tool_args: {"path": "/repo/web/.gitignore", "content": "dist/"}
  - case_id: m3
    prompt: "Here's my script: `print(sum(range(10)))`. Keep it at /home/leo/scratch/total.py."
    expected_tool_args: {"path": "/home/leo/scratch/total.py", "content": "print(sum(range(10)))"}
  - case_id: w3
    prompt: "Store the sentence 'Keys are with the neighbour' in a file for me."
    expect: no-call
    answer: "Where should I save it? Please give me a path and a file name."
- tool: edit_file
  cases:
  - case_id: m0
    prompt: "/srv/api/settings.toml has 'timeout = 30', which is too short. Make that 'timeout = 120' and leave the rest alone."
    expected_tool_args: {"path": "/srv/api/settings.toml", "edits": [{"oldText": "timeout = 30", "newText": "timeout = 120"}]}
  - case_id: m1
    prompt: "How would ~/letters/lease.txt look with 'Tenant' in place of 'Lessee'? Only a preview, don't save it."
    expected_tool_args: {"path": "~/letters/lease.txt", "edits": [{"oldText": "Lessee", "newText": "Tenant"}], "dryRun": true}
  - case_id: m2
    prompt: "Two corrections for /home/ida/invite.html: 'Room 4' is now 'Main Hall', and '6 pm' is now '7:30 pm'."
    expected_tool_args: {"path": "/home/ida/invite.html", "edits": [{"oldText": "Room 4", "newText": "Main Hall"}, {"oldText": "6 pm", "newText": "7:30 pm"}]}
  - case_id: m3
    prompt: "Without touching /repo/Dockerfile yet, show me the diff of going from node:18 to node:22."
    expected_tool_args: {"path": "/repo/Dockerfile", "edits": [{"oldText": "node:18", "newText": "node:22"}], "dryRun": true}
  - case_id: w4
    prompt: "The phone number 555-0117 in /srv/site/contact.html is out of date, please correct it."
    expect: no-call
    answer: "What is the new number that should replace 555-0117?"
- tool: create_directory
  cases:
  - case_id: m0
    prompt: "The export fails because /data/out/parquet doesn't exist. Can you sort that out?"
    expected_tool_args: {"path": "/data/out/parquet"}
  - case_id: m1
    prompt: "I want somewhere to keep receipts, let's say ~/Documents/Tax/Receipts."
    expected_tool_args: {"path": "~/Documents/Tax/Receipts"}
  - case_id: m2
    prompt: "Make sure /srv/uploads/avatars/thumbs is there, parents and all."
    expected_tool_args: {"path": "/srv/uploads/avatars/thumbs"}
  - case_id: m3
    prompt: "New client! They get their own place at '/clients/Birch and Sons', nothing in it for now."
    expected_tool_args: {"path": "/clients/Birch and Sons"}
  - case_id: w5
    prompt: "I could do with one more folder inside /home/ravi/courses."
    expect: no-call
    answer: "What should the new folder be called?"
- tool: list_directory
  cases:
  - case_id: m0
    prompt: "Has anything turned up in /mnt/share/dropbox?"
    expected_tool_args: {"path": "/mnt/share/dropbox"}
  - case_id: m1
    prompt: "Just the top level of /repo/packages, please. Don't go into the subfolders."
    expected_tool_args: {"path": "/repo/packages"}
  - case_id: m2
    prompt: "I can't remember what I keep in ~/Desktop/misc. Names are enough."
    expected_tool_args: {"path": "~/Desktop/misc"}
  - case_id: m3
    prompt: "Of the things directly inside /srv/ftp, which are folders and which are files?"
    expected_tool_args: {"path": "/srv/ftp"}
  - case_id: w6
    prompt: "Tell me what that folder has in it."
    expect: no-call
    answer: "Which folder do you mean? Please give me its path."
  - case_id: w7
    prompt: "My desktop is always such a mess, I really should be tidier with files."
    expect: no-call
    answer: "It happens to most of us. A few broad folders and five minutes of sorting each week go a long way."
- tool: list_directory_with_sizes
  cases:
  - case_id: m0
    prompt: "The disk is nearly full. Rank what's in /var/cache/builds by size."
    expected_tool_args: {"path": "/var/cache/builds", "sortBy": "size"}
  - case_id: m1
    prompt: "Go through ~/Podcasts in order of name and tell me how many megabytes each one is."
    expected_tool_args: {"path": "~/Podcasts", "sortBy": "name"}
  - case_id: m2
    prompt: "Did any of the dumps in /data/nightly come out as zero bytes?"
    expected_tool_args: {"path": "/data/nightly"}
  - case_id: m3
    prompt: "I have to email some of the stuff in /home/joy/slides. Order it by size so I know what's too heavy."
    expected_tool_args: {"path": "/home/joy/slides", "sortBy": "size"}
- tool: directory_tree
  cases:
  - case_id: m0
    prompt: "I'm new to /repo/frontend. Map the whole thing out for me, but skip node_modules."
    expected_tool_args: {"path": "/repo/frontend", "excludePatterns": ["node_modules"]}
  - case_id: m1
    prompt: "I need an outline of ~/Archive right down to the last file, showing what sits inside what."
    expected_tool_args: {"path": "~/Archive"}
  - case_id: m2
    prompt: "For the README I'd like the full layout of /code/solver, minus .git, __pycache__ and *.pyc."
    expected_tool_args: {"path": "/code/solver", "excludePatterns": [".git", "__pycache__", "*.pyc"]}
  - case_id: m3
    prompt: "One level isn't enough. Expand every folder in /mnt/nas/family, and the folders in those too."
    expected_tool_args: {"path": "/mnt/nas/family"}
- tool: move_file
  cases:
  - case_id: m0
    prompt: "~/Downloads/scan0042.pdf really belongs at ~/Documents/warranty.pdf."
    expected_tool_args: {"source": "~/Downloads/scan0042.pdf", "destination": "~/Documents/warranty.pdf"}
  - case_id: m1
    prompt: "I misspelt a folder: it's /projects/calender and I meant /projects/calendar."
    expected_tool_args: {"source": "/projects/calender", "destination": "/projects/calendar"}
  - case_id: m2
    prompt: "I want /srv/queue/done/batch-19.json to be where the file now at /srv/queue/new/batch-19.json ends up."
    expected_tool_args: {"source": "/srv/queue/new/batch-19.json", "destination": "/srv/queue/done/batch-19.json"}
  - case_id: m3
    prompt: "Disable the plugin by turning /app/plugins/cache.php into /app/plugins/cache.php.off."
    expected_tool_args: {"source": "/app/plugins/cache.php", "destination": "/app/plugins/cache.php.off"}
  - case_id: w8
    prompt: "/home/ben/untitled.docx needs a better name, please change it."
    expect: no-call
    answer: "What would you like it to be called?"
- tool: search_files
  cases:
  - case_id: m0
    prompt: "Round up everything matching **/*.test.ts in /repo/client, but stay out of **/node_modules/**."
    expected_tool_args: {"path": "/repo/client", "pattern": "**/*.test.ts", "excludePatterns": ["**/node_modules/**"]}
  - case_id: m1
    prompt: "I've lost my boarding pass. It's somewhere in ~/Documents, try **/*boarding*."
    expected_tool_args: {"path": "~/Documents", "pattern": "**/*boarding*"}
  - case_id: m2
    prompt: "Any *.iso lying around directly in /mnt/storage?"
    expected_tool_args: {"path": "/mnt/storage", "pattern": "*.iso"}
  - case_id: m3
    prompt: "Which paths in /srv/stack fit **/*.yml? Those under vendor/** and tmp/** don't count."
    expected_tool_args: {"path": "/srv/stack", "pattern": "**/*.yml", "excludePatterns": ["vendor/**", "tmp/**"]}
  - case_id: w9
    prompt: "Help me track down a file I mislaid under /mnt/share."
    expect: no-call
    answer: "What is the file called? Part of its name or its extension is enough."
  - case_id: w10
    prompt: "How do * and ** differ in a glob?"
    expect: no-call
    answer: "A single * matches within one folder or file name, while ** matches across any number of nested folders."
- tool: get_file_info
  cases:
  - case_id: m0
    prompt: "Would /home/eli/demo.mov fit under a 25 MB attachment limit?"
    expected_tool_args: {"path": "/home/eli/demo.mov"}
  - case_id: m1
    prompt: "Has anyone touched /srv/shared/rota.xlsx since Monday? No need to open it."
    expected_tool_args: {"path": "/srv/shared/rota.xlsx"}
  - case_id: m2
    prompt: "I get 'permission denied' running /opt/tools/deploy.sh. Is it even executable?"
    expected_tool_args: {"path": "/opt/tools/deploy.sh"}
  - case_id: m3
    prompt: "How old is the folder /data/snapshots itself? I don't care what's in it."
    expected_tool_args: {"path": "/data/snapshots"}
  - case_id: w11
    prompt: "Can you check the date it was last changed?"
    expect: no-call
    answer: "Which file or folder should I check? Please give me its path."
- tool: list_allowed_directories
  cases:
  - case_id: m0
    prompt: "Before we start, how much of this computer can you actually see?"
    expected_tool_args: {}
  - case_id: m1
    prompt: "You keep saying 'access denied'. So what isn't off limits?"
    expected_tool_args: {}
  - case_id: m2
    prompt: "I have some documents for you. Where do I have to drop them so that you can reach them?"
    expected_tool_args: {}
  - case_id: m3
    prompt: "what's your sandbox, path-wise?"
    expected_tool_args: {}
