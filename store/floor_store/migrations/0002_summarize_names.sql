-- An index entry for each event's model and case slows every append, and a read seldom names one
-- without its repo, tool or run. A Bloom filter for each stretch of the log finds a rare name.
DROP INDEX floor.log_by_model, floor.log_by_case;
CREATE INDEX log_by_names ON floor.log USING brin (
    model text_bloom_ops (n_distinct_per_range = 100),
    case_id text_bloom_ops (n_distinct_per_range = 1500)
) WITH (autosummarize = on);
