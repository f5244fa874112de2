-- The mutants that the last run listed, and the sources that they are places in.
CREATE TABLE files (
    name TEXT PRIMARY KEY,
    source BLOB NOT NULL,
    digest TEXT NOT NULL -- of the source and its mutants, so that a rerun need not write them
);
CREATE TABLE mutants (
    id TEXT PRIMARY KEY,
    file TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,
    "column" INTEGER NOT NULL,
    start INTEGER NOT NULL, -- in the file's bytes
    "end" INTEGER NOT NULL,
    text_start INTEGER NOT NULL, -- in its text as UTF-8
    text_end INTEGER NOT NULL,
    replacement TEXT NOT NULL,
    operator TEXT NOT NULL,
    rule TEXT NOT NULL,
    keyword TEXT NOT NULL,
    weight REAL NOT NULL,
    is_skipped INTEGER NOT NULL
);
CREATE INDEX mutants_by_file ON mutants (file);
CREATE TABLE operators (name TEXT PRIMARY KEY, doc TEXT, ask TEXT, is_mined INTEGER NOT NULL);

-- Lists of inputs, as JSON, by the fingerprint that they had. A list is deleted once it has another.
CREATE TABLE grounds (digest TEXT PRIMARY KEY, inputs TEXT NOT NULL);

-- A verdict stands while both of its grounds do. After that, it only names a test to try first.
CREATE TABLE verdicts (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    killed_by TEXT,
    command TEXT, -- the hook's
    is_confirmed INTEGER NOT NULL,
    environment TEXT NOT NULL,
    code TEXT NOT NULL,
    witnesses TEXT -- grounds on which a survivor needs no test, if a new baseline gives the same
);
CREATE VIEW standing AS SELECT * FROM verdicts
    WHERE environment IN (SELECT digest FROM grounds) AND code IN (SELECT digest FROM grounds);

-- The grounds on which the tests last passed with no mutant.
CREATE TABLE baseline (environment TEXT NOT NULL, code TEXT NOT NULL);
