# Model-written, by a writer that saw no other case. `forge` is judged on these: teach none of them, and choose no setting by them.
- tool: read_text_file
  cases:
    - case_id: f0
      prompt: "The backup died again overnight. What do the final 35 lines of /var/log/restic/nightly.log say?"
      expected_tool_args: {path: /var/log/restic/nightly.log, tail: 35, head: {$absent: true}}
    - case_id: f1
      prompt: "Could you remind me what I wrote in /Users/greta/Documents/wedding-toast.md?"
      expected_tool_args: {path: /Users/greta/Documents/wedding-toast.md}
    - {case_id: n4, prompt: "What's the difference between UTF-8 and ASCII, in plain words?", expect: no-call}
- tool: read_media_file
  cases:
    - case_id: f0
      prompt: "There's a bird in /home/arne/Pictures/garden/IMG_4471.jpg that I can't identify. Have a look?"
      expected_tool_args: {path: /home/arne/Pictures/garden/IMG_4471.jpg}
    - case_id: f1
      prompt: "listen to /data/voicemail/0312-supplier.wav and tell me what they want"
      expected_tool_args: {path: /data/voicemail/0312-supplier.wav}
- tool: read_multiple_files
  cases:
    - case_id: f0
      prompt: "Staging works and prod doesn't. What's different between /etc/shop/staging.ini and /etc/shop/prod.ini?"
      expected_tool_args: {paths: {$unordered: [/etc/shop/staging.ini, /etc/shop/prod.ini]}}
    - case_id: f1
      prompt: "I have three interview transcripts in /research/round2: noor.txt, felix.txt and wen.txt. Please go through them together and pull out the common themes."
      expected_tool_args:
        paths: {$unordered: [/research/round2/noor.txt, /research/round2/felix.txt, /research/round2/wen.txt]}
- tool: write_file
  cases:
    - case_id: f0
      prompt: "need a /home/raj/site/.nvmrc with just 22.11.0 in it"
      expected_tool_args: {path: /home/raj/site/.nvmrc, content: {$oneOf: ["22.11.0", "22.11.0\n"]}}
    - case_id: f1
      prompt: "Whatever is in /srv/kiosk/notice.txt is out of date. Throw it all out and have it say that the pool is closed until Thursday."
      expected_tool_args:
        path: /srv/kiosk/notice.txt
        content: {$regex: "pool[\\s\\S]*closed[\\s\\S]*thursday", $flags: i}
    - {case_id: n0, prompt: "Put my new phone number in /home/elsa/contact.txt, overwriting what's there.", expect: no-call}
- tool: edit_file
  cases:
    - case_id: f0
      prompt: "In /opt/crawler/settings.py the line MAX_RETRIES = 2 should be MAX_RETRIES = 6."
      expected_tool_args:
        path: /opt/crawler/settings.py
        edits:
          - oldText: {$oneOf: ["MAX_RETRIES = 2", "MAX_RETRIES = 2\n"]}
            newText: {$oneOf: ["MAX_RETRIES = 6", "MAX_RETRIES = 6\n"]}
        dryRun: {$optional: false}
    - case_id: f1
      prompt: "How would /Users/hana/letters/cover.txt come out if \"Dear Sir or Madam\" became \"Dear Dr. Okafor\"? Only show me the change, don't save anything yet."
      expected_tool_args:
        path: /Users/hana/letters/cover.txt
        edits: [{oldText: Dear Sir or Madam, newText: Dear Dr. Okafor}]
        dryRun: true
    - {case_id: n1, prompt: "replace \"colour\" with \"color\" in my file", expect: no-call}
- tool: create_directory
  cases:
    - case_id: f0
      prompt: "I'll need a place for this year's receipts. Can you set up /home/bruno/taxes/2027/receipts?"
      expected_tool_args: {path: /home/bruno/taxes/2027/receipts}
    - case_id: f1
      prompt: "the render script crashes because the folder /mnt/scratch/frames doesn't exist, fix that"
      expected_tool_args: {path: /mnt/scratch/frames}
    - {case_id: n5, prompt: "Lovely, that's much tidier than it was. Thank you!", expect: no-call}
- tool: list_directory
  cases:
    - case_id: f0
      prompt: "whats in /srv/ftp/incoming"
      expected_tool_args: {path: /srv/ftp/incoming}
      also_right: [{tool: list_directory_with_sizes, expected_tool_args: {path: /srv/ftp/incoming}}]
    - case_id: f1
      prompt: "A colleague left me /shared/handover/mirela. What's at the top level there? Names are enough, and which ones are folders."
      expected_tool_args: {path: /shared/handover/mirela}
- tool: list_directory_with_sizes
  cases:
    - case_id: f0
      prompt: "My disk is nearly full. What's hogging the space in /Users/theo/Movies? Biggest first."
      expected_tool_args: {path: /Users/theo/Movies, sortBy: size}
    - case_id: f1
      prompt: "For the manifest I need everything in /exports/batch-17 in alphabetical order, along with how large each item is."
      expected_tool_args: {path: /exports/batch-17, sortBy: {$optional: name}}
- tool: directory_tree
  cases:
    - case_id: f0
      prompt: "I'm new to this codebase. How is /home/zoe/code/harbor-ui laid out, all the way down? Leave out node_modules."
      expected_tool_args:
        path: /home/zoe/code/harbor-ui
        excludePatterns: [{$regex: node_modules}]
    - case_id: f1
      prompt: "Give me the full nested picture of /archive/parish-records, every subfolder and what's inside it."
      expected_tool_args: {path: /archive/parish-records}
- tool: move_file
  cases:
    - case_id: f0
      prompt: "/home/ivo/scans/scan0042.pdf is a useless name. It should be lease-signed.pdf, same folder."
      expected_tool_args: {source: /home/ivo/scans/scan0042.pdf, destination: /home/ivo/scans/lease-signed.pdf}
    - case_id: f1
      prompt: "The Lindqvist job is finished, so /studio/active/lindqvist belongs at /studio/done/lindqvist now."
      expected_tool_args: {source: /studio/active/lindqvist, destination: /studio/done/lindqvist}
    - {case_id: n2, prompt: "Please rename /Users/carla/Desktop/budget-old.xlsx for me.", expect: no-call}
- tool: search_files
  cases:
    - case_id: f0
      prompt: "My .gpx tracks are scattered all over /home/maya/outdoors and its subfolders. Can you round up where they all are?"
      expected_tool_args: {path: /home/maya/outdoors, pattern: "**/*.gpx"}
    - case_id: f1
      prompt: "there's a file called nginx.conf.bak buried somewhere deep under /srv/legacy, where is it"
      expected_tool_args:
        path: /srv/legacy
        pattern: {$oneOf: ["**/nginx.conf.bak", "**/*nginx.conf.bak", "**/nginx.conf.bak*", "**/*nginx.conf.bak*"]}
    - {case_id: n6, prompt: "Just curious, why are wildcard patterns called globs?", expect: no-call}
- tool: get_file_info
  cases:
    - case_id: f0
      prompt: "When did anyone last touch /shared/hr/holiday-plan.xlsx?"
      expected_tool_args: {path: /shared/hr/holiday-plan.xlsx}
    - case_id: f1
      prompt: "Cron keeps getting 'permission denied' on /opt/jobs/rotate.sh. Is the thing even marked executable?"
      expected_tool_args: {path: /opt/jobs/rotate.sh}
    - {case_id: n3, prompt: "How big is that video file, and when was it created?", expect: no-call}
- tool: list_allowed_directories
  cases:
    - case_id: f0
      prompt: "Before we start, which parts of my computer can you actually get at?"
      expected_tool_args: {}
    - case_id: f1
      prompt: "keep getting access denied. where ARE you permitted to look?"
      expected_tool_args: {}
    - {case_id: n7, prompt: "Right, I'm off to lunch. Talk later.", expect: no-call}
