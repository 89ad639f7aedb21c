# Tests this plugin's tool calls, and fails a pull request that breaks a case the main line passes.
#
# It reads these from Settings > Secrets and variables > Actions:
#   GRANITE_FLOOR_SOURCE  variable  where pip finds Granite Floor: git+https://HOST/PATH@TAG
#   GRANITE_FLOOR_URL     variable  your floor; without one, every case must pass
#   GRANITE_FLOOR_TOKEN   secret    its token
#   GRANITE_ENDPOINT      variable  your model server; without one, the job runs Ollama itself
#   GRANITE_API_KEY       secret    its key
#   MCP_AUTH_HEADER       secret    for a config that says ${MCP_AUTH_HEADER}
#
# A fork's pull request gets none of them, so it installs from the URL that is written in the step
# "Install Granite Floor". Write one there if it has none. Dependabot gets only the secrets that you
# also store under Settings > Secrets and variables > Dependabot.
name: granite-floor

on:
  pull_request:
    # A change of labels runs the job again, since the step "Gate" reads them.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: <<branches>>
  # A tool that goes untested for 14 days counts as stale.
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

# One run of a branch at a time, so that each commit is compared with a finished run.
concurrency: ${{ github.workflow_ref }}

jobs:
  tool-calls:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
        working-directory: <<folder>>
    env:
      MODEL: <<model>>
      REPO: <<repo>>
      RUN_ID: ${{ github.run_id }}-${{ github.run_attempt }}
      # Forks and Dependabot would be refused by your servers without a secret. They then run
      # with no floor, and with an Ollama of their own.
      GRANITE_FLOOR_URL: >-
        ${{ (github.actor != 'dependabot[bot]' && (!github.event.pull_request
        || github.event.pull_request.head.repo.full_name == github.repository)
        || secrets.GRANITE_FLOOR_TOKEN != '')
        && vars.GRANITE_FLOOR_URL || '' }}
      GRANITE_ENDPOINT: >-
        ${{ (github.actor != 'dependabot[bot]' && (!github.event.pull_request
        || github.event.pull_request.head.repo.full_name == github.repository)
        || secrets.GRANITE_FLOOR_TOKEN != '' || secrets.GRANITE_API_KEY != '')
        && vars.GRANITE_ENDPOINT || 'http://127.0.0.1:11434' }}
    steps:
      - uses: actions/checkout@v5

      - name: Install Granite Floor
        env:
          # The URL between the quotes is the only one that a fork's pull request sees.
          SOURCE: ${{ vars.GRANITE_FLOOR_SOURCE || <<source>> }}
        run: pipx install "${SOURCE:?Write the git URL of Granite Floor into this step of the workflow, or set the variable GRANITE_FLOOR_SOURCE, which a pull request from a fork does not get}"

      # If the plugin needs building, or serves MCP over HTTP, build or start it here.
      - name: Prepare the plugin
        run: <<prepare>>

      - name: Start Ollama
        if: ${{ env.GRANITE_ENDPOINT != vars.GRANITE_ENDPOINT }}
        run: |
          docker run --detach --name ollama --publish 127.0.0.1:11434:11434 ollama/ollama:0.24.0
          curl --silent --fail --retry 30 --retry-delay 1 --retry-all-errors "$GRANITE_ENDPOINT"
          docker exec ollama ollama pull "$MODEL"

      - name: Test
        env:
          GRANITE_API_KEY: ${{ secrets.GRANITE_API_KEY }}
          GRANITE_FLOOR_TOKEN: ${{ secrets.GRANITE_FLOOR_TOKEN }}
          MCP_AUTH_HEADER: ${{ secrets.MCP_AUTH_HEADER }}
        run: |
          [ -n "$GRANITE_FLOOR_URL" ] || echo "This job has no floor, so every case must pass."
          status=0
          granite-floor test --model "$MODEL" --repo "$REPO" --run-id "$RUN_ID" || status=$?
          # Status 1 means failed cases. With a floor, the gate decides whether they are new.
          if [ "$status" = 1 ] && [ -n "$GRANITE_FLOOR_URL" ]; then status=0; fi
          exit "$status"

      - name: Gate
        if: ${{ env.GRANITE_FLOOR_URL != '' }}
        env:
          GRANITE_FLOOR_TOKEN: ${{ secrets.GRANITE_FLOOR_TOKEN }}
          # To remove or change a passing case, or to change the model, a pull request needs the
          # label cases-reviewed. What is in the merge queue or on the main line got past that.
          ALLOWED: >-
            ${{ (!github.event.pull_request
            || contains(github.event.pull_request.labels.*.name, 'cases-reviewed'))
            && '--allow-removed --allow-new' || '' }}
        run: granite-floor gate --run "$RUN_ID" --repo "$REPO" --model "$MODEL" $ALLOWED
