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

for (const [index, file] of data.files.entries()) {
  file.lines = file.source.split("\n");
  for (const mutant of file.mutants) Object.assign(mutant, { file, fileIndex: index });
}
const everyMutant = data.files.flatMap((file) => file.mutants);

const having = (mutants, status) => mutants.filter((mutant) => mutant.status === status);

/** The share that the tests catch, rounded down so that 100% means all. Null if none was judged. */
function score(mutants) {
  const judged = mutants.length - having(mutants, "skipped").length;
  const caught = having(mutants, "killed").length + having(mutants, "timeout").length;
  return judged ? `${Math.floor((1000 * caught) / judged) / 10}%` : null;
}

function bar(mutants) {
  const parts = ["killed", "timeout", "no_coverage", "survived"].map((status) => {
    const flexGrow = having(mutants, status).length;
    return flexGrow ? element("div", { className: status, style: `flex: ${flexGrow}` }) : null;
  });
  return element("div", { className: "bar" }, parts);
}

function change({ file, start, end, replacement }) {
  const before = file.lines.slice(start.line - 1, end.line);
  const after = before[0].slice(0, start.column - 1) + replacement + before.at(-1).slice(end.column - 1);
  const hunks = [["removed", before.join("\n")], ["added", after]];
  return diff(hunks.filter(([, text]) => text.trim()));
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
  const rank = (mutant) => Object.keys(OUTCOMES).indexOf(mutant.status);
  const isMined = (mutant) => data.operators[mutant.operator]?.isMined ?? false;
  mutants.sort((a, b) => rank(a) - rank(b) || isMined(b) - isMined(a) || b.weight - a.weight);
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

function source(file, openLine) {
  const visible = file.mutants.filter((mutant) => shown.has(mutant.status));
  const byLine = Map.groupBy(visible, (mutant) => mutant.start.line);
  const lines = highlight(file.source.replace(/\n$/, "")).map((pieces, index) =>
    sourceLine(pieces, index + 1, byLine.get(index + 1) ?? [], index + 1 === openLine),
  );
  return [element("h2", {}, file.path), element("div", { className: "card source" }, lines)];
}

/** The address ends in #FILE or #FILE:LINE, with the file's index. */
function draw() {
  const [index, line] = location.hash.slice(1).split(":").map((part) => parseInt(part));
  const current = data.files[index];
  const links = data.files.map((file, index) =>
    navigationLink(index, file === current, span("", file.path), span("quiet", score(file.mutants)), bar(file.mutants)),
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

const total = score(everyMutant);
const pending = data.pending ? `, and ${data.pending} not tested yet` : "";
fill(byId("score"), total ? `The tests catch ${total} of the mutants` : "No mutant was judged");
fill(byId("summary"), `${count(everyMutant.length, "mutant")} in ${count(data.files.length, "file")}`, pending);
fill(byId("overall"), bar(everyMutant));
fill(byId("filters"), span("quiet", "Show"), Object.entries(OUTCOMES).map(filter));
addEventListener("hashchange", draw);
draw();
