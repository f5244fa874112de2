// The results of a run: the mutants most like real bugs first, then each file with its mutants.

// Worst first, which is also the order in which they colour a line.
const OUTCOMES = {
  survived: { label: "survived", meaning: "The tests pass with this fault in place." },
  no_coverage: { label: "not covered", meaning: "No test runs this code." },
  killed: { label: "killed", meaning: "A test fails, as it should." },
  timeout: { label: "timed out", meaning: "The tests hang, which counts as caught." },
  skipped: { label: "skipped", meaning: "Left out by a pragma, setting or hook." },
};
const shown = new Set(["survived", "no_coverage"]);
// Lines of source on each side of a mutant.
const CONTEXT = 6;

for (const [index, file] of data.files.entries()) {
  file.lines = file.source.split("\n");
  for (const mutant of file.mutants) Object.assign(mutant, { file, fileIndex: index });
}
const everyMutant = data.files.flatMap((file) => file.mutants);

const having = (mutants, status) => mutants.filter((mutant) => mutant.status === status);
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

function bar(mutants) {
  const parts = ["killed", "timeout", "no_coverage", "survived"].map((status) => {
    const flexGrow = having(mutants, status).length;
    return flexGrow ? element("div", { className: status, style: `flex: ${flexGrow}` }) : null;
  });
  return element("div", { className: "bar" }, parts);
}

/** The mutant's lines, with one more on each side. */
function change({ file, start, end, replacement }) {
  const lines = (from, to) => file.lines.slice(Math.max(from - 1, 0), to);
  const head = file.lines[start.line - 1].slice(0, start.column - 1);
  const tail = file.lines[end.line - 1].slice(end.column - 1);
  const before = lines(start.line, end.line);
  const after = (head + replacement + tail).split("\n");
  // A range that takes in a line end reaches into a line that it leaves as it is.
  let last = end.line;
  for (; before.length && before.at(-1) === after.at(-1); last--) [before, after].forEach((side) => side.pop());
  const context = (number) => ["same", lines(number, number).filter((line) => line.trim())];
  return diff([context(start.line - 1), ["removed", before], ["added", after], context(last + 1)]);
}

function card(mutant) {
  const { file, fileIndex, start, status, killedBy } = mutant;
  const { doc, ask } = data.operators[mutant.operator] ?? {};
  const heading = [
    span("pill", OUTCOMES[status].label),
    element("a", { href: `#${fileIndex}:${start.line}` }, `${file.path}:${start.line}`),
    element("code", {}, mutant.operator),
    element("code", { className: "quiet push" }, `mbhmpi show ${mutant.id}`),
  ];
  return element(
    "article",
    { className: `card mutant ${status}` },
    element("div", { className: "row" }, heading),
    doc || ask ? element("p", {}, doc ?? "", " ", span("quiet", ask ?? "")) : null,
    change(mutant),
    killedBy ? element("p", { className: "quiet" }, "Caught by ", element("code", {}, killedBy)) : null,
  );
}

function overview() {
  const mutants = everyMutant.filter((mutant) => shown.has(mutant.status));
  const severity = (mutant) => Object.keys(OUTCOMES).indexOf(mutant.status);
  mutants.sort((a, b) => severity(a) - severity(b) || a.rank - b.rank);
  const advice = mutants.length
    ? "Survivors come first, and of those the ones most like real bugs."
    : "No mutant has the outcomes that are ticked above.";
  return [
    element("h2", {}, count(mutants.length, "mutant")),
    element("p", { className: "quiet" }, advice),
    paged(mutants, card),
  ];
}

function sourceLine(pieces, number, mutants, isOpen) {
  const cards = element("div", {});
  const toggle = () => fill(cards, cards.firstChild ? [] : paged(mutants, card));
  const statuses = Object.keys(OUTCOMES).filter((status) => having(mutants, status).length);
  const pills = statuses.map((status) =>
    element(
      "button",
      { className: `pill ${status}`, onclick: toggle },
      `${having(mutants, status).length} ${OUTCOMES[status].label}`,
    ),
  );
  const className = statuses.length ? `line marked ${statuses[0]}` : "line";
  const line = element("div", { className, id: `line-${number}` }, element("code", {}, pieces), pills);
  line.dataset.number = number;
  if (isOpen) toggle();
  return mutants.length ? [line, cards] : line;
}

/** The file, with long stretches that hold no shown mutant folded away. */
function source(file, openLine) {
  const visible = file.mutants.filter((mutant) => shown.has(mutant.status));
  const byLine = Map.groupBy(visible, (mutant) => mutant.start.line);
  const lines = highlight(file.source.replace(/\n$/, ""));
  const drawLine = (number) => sourceLine(lines[number - 1], number, byLine.get(number) ?? [], number === openLine);
  const near = new Set([...byLine.keys(), openLine].flatMap((line) => range(line - CONTEXT, line + CONTEXT)));
  const stretches = [];
  for (const number of range(1, lines.length)) {
    if (number === 1 || near.has(number) !== near.has(number - 1)) stretches.push([]);
    stretches.at(-1).push(number);
  }
  const rows = stretches.map((numbers) => {
    if (near.has(numbers[0]) || numbers.length <= CONTEXT) return numbers.map(drawLine);
    const onclick = ({ target }) => target.replaceWith(element("div", {}, numbers.map(drawLine)));
    return element("button", { className: "fold", onclick }, `Show ${count(numbers.length, "line")}`);
  });
  return [element("h2", {}, file.path), element("div", { className: "card source" }, rows)];
}

/** The address ends in #FILE or #FILE:LINE, with the file's index. */
function draw() {
  const [index, line] = location.hash.slice(1).split(":").map((part) => parseInt(part));
  const current = data.files[index];
  const links = data.files.map((file, index) =>
    navigationLink(index, file === current, span("", file.path), span("quiet", file.score), bar(file.mutants)),
  );
  fill(byId("files"), navigationLink("", !current, "Overview"), links);
  fill(byId("view"), current ? source(current, line) : overview()).scrollTop = 0;
  byId(`line-${line}`)?.scrollIntoView({ block: "center" });
}

function filter([status, { label, meaning }]) {
  const onchange = ({ target }) => {
    target.checked ? shown.add(status) : shown.delete(status);
    draw();
  };
  return element(
    "label",
    { title: meaning },
    element("input", { type: "checkbox", checked: shown.has(status), onchange }),
    span(`pill ${status}`, `${having(everyMutant, status).length} ${label}`),
  );
}

const pending = data.pending ? `, and ${data.pending} not tested yet` : "";
fill(byId("score"), data.score ? `The tests catch ${data.score} of the mutants` : "No mutant was judged");
fill(byId("summary"), `${count(everyMutant.length, "mutant")} in ${count(data.files.length, "file")}`, pending);
fill(byId("overall"), bar(everyMutant));
fill(byId("filters"), span("quiet", "Show"), Object.entries(OUTCOMES).map(filter));
addEventListener("hashchange", draw);
draw();
