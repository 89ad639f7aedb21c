# Model-written. `tune` is judged on these, so make no definition from them.
- tool: git_status
  cases:
  - case_id: h0
    prompt: "Are there any uncommitted or new files in /work/shop?"
    expected_tool_args: {"repo_path": "/work/shop"}
  - case_id: h1
    prompt: "Give me a quick overview of where /opt/blog stands right now."
    expected_tool_args: {"repo_path": "/opt/blog"}
  - case_id: h2
    prompt: "Is /code/api dirty?"
    expected_tool_args: {"repo_path": "/code/api"}
  - case_id: h3
    prompt: "Which files does git consider untracked in /opt/blog?"
    expected_tool_args: {"repo_path": "/opt/blog"}
- tool: git_diff_unstaged
  cases:
  - case_id: h0
    prompt: "I edited some files in /work/shop and haven't run add. Show the line changes."
    expected_tool_args: {"repo_path": "/work/shop"}
  - case_id: h1
    prompt: "What do my unstaged edits in /opt/blog look like?"
    expected_tool_args: {"repo_path": "/opt/blog"}
  - case_id: h2
    prompt: "Diff the working copy of /code/api, only the parts not in the index yet."
    expected_tool_args: {"repo_path": "/code/api"}
  - case_id: h3
    prompt: "Let me see the pending edits in /work/shop that are still not added."
    expected_tool_args: {"repo_path": "/work/shop"}
- tool: git_diff_staged
  cases:
  - case_id: h0
    prompt: "What exactly will go into the next commit of /work/shop?"
    expected_tool_args: {"repo_path": "/work/shop"}
  - case_id: h1
    prompt: "Show the diff of what I've already added in /opt/blog."
    expected_tool_args: {"repo_path": "/opt/blog"}
  - case_id: h2
    prompt: "Before I commit, display the staged patch for /code/api."
    expected_tool_args: {"repo_path": "/code/api"}
  - case_id: h3
    prompt: "What's sitting in the index of /work/shop, line by line?"
    expected_tool_args: {"repo_path": "/work/shop"}
- tool: git_diff
  cases:
  - case_id: h0
    prompt: "What is different between /work/shop and the staging branch?"
    expected_tool_args: {"repo_path": "/work/shop", "target": "staging"}
  - case_id: h1
    prompt: "Diff /opt/blog against v2.1."
    expected_tool_args: {"repo_path": "/opt/blog", "target": "v2.1"}
  - case_id: h2
    prompt: "How far has /code/api drifted from develop?"
    expected_tool_args: {"repo_path": "/code/api", "target": "develop"}
  - case_id: h3
    prompt: "Compare my copy of /work/shop with commit 77ab01e."
    expected_tool_args: {"repo_path": "/work/shop", "target": "77ab01e"}
- tool: git_commit
  cases:
  - case_id: h0
    prompt: "Commit what's staged in /work/shop, message 'add cart page'."
    expected_tool_args: {"repo_path": "/work/shop", "message": "add cart page"}
  - case_id: h1
    prompt: "Check in my work in /opt/blog and call it \"Fix typo\"."
    expected_tool_args: {"repo_path": "/opt/blog", "message": "Fix typo"}
  - case_id: h2
    prompt: "Make a commit in /code/api saying 'drop old routes'."
    expected_tool_args: {"repo_path": "/code/api", "message": "drop old routes"}
  - case_id: h3
    prompt: "Record the staged changes of /work/shop under 'release 3'."
    expected_tool_args: {"repo_path": "/work/shop", "message": "release 3"}
- tool: git_add
  cases:
  - case_id: h0
    prompt: "Add cart.js to the index in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "files": ["cart.js"]}
  - case_id: h1
    prompt: "In /opt/blog, get post.md and style.css ready for commit."
    expected_tool_args: {"repo_path": "/opt/blog", "files": {"$unordered": ["post.md", "style.css"]}}
  - case_id: h2
    prompt: "Start tracking routes.py in /code/api."
    expected_tool_args: {"repo_path": "/code/api", "files": ["routes.py"]}
  - case_id: h3
    prompt: "Please stage Makefile in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "files": ["Makefile"]}
- tool: git_reset
  cases:
  - case_id: h0
    prompt: "Take everything back out of the index in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop"}
  - case_id: h1
    prompt: "I staged the wrong things in /opt/blog, undo that."
    expected_tool_args: {"repo_path": "/opt/blog"}
  - case_id: h2
    prompt: "Empty the staging area of /code/api."
    expected_tool_args: {"repo_path": "/code/api"}
  - case_id: h3
    prompt: "Undo my git add in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop"}
- tool: git_log
  cases:
  - case_id: h0
    prompt: "List the five latest commits of /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "max_count": 5}
  - case_id: h1
    prompt: "Who committed what lately in /opt/blog?"
    expected_tool_args: {"repo_path": "/opt/blog"}
  - case_id: h2
    prompt: "I'd like to browse the commit history of /code/api."
    expected_tool_args: {"repo_path": "/code/api"}
  - case_id: h3
    prompt: "Give me the last 20 entries of the log in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "max_count": 20}
- tool: git_create_branch
  cases:
  - case_id: h0
    prompt: "Open a new branch named checkout-v2 in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "branch_name": "checkout-v2"}
  - case_id: h1
    prompt: "Branch off develop in /opt/blog and call it dark-mode."
    expected_tool_args: {"repo_path": "/opt/blog", "branch_name": "dark-mode", "base_branch": "develop"}
  - case_id: h2
    prompt: "Make me a branch fix/timeouts in /code/api."
    expected_tool_args: {"repo_path": "/code/api", "branch_name": "fix/timeouts"}
  - case_id: h3
    prompt: "Cut a branch release-4 from main in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "branch_name": "release-4", "base_branch": "main"}
- tool: git_checkout
  cases:
  - case_id: h0
    prompt: "Move /work/shop over to the staging branch."
    expected_tool_args: {"repo_path": "/work/shop", "branch_name": "staging"}
  - case_id: h1
    prompt: "Check out dark-mode in /opt/blog."
    expected_tool_args: {"repo_path": "/opt/blog", "branch_name": "dark-mode"}
  - case_id: h2
    prompt: "I want to work on the existing hotfix branch of /code/api now."
    expected_tool_args: {"repo_path": "/code/api", "branch_name": "hotfix"}
  - case_id: h3
    prompt: "Hop onto master in /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "branch_name": "master"}
- tool: git_show
  cases:
  - case_id: h0
    prompt: "What's inside commit 9c0ffee in /work/shop?"
    expected_tool_args: {"repo_path": "/work/shop", "revision": "9c0ffee"}
  - case_id: h1
    prompt: "Display the details of revision 41d2e7a in /opt/blog."
    expected_tool_args: {"repo_path": "/opt/blog", "revision": "41d2e7a"}
  - case_id: h2
    prompt: "Let me look at what b7e3310 did in /code/api."
    expected_tool_args: {"repo_path": "/code/api", "revision": "b7e3310"}
  - case_id: h3
    prompt: "Open up commit 5a5a9d1 from /work/shop."
    expected_tool_args: {"repo_path": "/work/shop", "revision": "5a5a9d1"}
- tool: git_branch
  cases:
  - case_id: h0
    prompt: "What local branches exist in /work/shop?"
    expected_tool_args: {"repo_path": "/work/shop", "branch_type": "local"}
  - case_id: h1
    prompt: "Name all the branches of /opt/blog, local and remote."
    expected_tool_args: {"repo_path": "/opt/blog", "branch_type": "all"}
  - case_id: h2
    prompt: "Which branches are on the remote for /code/api?"
    expected_tool_args: {"repo_path": "/code/api", "branch_type": "remote"}
  - case_id: h3
    prompt: "Show the local branches I have in /opt/blog."
    expected_tool_args: {"repo_path": "/opt/blog", "branch_type": "local"}
