// Which operators are picked and which rejected. The browser keeps that for each project, by what an
// operator rewrites, so it also holds for a page that is mined again.
//
// Two projects may have sources of one name. So a record holds the fixes of the pages that have
// written to it, and is a page's own if they share a fix.

const DECISIONS_VERSION = 2;
const sourceNames = JSON.stringify(data.sources.toSorted());
const savedDecisions = stored("localStorage", `mbhmpi reviews of ${sourceNames}`);
const ownFixes = new Set(data.fixes);
const earlierDecisions = [];

/** From an operator's key to "picked" or "rejected". */
let decisions;
let areDecisionsKept = true;

/** This project's record, and the others. */
function savedRecords() {
  const saved = savedDecisions.read();
  const records = saved?.version === DECISIONS_VERSION ? saved.records : [];
  const own = records.find(({ fixes }) => fixes.some((fix) => ownFixes.has(fix)));
  return [own, records.filter((record) => record !== own)];
}

/** The first format had one record for all the sources of these names. */
function decisionsOfVersion1() {
  const saved = stored("localStorage", `mbhmpi review of ${sourceNames}`).read();
  return saved?.version === 1 ? saved.decisions : [];
}

function loadDecisions() {
  decisions = new Map(savedRecords()[0]?.decisions ?? decisionsOfVersion1());
}

function saveDecisions() {
  const [own, others] = savedRecords();
  const record = { fixes: [...new Set([...(own?.fixes ?? []), ...ownFixes])], decisions: [...decisions] };
  areDecisionsKept = savedDecisions.write({ version: DECISIONS_VERSION, records: [record, ...others] });
}

const decisionOn = (operator) => decisions.get(operator.key);

const decided = (decision) => data.operators.filter((operator) => decisionOn(operator) === decision);

/** With no decision, the operators are undecided again. */
function decide(operators, decision) {
  earlierDecisions.push(operators.map((operator) => [operator.key, decisionOn(operator)]));
  setDecisions(operators.map((operator) => [operator.key, decision]));
}

const undo = () => setDecisions(earlierDecisions.pop());

function setDecisions(pairs) {
  for (const [key, decision] of pairs) decision ? decisions.set(key, decision) : decisions.delete(key);
  saveDecisions();
}

const packText = (parts) => `${parts.filter(Boolean).map((part) => part.trim()).join("\n\n")}\n`;

/** The picked operators, and each rule that applies one of them. */
function pickedPack() {
  const operators = decided("picked");
  const byRule = Map.groupBy(operators, ({ application: [start] }) => start);
  const rules = [...byRule].map(([start, applied]) => `${start}${applied.map(({ application: [, own] }) => own).join("")}}`);
  return packText([...operators.map((operator) => operator.text), ...rules]);
}

/** The file in which `mine --update` looks for what it must not offer again. */
function rejectedPack() {
  const header = "# mbhmpi: rejected operators, format 1";
  return packText([header, ...decided("rejected").map((operator) => operator.text)]);
}

function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  element("a", { href: address, download: name }).click();
}

loadDecisions();
