# Model-written, by a writer that saw no other case. `forge` is judged on these: teach none of them, and choose no setting by them.
- tool: git_status
  cases:
    - case_id: f0
      prompt: "Back from two weeks off and no idea what state I left /home/marit/code/tidewatch in. Any modified or untracked files lying around?"
      expected_tool_args: {repo_path: /home/marit/code/tidewatch}
    - case_id: f1
      prompt: "is /srv/checkouts/ledger-api clean"
      expected_tool_args: {repo_path: /srv/checkouts/ledger-api}
    - {case_id: n4, prompt: "Phew, nothing lost then. Thanks for checking!", expect: no-call}
- tool: git_diff_unstaged
  cases:
    - case_id: f0
      prompt: "Let me see the lines I've edited in /Users/kofi/dev/recipe-box but haven't added yet."
      expected_tool_args: {repo_path: /Users/kofi/dev/recipe-box}
    - case_id: f1
      prompt: "Repo: /opt/fw/motor-ctl. I need a patch of whatever isn't staged, with 8 lines around each hunk so I can tell which function it's in."
      expected_tool_args: {repo_path: /opt/fw/motor-ctl, context_lines: 8}
- tool: git_diff_staged
  cases:
    - case_id: f0
      prompt: "Before I commit in /workspace/clinic-portal, can I read through exactly the lines that would go in? I'm worried I added a debug print."
      expected_tool_args: {repo_path: /workspace/clinic-portal}
    - case_id: f1
      prompt: "staged hunks for /home/yuki/dotfiles pls, zero context"
      expected_tool_args: {repo_path: /home/yuki/dotfiles, context_lines: 0}
    - {case_id: n5, prompt: "Why does git even have a staging area? I'm coming from SVN and don't see the point.", expect: no-call}
- tool: git_diff
  cases:
    - case_id: f0
      prompt: "How does what I have in /home/pavel/src/routeplanner differ from release/4.2?"
      expected_tool_args: {repo_path: /home/pavel/src/routeplanner, target: release/4.2}
    - case_id: f1
      prompt: "Everything still worked at 7be41d9. Please compare the current code in /var/www/bikeshop against that one."
      expected_tool_args:
        repo_path: /var/www/bikeshop
        target: {$oneOf: [7be41d9, 7be41d9..HEAD, 7be41d9...HEAD]}
- tool: git_commit
  cases:
    - case_id: f0
      prompt: "It's all staged in /home/ines/thesis, so go ahead and check it in as \"Rewrite the methods chapter\"."
      expected_tool_args: {repo_path: /home/ines/thesis, message: Rewrite the methods chapter}
    - case_id: f1
      prompt: "ok tests are green and I've added the files. commit in /code/pay-gateway, say something about fixing the rounding of refunds"
      expected_tool_args:
        repo_path: /code/pay-gateway
        message: {$regex: "round.*refund|refund.*round", $flags: i}
    - {case_id: n6, prompt: "In general, should commit messages be in the past tense or the imperative?", expect: no-call}
- tool: git_add
  cases:
    - case_id: f0
      prompt: "I want lib/tokenizer.rb and spec/tokenizer_spec.rb to be part of my next commit, but don't commit yet. The project is at /Users/dana/oss/quill."
      expected_tool_args:
        repo_path: /Users/dana/oss/quill
        files: {$unordered: [lib/tokenizer.rb, spec/tokenizer_spec.rb]}
    - case_id: f1
      prompt: "git says Cargo.lock is untracked in /home/tomas/rust/pixelsort, start tracking it"
      expected_tool_args:
        repo_path: /home/tomas/rust/pixelsort
        files: [{$oneOf: [Cargo.lock, /home/tomas/rust/pixelsort/Cargo.lock]}]
- tool: git_reset
  cases:
    - case_id: f0
      prompt: "Ugh, I staged the whole of /home/leila/apps/storefront by accident, node_modules and all. Take it all back out, but keep my edits."
      expected_tool_args: {repo_path: /home/leila/apps/storefront}
    - case_id: f1
      prompt: "Nothing in /data/repos/etl-nightly should be staged right now. Please unstage whatever is."
      expected_tool_args: {repo_path: /data/repos/etl-nightly}
- tool: git_log
  cases:
    - case_id: f0
      prompt: "what were the last four things committed to /srv/git/helpdesk-bot, and by whom?"
      expected_tool_args: {repo_path: /srv/git/helpdesk-bot, max_count: 4}
    - case_id: f1
      prompt: "I'm writing the release notes for /Users/amara/work/fieldkit and need the history from 2025-09-15 onwards. Up to 60 entries is fine."
      expected_tool_args:
        repo_path: /Users/amara/work/fieldkit
        max_count: 60
        start_timestamp: {$regex: "^2025-09-15|^Sep\\w* 15,? 2025", $flags: i}
    - {case_id: n7, prompt: "morning! coffee hasn't kicked in yet, how's your day going", expect: no-call}
- tool: git_create_branch
  cases:
    - case_id: f0
      prompt: "We need a hotfix/vat-rate off of production in /srv/apps/invoicer. Can you set that up?"
      expected_tool_args: {repo_path: /srv/apps/invoicer, branch_name: hotfix/vat-rate, base_branch: production}
    - case_id: f1
      prompt: "I'd like somewhere to experiment in /home/owen/games/moonlander without messing things up. Call the branch try-new-physics."
      expected_tool_args: {repo_path: /home/owen/games/moonlander, branch_name: try-new-physics}
    - {case_id: n0, prompt: "Make a new branch in /home/sunita/code/atlas, named after my ticket number.", expect: no-call}
- tool: git_checkout
  cases:
    - case_id: f0
      prompt: "done here, put me back on trunk in /work/sensor-hub"
      expected_tool_args: {repo_path: /work/sensor-hub, branch_name: trunk}
    - case_id: f1
      prompt: "Farid asked me to try out his work, which is on farid/lazy-images. Could you move my copy at /Users/beth/Sites/gallery over to it?"
      expected_tool_args: {repo_path: /Users/beth/Sites/gallery, branch_name: farid/lazy-images}
    - {case_id: n1, prompt: "Switch my project over to the staging branch, please.", expect: no-call}
- tool: git_show
  cases:
    - case_id: f0
      prompt: "Bisect blames c90f3ae in /home/nils/src/audiomix. What did that one actually do?"
      expected_tool_args: {repo_path: /home/nils/src/audiomix, revision: c90f3ae}
    - case_id: f1
      prompt: "What did config/limits.toml look like back at tag v0.9.3? The repository is /opt/src/ratekeeper."
      expected_tool_args: {repo_path: /opt/src/ratekeeper, revision: "v0.9.3:config/limits.toml"}
    - {case_id: n2, prompt: "can you pull up commit 41d8e7b for me", expect: no-call}
- tool: git_branch
  cases:
    - case_id: f0
      prompt: "Which branches exist on the remote for /home/chidi/projects/timetable? I don't care about my own."
      expected_tool_args: {repo_path: /home/chidi/projects/timetable, branch_type: remote}
    - case_id: f1
      prompt: "The security fix is e52a6c1. In /builds/vpn-client, which of my local branches are still missing it?"
      expected_tool_args:
        repo_path: /builds/vpn-client
        branch_type: local
        not_contains: e52a6c1
        contains: {$optional: null}
    - {case_id: n3, prompt: "Which local branches do I have in that other repo, the client's one?", expect: no-call}
