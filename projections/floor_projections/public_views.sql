-- What people may query. A release may add columns at the end, and changes none.
-- They are replaced and never dropped, so that grants on them outlast a rebuild.

CREATE SCHEMA IF NOT EXISTS granite_floor;

CREATE OR REPLACE VIEW granite_floor.results AS
SELECT position, to_timestamp(time / 1e6) AS time,
    run_id, repo, nullif(job, '') AS job, model, mode,
    tool, nullif(target_host, '') AS target_host, case_id, persona,
    CASE WHEN category IS NULL THEN 'pass' ELSE 'fail' END AS outcome,
    category AS fail_category, latency AS latency_ms,
    nullif(branch, '') AS branch, nullif(commit, '') AS commit,
    is_main AND mode = 'ci' AS main_line, retracted
FROM results JOIN slices ON slices.id = slice;

CREATE OR REPLACE VIEW granite_floor.runs AS
SELECT run_id, repo, nullif(job, '') AS job, model, mode,
    nullif(branch, '') AS branch, nullif(commit, '') AS commit, scope,
    total, passed, to_timestamp(started_at / 1e6) AS started_at,
    to_timestamp(ended_at / 1e6) AS ended_at,
    finished AS complete, is_main AND mode = 'ci' AS main_line, retracted
FROM slices;

CREATE OR REPLACE VIEW granite_floor.tools AS
SELECT repo, tool, nullif(target_host, '') AS target_host, model,
    persona, mode, sum(total)::bigint AS total, sum(passed)::bigint AS passed,
    to_timestamp(max(last_seen) / 1e6) AS last_seen
FROM cell_totals GROUP BY repo, tool, target_host, model, persona, mode;
