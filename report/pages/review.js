// Mined operators by keyword, with the fixes behind them. The picked ones are saved as a .mbr.

const WEIGHT = "About the chance that its mutant is the bug, in a function that has one.";

const picked = new Set();
const byKeyword = Map.groupBy(data.operators, (operator) => operator.keyword);

function shownOperators() {
  const query = byId("search").value.toLowerCase();
  const order = byId("order").value;
  return (byKeyword.get(location.hash.slice(1)) ?? data.operators)
    .filter(({ text, evidence }) => [text, ...evidence.map((fix) => fix.title)].join("\n").toLowerCase().includes(query))
    .sort((a, b) => b[order] - a[order]);
}

/** The picked operators, and each rule that applies one of them. */
function pack() {
  const operators = data.operators.filter((operator) => picked.has(operator));
  const rules = data.rules.flatMap(({ name, template }) => {
    const applied = operators.filter((operator) => operator.rule === name);
    const set = applied.map((operator) => operator.name).join("\n    | ");
    return set ? [`rule ${name} {\n  match ${template}\n  apply ${set} at k\n}`] : [];
  });
  return [...operators.map((operator) => operator.text.trim()), ...rules].join("\n\n") + "\n";
}

function download() {
  const href = URL.createObjectURL(new Blob([pack()], { type: "text/plain" }));
  element("a", { href, download: "picked.mbr" }).click();
}

function evidence({ citation, link, title, path, hunks }) {
  const isWeb = /^https?:\/\//.test(link);
  const source = isWeb ? element("a", { href: link, target: "_blank", rel: "noreferrer" }, citation) : citation;
  const heading = [span("", source), span("", title), element("code", { className: "quiet push" }, path)];
  return element("div", { className: "evidence" }, element("div", { className: "row" }, heading), diff(hunks));
}

function card(operator) {
  const onchange = ({ target }) => {
    target.checked ? picked.add(operator) : picked.delete(operator);
    drawFooter();
  };
  const box = element("input", { type: "checkbox", checked: picked.has(operator), onchange });
  const heading = [
    element("label", {}, box, element("code", {}, operator.name)),
    operator.parent ? span("quiet", `a case of ${operator.parent}`) : null,
    span("pill support push", `${operator.support} ${operator.support === 1 ? "fix" : "fixes"}`),
    element("span", { className: "pill", title: WEIGHT }, `weight ${operator.weight}`),
  ];
  const [first, ...others] = operator.evidence.map(evidence);
  const folded = (summary, content) => element("details", {}, element("summary", {}, summary), content);
  return element(
    "article",
    { className: "card operator" },
    element("div", { className: "row" }, heading),
    element("p", {}, operator.doc, " ", span("quiet", operator.ask)),
    element("pre", { className: "panel definition rewrite" }, operator.rewrite),
    first ?? null,
    others.length ? folded(count(others.length, "more diff"), others) : null,
    folded("Definition", element("pre", { className: "panel definition" }, operator.text)),
  );
}

function drawFooter() {
  fill(byId("picked"), `${picked.size} picked`);
  byId("download").disabled = byId("clear").disabled = picked.size === 0;
}

function draw() {
  const current = location.hash.slice(1);
  const link = (hash, isCurrent, label, { length }) =>
    navigationLink(hash, isCurrent, label, span("quiet", String(length)));
  const keywords = [...byKeyword.keys()].sort();
  fill(
    byId("keywords"),
    link("", !byKeyword.has(current), "All keywords", data.operators),
    keywords.map((word) => link(word, word === current, element("code", {}, word), byKeyword.get(word))),
  );
  const cards = paged(shownOperators(), card);
  fill(byId("operators"), cards.length ? cards : element("p", { className: "quiet" }, "No operator to show."));
  drawFooter();
}

function redrawAfter(action) {
  return () => {
    action();
    draw();
  };
}

fill(byId("heading"), count(data.operators.length, "mined operator"));
fill(byId("sources"), `From ${data.sources.join(", ") || "no fix"}. Each diff is a real fix; its operator plants the mistake again.`);
byId("search").oninput = byId("order").onchange = window.onhashchange = redrawAfter(() => {
  byId("operators").scrollTop = 0;
});
byId("pick-shown").onclick = redrawAfter(() => shownOperators().forEach((operator) => picked.add(operator)));
byId("clear").onclick = redrawAfter(() => picked.clear());
byId("download").onclick = download;
draw();
