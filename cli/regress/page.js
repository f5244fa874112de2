// Past fixes, each with its undoing. The address holds the chosen `status` and the search.

const STATUSES = ["unguarded", "partly", "accepted", "guarded", "untested", "gone"];

data.fixes.forEach((fix, index) => (fix.key = `fix-${index}`));

const textsOf = ({ title, reference, remarks, pieces }) =>
  [title, reference, remarks, pieces.map(({ id, miss, hunks }) => [id, miss, hunks.map(textsOfHunk)])].flat(Infinity);

const textsOfHunk = ({ place, runs }) => [place, runs.map(([, lines]) => lines)];

const drawHunk = ({ place, runs }) => [
  element("p", { className: "place quiet" }, code(place)),
  diffPanel(diffLines(runs)),
];

const drawPiece = ({ id, miss, hunks }) => [hunks.map(drawHunk), miss && element("p", {}, code(id), " ", prose(miss))];

function card({ key, status, title, reference, link, day, remarks, pieces }) {
  const source = /^https?:\/\//.test(link) ? element("a", { href: link, rel: "noreferrer" }, reference) : reference;
  const undoing = () => pieces.map(drawPiece);
  return element(
    "article",
    { className: "card", id: key },
    element("div", { className: "row" }, span(`pill ${status}`, status), element("h2", {}, title)),
    quiet(source, " ", day),
    remarks.map((remark) => element("p", {}, prose(remark))),
    status === "guarded" ? folded(`${key}-undoing`, "The undoing", undoing, searchWords.length > 0) : undoing(),
  );
}

function draw() {
  readSearch();
  const { status, q } = address();
  const found = data.fixes.filter((fix) => holdsAllWords(textsOf(fix)));
  const having = (wanted) => found.filter((fix) => wanted === undefined || fix.status === wanted);
  const link = (wanted) => {
    const label = [span("", wanted ?? "all"), span("quiet", `${having(wanted).length}`)];
    return navigationLink(`status-${wanted ?? "all"}`, { status: wanted, q }, wanted === status, label);
  };
  const present = STATUSES.filter((wanted) => data.fixes.some((fix) => fix.status === wanted));
  fill(byId("statuses"), [undefined, ...present].map(link));
  const fixes = having(status);
  markWords(fill(main, fixes.length ? paged("more", fixes, card) : quiet("No fix to show.")));
}

const needsAdvice = data.fixes.some((fix) => STATUSES.indexOf(fix.status) < 2);
const hasMasks = data.fixes.some((fix) => textsOf(fix).some((text) => text?.includes("<masked")));
fill(
  byId("tally"),
  `${data.tally} Each diff undoes a fix on today's code. `,
  needsAdvice ? prose(`${data.advice} `) : null,
  hasMasks ? prose("Old strings and comments that may hold a secret are masked. `--keep-strings` shows them.") : null,
);
byId("search").oninput = searchAgain;
start(draw);
