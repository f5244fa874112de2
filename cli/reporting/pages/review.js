// Mined operators with the fixes behind them, the project's own mistakes first.
//
// The address has `list` or `keyword` for which operators to show, `order`, and `q` for a search.

const WEIGHT = "About the chance that its mutant is the bug, in a function that has one.";
const LISTS = {
  all: { label: "All operators", has: () => true },
  specific: { label: "Specific", has: (operator) => operator.specific },
  undecided: { label: "Undecided", has: (operator) => !decisionOn(operator) },
  picked: { label: "Picked", has: (operator) => decisionOn(operator) === "picked" },
  rejected: { label: "Rejected", has: (operator) => decisionOn(operator) === "rejected" },
};
// Lines of a diff that are shown on each side of the edit, and the fewest that are worth folding.
const CONTEXT = 3;
const SHORTEST_FOLD = 4;

const byKeyword = Map.groupBy(data.operators, (operator) => operator.keyword);

const textsOf = ({ citation, title, path, hunks }) => [citation, title, path, ...hunks.flatMap(([, lines]) => lines)];

const suspectsOf = ({ suspects = [] }) => suspects.map(({ path, line, code }) => `${path}:${line}  ${code}`);

/** A word counts for most in an operator's name, then in its definition, and for least in a diff. */
const relevance = ({ name, text }) =>
  searchWords.reduce((sum, word) => sum + (holds([name], word) ? 2 : Number(holds([text], word))), 0);

const isMatch = (operator) =>
  !searchWords.length || holdsAllWords([operator.text, ...suspectsOf(operator), ...operator.evidence.flatMap(textsOf)]);

function currentList() {
  const { list, keyword } = address();
  return byKeyword.has(keyword) ? null : Object.hasOwn(LISTS, list) ? list : "all";
}

function shownOperators() {
  const order = byId("order").value;
  const operators = byKeyword.get(address().keyword) ?? data.operators.filter(LISTS[currentList()].has);
  return operators.filter(isMatch).sort((a, b) => (order ? b[order] - a[order] : relevance(b) - relevance(a)));
}

/** A fix, with the edit that the operator learned marked, and what lies far from it folded. */
function fixDiff(id, { hunks, edit }) {
  const lines = diffLines(hunks);
  const isChanged = (line) => !line.classList.contains("same");
  const wanted = lines.flatMap((line, index) => {
    const isWanted = edit.length ? edit.includes(index) : isChanged(line);
    return isWanted || holdsAnyWord([line.textContent]) ? [index] : [];
  });
  if (lines.some((line, index) => isChanged(line) && !edit.includes(index))) {
    for (const index of edit) lines[index].classList.add("edit");
  }
  const isNear = (index) => wanted.some((other) => Math.abs(other - index) <= CONTEXT);
  const stretches = [];
  for (const index of lines.keys()) {
    if (index === 0 || isNear(index) !== isNear(index - 1)) stretches.push({ first: index, lines: [] });
    stretches.at(-1).lines.push(lines[index]);
  }
  return diffPanel(
    stretches.map(({ first, lines }) => {
      if (isNear(first) || lines.length < SHORTEST_FOLD) return lines;
      const changes = lines.filter(isChanged).length;
      const summary = count(lines.length, "more line") + (changes ? `, ${changes} of them changed` : "");
      return folded(`${id}-line-${first}`, summary, () => lines);
    }),
  );
}

const isLinked = ({ link }) => /^https?:\/\//.test(link);

function evidence(id, fix) {
  const { citation, link, title, path } = fix;
  const source = isLinked(fix) ? element("a", { id, href: link, target: "_blank", rel: "noreferrer" }, citation) : citation;
  const heading = [span("", source), " ", span("", title), " ", element("code", { className: "quiet push" }, path)];
  return element("div", { className: "evidence" }, element("div", { className: "row" }, heading), fixDiff(id, fix));
}

/** Whether the last decision took its operator off the list, so that another lies under the pointer. */
let hasListShifted = false;

/** The second half of a double click, or a key that is held down, is not meant for that other one. */
function ignoreRepeat(event) {
  const isRepeat = event.detail > 1 || (event.repeat && event.key === "Enter");
  hasListShifted &&= isRepeat;
  if (!hasListShifted) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Decides on one operator. If that takes it off the list, the focus passes to the next. */
function toggle(operator, decision, control) {
  const operators = shownOperators();
  const index = operators.indexOf(operator);
  decide([operator], decisionOn(operator) === decision ? undefined : decision);
  hasListShifted = !shownOperators().includes(operator);
  const focused = !hasListShifted ? operator : (operators[index + 1] ?? operators[index - 1]);
  redraw(focused ? `${control}-${focused.name}` : "undo");
}

function card(operator) {
  const { name, support, places, parent, own_names: ownNames } = operator;
  const decision = decisionOn(operator);
  const pick = { id: `pick-${name}`, type: "checkbox", onchange: () => toggle(operator, "picked", "pick") };
  const reject = { id: `reject-${name}`, className: "reject", onclick: () => toggle(operator, "rejected", "reject") };
  const heading = [
    element("label", {}, element("input", { ...pick, checked: decision === "picked" }), code(name)),
    parent ? span("quiet", `a case of ${parent}`) : null,
    span("pill support push", count(support, "fix", "fixes")),
    Number.isInteger(places) ? span("pill", `fires at ${count(places, "place")} today`) : null,
    element("span", { className: "pill", title: WEIGHT }, `weight ${operator.weight}`),
    element("button", { ...reject, ariaPressed: decision === "rejected" }, decision === "rejected" ? "Rejected" : "Reject"),
  ];
  const [first, ...others] = operator.evidence;
  const [suspects, isSample] = [suspectsOf(operator), operator.evidence.length < support];
  const moreDiffs = () => others.map((fix, index) => evidence(`fix-${index + 1}-${name}`, fix));
  const definition = () => element("pre", { className: "panel definition" }, operator.text);
  // What is folded opens when the search finds a word nowhere else.
  const unseen = (texts) => searchWords.filter((word) => !holds(texts, word));
  const inView = [name, operator.doc, operator.ask, operator.rewrite, ...suspects, ...(first ? textsOf(first) : [])];
  const inOthers = others.flatMap(textsOf);
  const opensOthers = unseen(inView).some((word) => holds(inOthers, word));
  return element(
    "article",
    { id: `operator-${name}`, className: `card operator ${decision ?? ""}` },
    element("div", { className: "row" }, heading),
    element("p", {}, prose(operator.doc), " ", span("quiet", prose(operator.ask))),
    ownNames?.length ? quiet("The project's own names: ", prose(ownNames.map((own) => `\`${own}\``).join(", "))) : null,
    element("pre", { className: "panel definition rewrite" }, operator.rewrite),
    suspects.length ? quiet("The code still has this mistake's form at:") : null,
    suspects.length ? element("ul", { className: "suspects" }, suspects.map((text) => element("li", {}, code(text)))) : null,
    first && isSample ? quiet(`A sample of ${count(operator.evidence.length, "diff")} from its ${count(support, "fix", "fixes")}:`) : null,
    first ? evidence(`fix-0-${name}`, first) : null,
    others.length ? folded(`diffs-${name}`, count(others.length, "more diff"), moreDiffs, opensOthers) : null,
    folded(`definition-${name}`, "Definition", definition, unseen([...inView, ...inOthers]).length > 0),
  );
}

function drawNavigation() {
  const { q, order, keyword: currentKeyword } = address();
  const link = (id, fields, isCurrent, label, operators) => {
    const number = span("quiet", String(operators.filter(isMatch).length));
    return navigationLink(id, { ...fields, q, order }, isCurrent, label, number);
  };
  const lists = Object.entries(LISTS).map(([list, { label, has }]) =>
    link(`list-${list}`, { list }, list === currentList(), label, data.operators.filter(has)),
  );
  const keywords = [...byKeyword.keys()].sort().map((keyword) =>
    link(`keyword-${keyword}`, { keyword }, keyword === currentKeyword, code(keyword), byKeyword.get(keyword)),
  );
  fill(byId("lists"), lists, element("hr", {}), keywords);
}

function drawFooter() {
  const [picked, rejected] = ["picked", "rejected"].map((decision) => decided(decision).length);
  const warning = areDecisionsKept ? "" : ". This browser will not keep that, so download it before you leave";
  fill(byId("picked"), `${picked} picked`, rejected ? `, ${rejected} rejected` : "", warning);
  byId("download").disabled = picked === 0;
  byId("clear").disabled = !shownOperators().some(LISTS.picked.has);
  byId("download-rejected").disabled = rejected === 0;
  byId("undo").disabled = earlierDecisions.length === 0;
}

function draw() {
  readSearch();
  byId("order").value = ["support", "weight"].includes(address().order) ? address().order : "";
  drawNavigation();
  drawFooter();
  const operators = shownOperators();
  markWords(fill(main, operators.length ? paged("more", operators, card) : quiet("No operator to show.")));
}

const NO_LINKS =
  " Some fixes have no link, as their source has no web address. To get links, name a clone as " +
  "`OWNER/NAME=PATH`, give it a remote called `origin`, or give each line of a .jsonl a `link`.";
const MASKS =
  " Strings, comments and long numbers that may hold a secret are masked, and equal masks in one diff " +
  "are equal values. `--keep-strings` shows them.";
const hasMasks = data.operators.some(({ evidence }) => evidence.flatMap(textsOf).some((text) => text.includes("<masked")));
const hasAllLinks = data.operators.every((operator) => operator.evidence.every(isLinked));
fill(byId("heading"), count(data.operators.length, "mined operator"));
fill(
  byId("sources"),
  `From ${data.sources.join(", ") || "no fix"}. Each diff is a real fix; its operator plants the mistake again.`,
  hasMasks ? prose(MASKS) : null,
  hasAllLinks ? null : prose(NO_LINKS),
);
byId("search").oninput = searchAgain;
byId("order").onchange = ({ target }) => {
  amendAddress({ order: target.value || undefined });
  searchAgain();
};
byId("pick-shown").onclick = () => {
  // A rejection is undone one at a time, unless the rejected ones are what is shown.
  const isOpen = (operator) => currentList() === "rejected" || decisionOn(operator) !== "rejected";
  decide(shownOperators().filter(isOpen), "picked");
  redraw();
};
byId("clear").onclick = () => {
  decide(shownOperators().filter(LISTS.picked.has), undefined);
  redraw("undo");
};
byId("undo").onclick = () => {
  undo();
  redraw(earlierDecisions.length ? "undo" : "pick-shown");
};
byId("download").onclick = () => download("picked.mbr", pickedPack());
byId("download-rejected").onclick = () => download("picked.rejected.mbr", rejectedPack());
for (const kind of ["click", "keydown"]) main.addEventListener(kind, ignoreRepeat, { capture: true });
// On a narrow screen the footer lies over the list, and the focus must not scroll beneath it.
new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--footer-height", `${target.offsetHeight}px`),
).observe(document.querySelector("footer"));
// The same page may be open in another tab.
addEventListener("storage", ({ storageArea }) => {
  if (storageArea !== localStorage) return;
  loadDecisions();
  redraw();
});
start(draw);
