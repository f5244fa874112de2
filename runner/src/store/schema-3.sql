-- What format 3 adds to format 2. It changes nothing that was there.

-- One row: what the last run was asked to do and whether it ended, as JSON. See record.rs.
CREATE TABLE run_record (record TEXT NOT NULL);

-- Rows of `grounds` from before a merge. They count again once a run has found them unchanged.
CREATE TABLE unreviewed_grounds (digest TEXT PRIMARY KEY, inputs TEXT NOT NULL);
