-- How many of each service's model spans could be judged.
CREATE TABLE floor.traces (
    service text COLLATE "C" PRIMARY KEY,
    judged bigint NOT NULL,
    unjudged bigint NOT NULL,
    shown_at bigint,  -- when a span last showed both its tools and its reply
    first_unjudged_at bigint,
    last_unjudged_at bigint,
    setting text  -- what the last unjudged span lacked
);

-- The open notices that each receiver has been told of.
CREATE TABLE floor.receivers (
    receiver bigint PRIMARY KEY,  -- a hash of its URL, which holds secrets
    told jsonb NOT NULL DEFAULT '{}',  -- each notice's message, by its id
    is_failing boolean NOT NULL DEFAULT false
);
