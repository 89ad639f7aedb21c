# Model-written. More cases for `forge` to teach.
- tool: git_status
  cases:
  - case_id: m0
    prompt: "Just back from holiday. Did I leave anything half done in /home/priya/thesis?"
    expected_tool_args: {"repo_path": "/home/priya/thesis"}
  - case_id: m1
    prompt: "which branch am i on in /var/www/storefront"
    expected_tool_args: {"repo_path": "/var/www/storefront"}
  - case_id: m2
    prompt: "No patches please, only the names of the files I've touched in /Users/tom/dev/ios-client, staged or not."
    expected_tool_args: {"repo_path": "/Users/tom/dev/ios-client"}
  - case_id: m3
    prompt: "The merge in /data/repos/etl stopped halfway. Which files are still in conflict?"
    expected_tool_args: {"repo_path": "/data/repos/etl"}
  - case_id: w0
    prompt: "Have I got anything left to commit?"
    expect: no-call
    answer: "Which repository should I check? Please give me its path."
  - case_id: w1
    prompt: "What does 'detached HEAD' actually mean?"
    expect: no-call
    answer: "It means that you are on a particular commit rather than on a branch, so new commits belong to no branch until you make one."
- tool: git_diff_unstaged
  cases:
  - case_id: m0
    prompt: "Half of my work in /mnt/src/firmware is staged already. Walk me through the lines in the other half."
    expected_tool_args: {"repo_path": "/mnt/src/firmware"}
  - case_id: m1
    prompt: "I'd like to read over my not-yet-added changes in ~/projects/recipe-box, with 8 lines around each."
    expected_tool_args: {"repo_path": "~/projects/recipe-box", "context_lines": 8}
  - case_id: m2
    prompt: "The formatter ran over /builds/payments after I staged everything. What did it rewrite?"
    expected_tool_args: {"repo_path": "/builds/payments"}
  - case_id: m3
    prompt: "/home/kofi/dotfiles: working files versus the index, 0 lines of context."
    expected_tool_args: {"repo_path": "/home/kofi/dotfiles", "context_lines": 0}
- tool: git_diff_staged
  cases:
  - case_id: m0
    prompt: "If I committed in /usr/local/src/router this second, which lines would end up in it?"
    expected_tool_args: {"repo_path": "/usr/local/src/router"}
  - case_id: m1
    prompt: "Proofreading time: the changes I queued for commit in /home/ines/novel, with 12 lines either side."
    expected_tool_args: {"repo_path": "/home/ines/novel", "context_lines": 12}
  - case_id: m2
    prompt: "I just ran add in ./billing-service and I'm worried a debug print slipped in with it. Let me check."
    expected_tool_args: {"repo_path": "./billing-service"}
  - case_id: m3
    prompt: "Ignore whatever I haven't added in /repos/infra. I only want the cached changes, and 1 line of context is plenty."
    expected_tool_args: {"repo_path": "/repos/infra", "context_lines": 1}
  - case_id: w2
    prompt: "Why does git even have a staging area?"
    expect: no-call
    answer: "It lets you choose which changes go into the next commit, so that you can split your work into small, tidy commits."
- tool: git_diff
  cases:
  - case_id: m0
    prompt: "What have I got in /home/yuki/game-engine that origin/trunk doesn't, code-wise?"
    expected_tool_args: {"repo_path": "/home/yuki/game-engine", "target": "origin/trunk"}
  - case_id: m1
    prompt: "Hold /var/lib/charts up against the tag v0.9.4 and give me 6 lines around every change."
    expected_tool_args: {"repo_path": "/var/lib/charts", "target": "v0.9.4", "context_lines": 6}
  - case_id: m2
    prompt: "It all still worked at e41c9d2. Show me everything that's different in /projects/scheduler since then, as one patch."
    expected_tool_args: {"repo_path": "/projects/scheduler", "target": "e41c9d2"}
  - case_id: m3
    prompt: "Without leaving my branch, I want to see ~/src/mailer side by side with next. Keep the context to 2 lines."
    expected_tool_args: {"repo_path": "~/src/mailer", "target": "next", "context_lines": 2}
  - case_id: w3
    prompt: "Run a comparison on /projects/atlas against that other branch."
    expect: no-call
    answer: "Which branch or commit should I compare /projects/atlas with?"
- tool: git_commit
  cases:
  - case_id: m0
    prompt: "Everything's added in /home/sven/ledger, so wrap it up as \"Round totals to two decimals\"."
    expected_tool_args: {"repo_path": "/home/sven/ledger", "message": "Round totals to two decimals"}
  - case_id: m1
    prompt: "'chore: update lockfile' is the message, /apps/dashboard is the repo. Go ahead."
    expected_tool_args: {"repo_path": "/apps/dashboard", "message": "chore: update lockfile"}
  - case_id: m2
    prompt: "Tests are green! Put what I've staged in ~/code/parser into the history with the note 'Handle empty input (#218)'."
    expected_tool_args: {"repo_path": "~/code/parser", "message": "Handle empty input (#218)"}
  - case_id: m3
    prompt: "Take a snapshot of the index in /data/notebooks and label it 'Add branch sales report'."
    expected_tool_args: {"repo_path": "/data/notebooks", "message": "Add branch sales report"}
  - case_id: w4
    prompt: "Go ahead and commit what I have in /home/zara/portfolio."
    expect: no-call
    answer: "What should the commit message say?"
  - case_id: w5
    prompt: "Any tips for writing good commit messages?"
    expect: no-call
    answer: "Start with a short summary in the imperative, such as 'Fix date parsing', and explain below it why the change was needed."
- tool: git_add
  cases:
  - case_id: m0
    prompt: "Git doesn't know about docs/install.rst yet in /home/noor/toolkit. Let it know."
    expected_tool_args: {"repo_path": "/home/noor/toolkit", "files": ["docs/install.rst"]}
  - case_id: m1
    prompt: "package.json, yarn.lock and src/index.ts should all go in when I next commit in /apps/widget, so line them up."
    expected_tool_args: {"repo_path": "/apps/widget", "files": ["package.json", "yarn.lock", "src/index.ts"]}
  - case_id: m2
    prompt: "I've sorted out the conflict in config/routes.rb, mark it as resolved. The repo is /var/www/forum."
    expected_tool_args: {"repo_path": "/var/www/forum", "files": ["config/routes.rb"]}
  - case_id: m3
    prompt: "Don't commit yet, just queue up .gitignore and LICENSE in ~/oss/tinycache."
    expected_tool_args: {"repo_path": "~/oss/tinycache", "files": [".gitignore", "LICENSE"]}
  - case_id: w6
    prompt: "I need a couple of the files in /repos/telemetry staged."
    expect: no-call
    answer: "Which files in /repos/telemetry should I stage?"
- tool: git_reset
  cases:
  - case_id: m0
    prompt: "I want to pick the files for this commit again from scratch in /home/dario/compiler. Keep my edits, though."
    expected_tool_args: {"repo_path": "/home/dario/compiler"}
  - case_id: m1
    prompt: "ugh, ran add -A in /apps/kiosk and it grabbed all of node_modules. back it all out"
    expected_tool_args: {"repo_path": "/apps/kiosk"}
  - case_id: m2
    prompt: "Nothing in ~/lab/sensors should be queued for commit any more. Make it so."
    expected_tool_args: {"repo_path": "~/lab/sensors"}
  - case_id: m3
    prompt: "Turn all the staged changes in /mnt/team/handbook back into ordinary unstaged ones."
    expected_tool_args: {"repo_path": "/mnt/team/handbook"}
  - case_id: w7
    prompt: "Changed my mind, unstage the lot."
    expect: no-call
    answer: "In which repository? Tell me its path and I'll unstage everything there."
- tool: git_log
  cases:
  - case_id: m0
    prompt: "What has the team been up to in /repos/gateway since 2 weeks ago?"
    expected_tool_args: {"repo_path": "/repos/gateway", "start_timestamp": "2 weeks ago"}
  - case_id: m1
    prompt: "For the audit I need what landed in /data/repos/payroll between 2026-01-01 and 2026-03-31."
    expected_tool_args: {"repo_path": "/data/repos/payroll", "start_timestamp": "2026-01-01", "end_timestamp": "2026-03-31"}
  - case_id: m2
    prompt: "Going back from Nov 30 2025, what were the 7 commits up to that day in ~/src/renderer?"
    expected_tool_args: {"repo_path": "~/src/renderer", "max_count": 7, "end_timestamp": "Nov 30 2025"}
  - case_id: m3
    prompt: "I'm writing release notes for /home/amara/cli. Remind me of the 15 most recent messages and their authors."
    expected_tool_args: {"repo_path": "/home/amara/cli", "max_count": 15}
- tool: git_create_branch
  cases:
  - case_id: m0
    prompt: "I'd like somewhere separate to try an idea in /home/felix/synth. Name it spike/midi-clock."
    expected_tool_args: {"repo_path": "/home/felix/synth", "branch_name": "spike/midi-clock"}
  - case_id: m1
    prompt: "Using stable as the starting point, give /repos/auth a backport-1.8 branch."
    expected_tool_args: {"repo_path": "/repos/auth", "branch_name": "backport-1.8", "base_branch": "stable"}
  - case_id: m2
    prompt: "There's no PROJ-412-export in ~/work/crm yet, and there should be. Base it on qa."
    expected_tool_args: {"repo_path": "~/work/crm", "branch_name": "PROJ-412-export", "base_branch": "qa"}
  - case_id: m3
    prompt: "Before I rebase /var/www/wiki, keep a safety copy of where I am as a branch, pre-rebase."
    expected_tool_args: {"repo_path": "/var/www/wiki", "branch_name": "pre-rebase"}
  - case_id: w8
    prompt: "Spin up a fresh branch from trunk in /apps/booking."
    expect: no-call
    answer: "What should the new branch be called?"
  - case_id: w9
    prompt: "I always find rebasing a bit scarier than merging."
    expect: no-call
    answer: "That's understandable, since a rebase rewrites history. It is safest on commits that you haven't shared yet."
- tool: git_checkout
  cases:
  - case_id: m0
    prompt: "Done with this feature for today. Put me on trunk in /home/lucia/maps."
    expected_tool_args: {"repo_path": "/home/lucia/maps", "branch_name": "trunk"}
  - case_id: m1
    prompt: "Raj already made bugfix/null-avatar in /repos/profile. Take me there so I can test it."
    expected_tool_args: {"repo_path": "/repos/profile", "branch_name": "bugfix/null-avatar"}
  - case_id: m2
    prompt: "~/sites/docs is on preview but it ought to be on gh-pages."
    expected_tool_args: {"repo_path": "~/sites/docs", "branch_name": "gh-pages"}
  - case_id: m3
    prompt: "Let's pick up where I left off on i18n-polish. Repo's at /Users/mei/dev/reader."
    expected_tool_args: {"repo_path": "/Users/mei/dev/reader", "branch_name": "i18n-polish"}
  - case_id: w10
    prompt: "Get me onto a different branch in /var/www/tickets."
    expect: no-call
    answer: "Which branch do you want to switch to?"
- tool: git_show
  cases:
  - case_id: m0
    prompt: "Bisect blames d08f5b3 in /projects/indexer. Who wrote it and what's in it?"
    expected_tool_args: {"repo_path": "/projects/indexer", "revision": "d08f5b3"}
  - case_id: m1
    prompt: "Just the one commit, HEAD~2, with its message and patch. This is in ~/code/invoicer."
    expected_tool_args: {"repo_path": "~/code/invoicer", "revision": "HEAD~2"}
  - case_id: m2
    prompt: "I need the old version of a file from /repos/deploy, namely v1.3.0:config/prod.yml."
    expected_tool_args: {"repo_path": "/repos/deploy", "revision": "v1.3.0:config/prod.yml"}
  - case_id: m3
    prompt: "A reviewer keeps mentioning 6be2f47a in /home/oleg/driver and I have no idea what that one was about."
    expected_tool_args: {"repo_path": "/home/oleg/driver", "revision": "6be2f47a"}
  - case_id: w11
    prompt: "There's one particular commit in /data/repos/search I'd like to inspect."
    expect: no-call
    answer: "Which commit is it? A hash or a tag will do."
- tool: git_branch
  cases:
  - case_id: m0
    prompt: "Has the fix c3d91fa reached any remote branches of /repos/notifier?"
    expected_tool_args: {"repo_path": "/repos/notifier", "branch_type": "remote", "contains": "c3d91fa"}
  - case_id: m1
    prompt: "Which of my local branches in ~/src/vault are still missing 8e07b6c?"
    expected_tool_args: {"repo_path": "~/src/vault", "branch_type": "local", "not_contains": "8e07b6c"}
  - case_id: m2
    prompt: "I've forgotten what we called that feature branch in /home/tess/planner. Let me see all of them, wherever they live."
    expected_tool_args: {"repo_path": "/home/tess/planner", "branch_type": "all"}
  - case_id: m3
    prompt: "Across all branches of /builds/kernel, which have 1f4a7d0 but not 92cc5e8?"
    expected_tool_args: {"repo_path": "/builds/kernel", "branch_type": "all", "contains": "1f4a7d0", "not_contains": "92cc5e8"}
