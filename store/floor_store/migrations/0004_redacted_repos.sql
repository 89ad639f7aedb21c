-- Each append with rejects asks which repos have a redaction, and there may be many redactions.
ALTER TABLE floor.redacted ADD repo text COLLATE "C";  -- null until the event is seen in the log
CREATE INDEX redacted_by_repo ON floor.redacted (repo);
