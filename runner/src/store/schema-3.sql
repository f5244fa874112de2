-- What format 3 adds to format 2. It changes nothing that was there.

-- One row: what the last run was asked to do and whether it ended, as JSON. See record.rs.
CREATE TABLE run_record (record TEXT NOT NULL);

-- Rows of `grounds` from before a merge. They count again once a run has found them unchanged.
CREATE TABLE unreviewed_grounds (digest TEXT PRIMARY KEY, inputs TEXT NOT NULL);

-- The edits of a mutant that makes several, as JSON: each mutation with its range in the text.
CREATE TABLE higher_order (id TEXT PRIMARY KEY, edits TEXT NOT NULL);

-- The tests that skip only when a survivor is in place, as JSON.
CREATE TABLE skips (id TEXT PRIMARY KEY, tests TEXT NOT NULL);

-- A suite's tests as JSON, in the order in which `killers` counts them, and the grounds of the suite.
CREATE TABLE suites (digest TEXT PRIMARY KEY, grounds TEXT NOT NULL, tests TEXT NOT NULL);

-- Every test that runs a mutant and every test that kills it, as JSON lists of positions in a suite.
CREATE TABLE killers (id TEXT PRIMARY KEY, suite TEXT NOT NULL, covered_by TEXT NOT NULL, killed_by TEXT NOT NULL);

-- The stamps of the entries of mbhmpi-accepted.toml whose mutant a run has seen killed.
CREATE TABLE outlived (stamp TEXT PRIMARY KEY);

-- Why a mutant was missed, as JSON. See suggest/study.rs. It stands while its verdict rests on the same.
CREATE TABLE studies (id TEXT PRIMARY KEY, rests_on TEXT NOT NULL, study TEXT NOT NULL);
