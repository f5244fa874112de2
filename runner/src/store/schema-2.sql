-- What format 2 adds to format 1. It changes nothing that was there, so a reader that may not write
-- makes these tables temporary, and a run makes them for good.

-- The source files whose mutants are not in `mutants` as the file now is.
CREATE TABLE unlisted (name TEXT PRIMARY KEY);

-- The files that a run began to test again, and did not finish.
CREATE TABLE unfinished (name TEXT PRIMARY KEY);

-- One row: the digest of the project's Python files when the last run began.
CREATE TABLE last_run (python_files TEXT NOT NULL);

CREATE TABLE details (
    id TEXT PRIMARY KEY,
    reason TEXT, -- of a kill that names no test
    tests TEXT NOT NULL, -- the first of the tests that run a survivor's line, as JSON
    test_count INTEGER NOT NULL
);

-- What a type checker said of a survivor. It stands while its fingerprint is in `grounds`.
CREATE TABLE type_checks (
    id TEXT PRIMARY KEY,
    command TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    rejection TEXT -- NULL if it found no new error
);
