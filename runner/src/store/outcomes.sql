-- Each listed mutant with all that is known of it. The view is no part of the stored format.
CREATE TEMP VIEW outcomes AS
SELECT mutants.rowid AS position, mutants.*, reason, details.tests, test_count, skips.tests AS skipping,
    CASE WHEN is_skipped THEN 'skipped' WHEN code = 'unchecked' THEN NULL
        WHEN rejection IS NOT NULL THEN 'killed' ELSE status END AS status,
    coalesce(rejection, killed_by) AS killed_by,
    -- The status of a missed mutant that waits for its check.
    iif(code = 'unchecked' AND NOT is_skipped AND file NOT IN (SELECT name FROM unlisted)
        AND EXISTS (SELECT 1 FROM grounds WHERE digest = environment), status, NULL) AS unchecked,
    file NOT IN (SELECT name FROM unlisted) AND (is_skipped OR (
        EXISTS (SELECT 1 FROM grounds WHERE digest = environment)
        AND EXISTS (SELECT 1 FROM grounds WHERE digest = code)
        AND (rejection IS NULL OR EXISTS (SELECT 1 FROM grounds WHERE digest = fingerprint))
    )) AS is_current
FROM mutants LEFT JOIN verdicts USING (id) LEFT JOIN details USING (id) LEFT JOIN skips USING (id)
LEFT JOIN type_checks ON type_checks.id = mutants.id AND status = 'survived';
