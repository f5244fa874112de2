// The results of a run: the gaps in the tests, the likeliest first, then each file with its mutants.
//
// The address has `mutant=ID` or `file=PATH` for a file's source, `show` for the outcomes that are
// ticked, and `q` for a search.

const USUALLY_SHOWN = "survived,no_coverage";
// Lines of source on each side of a mutant.
const CONTEXT = 6;

/** The outcomes that are ticked. They hold for the whole visit, so Back leaves them as they are. */
let shown;

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

function putShownInAddress() {
  const show = Object.keys(OUTCOMES).filter((outcome) => shown.has(outcome)).join();
  if (show !== (address().show ?? USUALLY_SHOWN)) amendAddress({ show: show === USUALLY_SHOWN ? undefined : show });
}

function bar(counts) {
  const outcomes = ["killed", "timeout", "accepted", "no_coverage", "survived"].filter((outcome) => counts[outcome]);
  const parts = outcomes.map((className) => element("div", { className, style: `flex: ${counts[className]}` }));
  return element("div", { className: "bar" }, parts);
}

function gapCard({ summary, repeats, mutants: [first, ...others], id }) {
  const cards = () => paged(`more-of-${id}`, others, (mutant) => card(mutant, { showsTests: false }));
  const isSought = searchWords.length > 0;
  return element(
    "section",
    { id: `gap-${id}`, className: "gap" },
    element("h3", {}, prose(summary)),
    repeats ? quiet(prose(repeats)) : null,
    card(first),
    others.length ? folded(`others-${id}`, `${count(others.length, "more mutant")} of this gap`, cards, isSought) : null,
  );
}

/** Says that the search found more than is ticked. */
function hiddenMatches(mutants) {
  if (!searchWords.length || !mutants.length) return null;
  const onclick = () => {
    for (const { outcome } of mutants) shown.add(outcome);
    redraw("view");
  };
  const text = `${count(mutants.length, "more match has", "more matches have")} an outcome that is not ticked. `;
  return element("p", { className: "notice" }, text, element("button", { id: "show-matches", onclick }, "Show them"));
}

function overview() {
  const id = address().q?.trim();
  const isShown = (mutant) => shown.has(mutant.outcome) || mutant.id === id;
  const { listed = [], hidden = [] } = Object.groupBy(everyMutant.filter(isMatch), (mutant) =>
    isShown(mutant) ? "listed" : "hidden",
  );
  const isListed = new Set(listed);
  const gaps = data.gaps
    .map((gap) => ({ ...gap, id: gap.mutants[0].id, mutants: gap.mutants.filter((one) => isListed.has(one)) }))
    .filter((gap) => gap.mutants.length);
  const others = Map.groupBy(listed.filter((mutant) => !mutant.gap), (mutant) => mutant.outcome);
  const missed = count(gaps.reduce((sum, gap) => sum + gap.mutants.length, 0), "missed mutant");
  const gapList = [
    element("h2", {}, `${count(gaps.length, "gap")} in the tests`),
    quiet(`${missed}, grouped by the test that they ask for. The likeliest real gaps come first.`),
    paged("more-gaps", gaps, gapCard),
  ];
  const otherLists = Object.entries(OUTCOMES).map(([outcome, { label, meaning }]) => {
    const mutants = others.get(outcome)?.sort((a, b) => a.rank - b.rank);
    if (!mutants) return null;
    const heading = element("h2", { id: `list-${outcome}` }, `${mutants.length.toLocaleString("en")} ${label}`);
    return [heading, quiet(meaning), paged(`more-${outcome}`, mutants, card)];
  });
  const nothing = searchWords.length ? "No mutant that is shown matches." : "No mutant has the outcomes that are ticked.";
  return [hiddenMatches(hidden), gaps.length ? gapList : null, otherLists, listed.length ? null : quiet(nothing)];
}

const pillId = ({ line, outcome }) => `pill-${line}-${outcome}`;

function sourceLine(file, number, mutants) {
  const byOutcome = Map.groupBy(mutants, (mutant) => mutant.outcome);
  const outcomes = Object.keys(OUTCOMES).filter((outcome) => byOutcome.has(outcome));
  const isMarked = (mutant) => mutant.id === address().mutant;
  const [pills, cards] = [[], []];
  for (const outcome of outcomes) {
    const [own, id] = [byOutcome.get(outcome), pillId({ line: number, outcome })];
    const onclick = () => {
      view.open[id] = !view.open[id];
      redraw(id);
    };
    const properties = { id, className: `pill ${outcome}`, ariaExpanded: Boolean(view.open[id]), onclick };
    pills.push(element("button", properties, `${own.length} ${OUTCOMES[outcome].label}`));
    if (!view.open[id]) continue;
    // The mutant of the address comes right after its line, so that both are on the screen.
    cards.unshift(own.filter(isMarked).map((mutant) => card(mutant)));
    cards.push(paged(`more-${id}`, own.filter((mutant) => !isMarked(mutant)), card));
  }
  const className = outcomes.length ? `line marked ${outcomes[0]}` : "line";
  const parts = [code(coloured(file.tokens[number - 1])), pills.length ? span("pills", pills) : null];
  const line = element("div", { className, id: `line-${number}` }, parts);
  line.dataset.number = number;
  return [line, cards];
}

/** The file, with long stretches that hold no shown mutant folded away. */
function source(file) {
  file.tokens ??= tokenize(file.source.replace(/\n$/, ""));
  const visible = file.mutants.filter((mutant) => shown.has(mutant.outcome));
  const byLine = Map.groupBy(visible, (mutant) => mutant.line);
  const nearMutants = [...byLine.keys()].flatMap((line) => range(line - CONTEXT, line + CONTEXT));
  const unfolded = (view.open.lines ??= []);
  const isShown = new Set(nearMutants.concat(unfolded.flatMap(([first, last]) => range(first, last))));
  const stretches = [];
  for (const number of range(1, file.tokens.length)) {
    if (number === 1 || isShown.has(number) !== isShown.has(number - 1)) stretches.push([]);
    stretches.at(-1).push(number);
  }
  const rows = stretches.map((numbers) => {
    const [first] = numbers;
    if (isShown.has(first) || numbers.length <= CONTEXT) {
      return numbers.map((number) => sourceLine(file, number, byLine.get(number) ?? []));
    }
    const onclick = () => {
      unfolded.push([first, numbers.at(-1)]);
      redraw(`line-${first}`);
    };
    // It shares the id of its first line, which so opens where the button was.
    return element("button", { id: `line-${first}`, className: "fold", onclick }, `Show ${count(numbers.length, "line")}`);
  });
  return [element("h2", {}, file.path), element("div", { className: "card source" }, rows)];
}

function notices(file) {
  const { mutant: id, file: path } = address();
  const gone = id
    ? ["This report has no mutant ", code(id), ", or several that begin so. Its code may have changed since the link was made."]
    : path && ["This report has no file ", code(path), "."];
  const texts = file ? data.notices.filter(() => file.mutants.some((mutant) => mutant.isOutOfDate)) : data.notices;
  return [...(gone && !file ? [gone] : []), ...texts.map(prose)].map((text) => element("p", { className: "notice" }, text));
}

function draw(hasArrived) {
  const mutant = mutantWithId(address().mutant);
  const file = mutant?.file ?? data.files.find(({ path }) => path === address().file);
  if (hasArrived || !shown) shown = new Set((address().show ?? USUALLY_SHOWN).split(","));
  if (mutant && hasArrived) {
    amendAddress({ mutant: mutant.id });
    shown.add(mutant.outcome);
    view.open[pillId(mutant)] = true;
  }
  putShownInAddress();
  readSearch();
  for (const box of byId("filters").querySelectorAll("input")) box.checked = shown.has(box.value);
  const links = data.files.map((one) => {
    const parts = [span("", one.path), span("quiet", one.score), bar(one.counts)];
    return navigationLink(`file-${one.path}`, placeAt({ file: one.path }), one === file, parts);
  });
  fill(byId("files"), navigationLink("overview", placeAt({}), !file, "Overview"), links);
  markWords(fill(main, notices(file), file ? source(file) : overview()));
  return mutant && byId(`mutant-${mutant.id}`);
}

function filter(value, number) {
  const onchange = ({ target }) => {
    target.checked ? shown.add(value) : shown.delete(value);
    redraw();
    // In the overview, this outcome's list may lie below all the gaps.
    byId(`list-${value}`)?.scrollIntoView();
  };
  return element(
    "label",
    { title: OUTCOMES[value].meaning },
    element("input", { type: "checkbox", id: `show-${value}`, value, onchange }),
    span(`pill ${value}`, `${number.toLocaleString("en")} ${OUTCOMES[value].label}`),
  );
}

const totals = countsOf(everyMutant);
fill(byId("score"), data.headline);
fill(byId("summary"), `${count(everyMutant.length, "mutant")} in ${count(data.files.length, "file")}`);
fill(byId("overall"), bar(totals));
fill(byId("filters"), span("quiet", "Show"), Object.entries(totals).map(([outcome, number]) => filter(outcome, number)));
byId("search").oninput = ({ target }) => {
  const { mutant, file } = address();
  // The matches are listed in the overview, and Back leads to the file again.
  mutant || file ? goTo(placeAt({ q: target.value })) : searchAgain();
};
start(draw);
