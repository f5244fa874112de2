// Which operators are picked and which rejected. The browser keeps that for each set of sources, by
// what an operator rewrites, so it also holds for a page that is mined again.

const DECISIONS_VERSION = 1;
const savedDecisions = stored("localStorage", `mbhmpi review of ${JSON.stringify(data.sources.toSorted())}`);
const earlierDecisions = [];

/** From an operator's key to "picked" or "rejected". */
let decisions;
let areDecisionsKept = true;

function loadDecisions() {
  const saved = savedDecisions.read();
  decisions = new Map(saved?.version === DECISIONS_VERSION ? saved.decisions : []);
}

function saveDecisions() {
  areDecisionsKept = savedDecisions.write({ version: DECISIONS_VERSION, decisions: [...decisions] });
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
  const rules = data.rules.map(({ name, template }) => {
    const applied = operators.filter((operator) => operator.rule === name);
    const set = applied.map((operator) => operator.name).join("\n    | ");
    return set && `rule ${name} {\n  match ${template}\n  apply ${set} at k\n}`;
  });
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
