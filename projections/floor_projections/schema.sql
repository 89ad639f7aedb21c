-- Every table that is computed from the log. Raise VERSION in tables.py with any change.
-- Times are microseconds since 1970, and a day is a time divided by the length of one. A key is a
-- hash of names, which may be longer than an index entry. An absent name is ''.
-- `label` is short for `text COLLATE "C"`, which sorts as Python does.

-- The tables that the follower writes hold the log up to `position`, as release `version` folds it.
CREATE TABLE checkpoint (generation text, version int, position bigint);

-- Refreshers take turns at a stage by locking its row. `step` is the last one's transaction.
CREATE TABLE refreshes (stage text, step bigint);
INSERT INTO refreshes VALUES ('count', 0), ('judge', 0);

-- What broke a fold, and was left out.
CREATE TABLE skipped (position bigint, repo label, error text);

-- Each repo's counters, retracted or not, and what its catalogs say besides its tools.
CREATE TABLE repos (
    repo label PRIMARY KEY,
    total bigint NOT NULL DEFAULT 0, wild bigint NOT NULL DEFAULT 0, passed bigint NOT NULL DEFAULT 0,
    received_at bigint, listed_at bigint, branch label, listed_jobs text[]
);

-- Each catalog, without its tools. `rank` sorts records as they take effect.
CREATE TABLE catalogs (
    repo label, rank bytea, position bigint, job label, commit_time bigint,
    sets_branch boolean, branch label
);
CREATE INDEX ON catalogs (repo);

-- The tools of the catalogs that are in force.
CREATE TABLE listed_tools (repo label, tool label, target_host label, place int);
CREATE INDEX ON listed_tools (repo, tool);

-- Each retraction and restoration. The repo '' stands for all.
CREATE TABLE retractions (run_id label, repo label, rank bytea, retracts boolean, reason text);
CREATE INDEX ON retractions (run_id);

-- Each commit of the main line. A run that names none is one of its own.
CREATE TABLE commits (key bigint PRIMARY KEY, repo label, commit_time bigint, first bytea, arrival bigint);
CREATE INDEX ON commits (repo, commit_time) WHERE commit_time IS NOT NULL;
CREATE INDEX ON commits (repo, first) WHERE commit_time IS NULL;

-- The runs. See rules/runs.py for the columns.
CREATE TABLE slices (
    id bigint PRIMARY KEY,
    run_id label, repo label, job label, model label, mode label, branch label, scope label,
    commit label, line bigint, series bigint, commit_key bigint,
    total bigint, passed bigint, passed_raw bigint, passed_post_repair bigint,
    planned bigint, commit_time bigint, first bytea,
    started_at bigint, ended_at bigint, received_at bigint, day int, last_day int,
    retracted boolean, is_main boolean, due bigint, finished boolean, place bytea,
    on_line boolean, is_whole boolean, superseded_by bytea, superseded_on int
) WITH (fillfactor = 50);  -- Room for the updates, which then leave the indexes alone.
CREATE INDEX ON slices (run_id, repo);
CREATE INDEX ON slices (repo, id);
-- Real use can make a run of each call, among which the CI's runs must still be found.
CREATE INDEX ON slices (id) WHERE mode = 'ci';
CREATE INDEX ON slices (repo, id) WHERE mode = 'ci';
CREATE INDEX ON slices (id) WHERE scope = 'sweep';
CREATE INDEX ON slices (line, mode, last_day);
CREATE INDEX ON slices (commit_key) WHERE place IS NOT NULL;
CREATE INDEX ON slices (line, place, first) WHERE on_line;
CREATE INDEX ON slices (line, series, place, first) WHERE on_line;
CREATE INDEX ON slices (series, place, first) WHERE is_whole;

-- Each event, without its free text. `place` is its slice's, so that an index has a case's history.
-- `rules` names the repair rules that fired. It is the one column that a redaction changes.
CREATE TABLE results (
    slice bigint, series bigint, place bytea,
    position bigint, tool_key bigint, case_key bigint, time bigint, latency bigint,
    tools_in_context bigint, chunk_size bigint, worth smallint,
    passed_raw boolean, passed_post_repair boolean, unknown_cause boolean, category label,
    mark bytea, tool label, target_host label, case_id label, persona label, chunk_id label,
    prompt_hash label, expect_hash label, rules text[]
);
CREATE INDEX ON results (slice, tool_key, position);
CREATE INDEX ON results (case_key, series, place) WHERE place IS NOT NULL;

-- What the tables below have yet to show, since which position. See folds/dirt.py.
CREATE TABLE dirty (
    repo label, since bigint, upto bigint, cause text, slices bigint[], size bigint, day int,
    stage text, tool_key bigint, tool label, target_host label, model label
);
CREATE INDEX ON dirty (since);
CREATE INDEX ON dirty (repo, since);
CREATE INDEX ON dirty (repo, stage, since);
CREATE INDEX ON dirty (tool_key);

-- The rollups: a cell for everything that they filter or group by. An absent number is -1.
-- `tally` has these counts again, with the histograms of causes and latencies.
CREATE TABLE cell_totals (
    cell bigint PRIMARY KEY, tool_key bigint,
    repo label, tool label, target_host label, model label, mode label, persona label,
    tools_in_context bigint, chunk_id label, chunk_size bigint,
    total bigint, passed bigint, last_seen bigint, tally bytea
);
CREATE INDEX ON cell_totals (tool_key);
CREATE INDEX ON cell_totals (repo, tool);
CREATE INDEX ON cell_totals (target_host) WHERE target_host <> '';

CREATE TABLE cell_days (
    cell bigint, day int,
    total bigint, passed bigint, last_seen bigint, tally bytea, PRIMARY KEY (cell, day)
);

-- The sum of a day's cells, for a trend of all tools.
CREATE TABLE repo_days (
    key bigint, day int, repo label, model label, mode label,
    total bigint, passed bigint, last_seen bigint, tally bytea, PRIMARY KEY (key, day)
);

-- The days on which each `ci` case ran in a cell, to count distinct cases exactly.
CREATE TABLE cell_cases (cell bigint, case_key bigint, days int4multirange, PRIMARY KEY (cell, case_key));

-- Each case of the main line, under one model and job. See rules/cases.py for the columns.
CREATE TABLE cases (
    tool_key bigint, case_key bigint, series bigint,
    repo label, tool label, target_host label, case_id label, persona label, model label, job label,
    runs bigint[], last_at bigint, is_failing boolean, worth smallint, prompt_hash label,
    streak bigint, failing_since bigint, position bigint, onset bytea, onset_position bigint,
    is_new boolean, has_passed boolean, recent bigint[], outcomes bytea, flips int,
    confirmed boolean, seen_at bigint, is_gone boolean, worth_now smallint, is_shown boolean,
    PRIMARY KEY (tool_key, case_key, series)
);
CREATE INDEX ON cases (repo, tool);
CREATE INDEX ON cases (repo, tool) WHERE is_failing AND NOT is_gone;
CREATE INDEX ON cases ((-streak), repo, tool) WHERE is_failing AND is_shown AND NOT is_gone;
CREATE INDEX ON cases ((-flips), repo, tool) WHERE flips >= 2;

-- What the milestone knows of a tool under one model, from `day` until the day before `until`.
-- The row that lasts for ever has its `stats`. See rules/milestone.py for the columns.
CREATE TABLE tool_days (
    tool_key bigint, day int, until int, repo label, tool label, target_host label, model label,
    last_run_at bigint, total bigint, passed_raw bigint, cases int, failing int,
    proving int, proving_alone int, hosted bytea, stats bytea,
    PRIMARY KEY (tool_key, day)
);
CREATE INDEX ON tool_days (model, until);
CREATE INDEX ON tool_days (repo, tool) WHERE day = -1;

-- One job's catalog must not hide what fails in a job that has none in force.
CREATE VIEW failing_unlisted AS
SELECT repo, tool, target_host FROM cases WHERE is_failing AND NOT is_gone
    AND (SELECT NOT listed_jobs && ARRAY['', job] FROM repos WHERE repo = cases.repo);

-- A repo's tools are its catalogs'. With no catalog, they are those that its main line has tested.
CREATE VIEW current_tools AS
SELECT repo, tool, target_host FROM listed_tools UNION TABLE failing_unlisted
UNION SELECT repo, tool, target_host FROM tool_days
WHERE day = -1 AND (SELECT listed_at IS NULL FROM repos WHERE repo = tool_days.repo);

-- Each report and ruling, and each report as the list shows it after its rulings.
CREATE TABLE report_records (report_id label, position bigint, PRIMARY KEY (report_id, position));
CREATE TABLE reports (
    report_id label PRIMARY KEY, suite label, model label, name label,
    received_at bigint, position bigint, listed bytea, created_at bigint
);
CREATE INDEX ON reports (received_at, position);
