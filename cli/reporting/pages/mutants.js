// The mutants of a run, and the card that shows one.

// Worst first, which is also the order in which they colour a line.
const OUTCOMES = {
  survived: { label: "survived", meaning: "The tests pass with this fault in place." },
  no_coverage: { label: "not covered", meaning: "No test runs this code." },
  accepted: { label: "accepted", meaning: "The tests miss it, and mbhmpi-accepted.toml says why that is fine." },
  killed: { label: "killed", meaning: "A test fails, as it should." },
  timeout: { label: "timed out", meaning: "The tests hang, which counts as caught." },
  skipped: { label: "skipped", meaning: "Left out by a pragma, setting or hook." },
};
const TESTS_NAMED = 3;

// A mutant is a row of the data, in the order of `Row` in results.rs. Texts are given by number.
const textOf = (number) => data.texts[number];
const testLists = data.testLists.map((list) => list.map(textOf));
for (const file of data.files) {
  file.lines = file.source.split("\n");
  file.mutants = file.mutants.map((row) => {
    const [id, operator, status, rank, [line, column, endLine, endColumn], replacement, ...notes] = row;
    const [killedBy, cause, reason, isOutOfDate, tests, testCount, why, suggestion] = notes;
    return {
      ...{ id, file, rank, line, column, endLine, endColumn, replacement, isOutOfDate, testCount },
      operator: textOf(operator),
      outcome: reason === null ? status : "accepted",
      killedBy: textOf(killedBy),
      cause: textOf(cause),
      reason: textOf(reason),
      tests: testLists[tests],
      why: textOf(why),
      suggestion: data.suggestions[suggestion],
    };
  });
  file.counts = countsOf(file.mutants);
}
const everyMutant = data.files.flatMap((file) => file.mutants);
const mutantsById = new Map(everyMutant.map((mutant) => [mutant.id, mutant]));
for (const gap of data.gaps) {
  gap.mutants = gap.mutants.map((id) => Object.assign(mutantsById.get(id), { gap }));
}

/** The mutant whose id is `start`, or the only one whose id begins so. */
function mutantWithId(start) {
  const [only, other] = start ? everyMutant.filter(({ id }) => id.startsWith(start)) : [];
  return mutantsById.get(start) ?? (other ? undefined : only);
}

function countsOf(mutants) {
  const counts = Object.fromEntries(Object.keys(OUTCOMES).map((outcome) => [outcome, 0]));
  for (const { outcome } of mutants) counts[outcome]++;
  return counts;
}

/** The address of a mutant or a file. It keeps the outcomes that the reader chose. */
const placeAt = (fields) => ({ ...fields, show: address().show });

function isMatch(mutant) {
  if (!searchWords.length) return true;
  const { id, operator, file, line, outcome, killedBy, cause, reason, tests, gap, why, suggestion } = mutant;
  const { doc, ask } = data.operators[operator] ?? {};
  // Backticks are not shown, so nobody types them.
  const sentences = [doc, ask, gap?.summary, why].map((text) => text?.replaceAll("`", ""));
  const labels = [OUTCOMES[outcome].label, mutant.isOutOfDate ? "out of date" : null, `mbhmpi show ${id}`];
  const notes = [operator, `${file.path}:${line}`, killedBy, cause, reason, suggestion?.file, suggestion?.code];
  return holdsAllWords([...labels, ...notes, ...sentences, ...hunksOf(mutant).flatMap(([, lines]) => lines), ...tests]);
}

/** The mutant's lines, with one more on each side. */
function hunksOf({ file, line, column, endLine, endColumn, replacement }) {
  const lines = (from, to) => file.lines.slice(Math.max(from - 1, 0), to);
  const head = file.lines[line - 1].slice(0, column - 1);
  const tail = file.lines[endLine - 1].slice(endColumn - 1);
  const before = lines(line, endLine);
  const after = (head + replacement + tail).split("\n");
  // A range that takes in a line end reaches into a line that it leaves as it is.
  let last = endLine;
  for (; before.length && before.at(-1) === after.at(-1); last--) [before, after].forEach((side) => side.pop());
  const context = (number) => ["same", lines(number, number).filter((text) => text.trim())];
  return [context(line - 1), ["removed", before], ["added", after], context(last + 1)];
}

function suggestedTest({ id, suggestion }, isOpen) {
  if (!suggestion) return null;
  const draw = () => [
    diffPanel(diffLines([["added", suggestion.code.split("\n")]])),
    quiet(data.caveat, " ", code(`mbhmpi suggest --write ${id}`), " adds it."),
  ];
  const summary = ["A test that kills it, for ", code(suggestion.file)];
  return element("div", { className: "suggestion" }, folded(`test-${id}`, summary, draw, isOpen || holdsAnyWord([suggestion.code])));
}

/** The tests that run a missed mutant's line, and so are the place for an assertion. */
function testsOf({ id, tests, testCount }) {
  if (!tests.length) return null;
  const list = (names) => element("ul", { className: "tests" }, names.map((name) => element("li", {}, code(name))));
  const [named, others] = [tests.slice(0, TESTS_NAMED), tests.slice(TESTS_NAMED)];
  const unnamed = testCount > tests.length ? quiet(`and ${testCount - tests.length} more`) : null;
  const summary = count(testCount - named.length, "more test");
  return [
    quiet(testCount === 1 ? "This test runs the line:" : "These tests run the line:"),
    list(named),
    others.length ? folded(`tests-${id}`, summary, () => [list(others), unnamed], holdsAnyWord(others)) : unnamed,
  ];
}

function card(mutant, { showsTests = true } = {}) {
  const { id, file, line, outcome, killedBy, cause, reason, why } = mutant;
  const { doc, ask } = data.operators[mutant.operator] ?? {};
  const isMarked = address().mutant === id;
  const heading = [
    span("pill", OUTCOMES[outcome].label),
    mutant.isOutOfDate ? element("span", { className: "pill stale", title: data.outOfDate }, "out of date") : null,
    element("a", { id: `link-${id}`, href: href(placeAt({ mutant: id })) }, `${file.path}:${line}`),
    code(mutant.operator),
    element("code", { className: "quiet push" }, `mbhmpi show ${id}`),
  ];
  return element(
    "article",
    { id: `mutant-${id}`, className: `card mutant ${outcome}`, ariaCurrent: isMarked ? "true" : null },
    element("div", { className: "row" }, heading),
    doc || ask ? element("p", {}, prose(doc ?? ""), " ", span("quiet", prose(ask ?? ""))) : null,
    diffPanel(diffLines(hunksOf(mutant))),
    why ? element("p", { className: "why" }, prose(why)) : null,
    suggestedTest(mutant, showsTests),
    reason === undefined ? null : element("p", {}, span("quiet", "Accepted: "), reason),
    killedBy ? quiet("Caught by ", code(killedBy)) : null,
    cause ? quiet(cause) : null,
    showsTests ? testsOf(mutant) : null,
  );
}
