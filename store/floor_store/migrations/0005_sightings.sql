-- The traced calls in the log, so that another span that shows one of them stores nothing.
CREATE TABLE floor.sightings (
    mark text COLLATE "C" NOT NULL,  -- the sighting's `grade`; a second row has a unique `call`
    ended bigint NOT NULL,
    repo text COLLATE "C" NOT NULL,
    sighting bytea NOT NULL
);
CREATE INDEX sightings_by_mark ON floor.sightings (mark, ended);

-- Finds a span that is sent again. Its events' case ids are its id of 16 digits, a dash and a place.
CREATE INDEX log_by_span ON floor.log (left(case_id, 32)) WHERE substr(case_id, 17, 1) = '-';
