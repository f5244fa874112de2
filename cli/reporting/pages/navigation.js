// The address, and the reader's place in each entry of the browser's history.
//
// A page is drawn whole from its address and from `view`, so Back and a reload only have to find
// the entry's view again. Whatever can hold the focus or the scroll position has an id.

const main = document.querySelector("main");
const savedViews = stored("sessionStorage", `mbhmpi views of ${location.pathname}`);
const views = savedViews.read() ?? {};

/** What is open by id, the scroll position and the focus, in the current entry of the history. */
let view;
let drawPage;

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** A field that is undefined is left out. A bare `#` would make the browser scroll. */
function href(fields) {
  const pairs = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(pairs).toString().replace(/%2[CF]/g, decodeURIComponent) || "all"}`;
}

/** Changes fields of the address without adding to the history. */
function amendAddress(fields) {
  history.replaceState(history.state, "", href({ ...address(), all: undefined, ...fields }));
}

/** On a narrow screen the whole document scrolls. */
const scroller = () => (getComputedStyle(main).overflowY === "auto" ? main : document.scrollingElement);

function rememberPlace() {
  Object.assign(view, { scroll: scroller().scrollTop, focus: document.activeElement?.id });
}

function focusOn(node) {
  if (node?.tabIndex < 0) node.tabIndex = -1;
  node?.focus({ preventScroll: true });
}

const topOfView = () => (scroller() === main ? main.getBoundingClientRect().top : 0);

/** The ids that could hold the reader's place, the best first, with how far down the view each is. */
function landmarks(focus = document.activeElement?.id) {
  if (scroller().scrollTop === 0) return [];
  const top = topOfView();
  const places = [...main.querySelectorAll("[id]")]
    .filter((node) => node.checkVisibility())
    .map((node) => [node.id, node.getBoundingClientRect().top]);
  // Scrolling goes by whole pixels, and layout does not.
  const { above = [], below = [] } = Object.groupBy(places, ([, y]) => (y < top - 1 ? "above" : "below"));
  const focused = below.filter(([id, y]) => id === focus && y < innerHeight);
  return [...focused, ...below, ...above.reverse()].map(([id, y]) => [id, y - top]);
}

function returnTo(landmarks) {
  const [id, y] = landmarks.find(([id]) => byId(id)?.checkVisibility()) ?? [];
  if (id) scroller().scrollTop += byId(id).getBoundingClientRect().top - topOfView() - y;
}

/** Draws again, and keeps what the reader looks at where it is on the screen. */
function redraw(focus = document.activeElement?.id) {
  const before = landmarks(focus);
  drawPage(false);
  returnTo(before);
  if (focus) focusOn(byId(focus));
}

/** At another width the lines wrap anew, and another element may be the one that scrolls. */
function keepPlaceThroughResizing() {
  let [width, before] = [innerWidth, []];
  addEventListener("scroll", () => innerWidth === width && (before = landmarks()), { capture: true, passive: true });
  addEventListener("resize", () => {
    if (innerWidth !== width) returnTo(before);
    width = innerWidth;
  });
}

/** A browser scrolls only what holds the focus, and the focus is seldom in the list at first. */
function scrollByKey(event) {
  const { key, target, shiftKey } = event;
  const isElsewhere = scroller() === main && !main.contains(target) && !target.matches("select");
  if (!isElsewhere || event.ctrlKey || event.altKey || event.metaKey) return;
  const [line, page, all] = [40, main.clientHeight * 0.875, main.scrollHeight];
  // A control has its own use for the other keys.
  const others = { " ": shiftKey ? -page : page, ArrowDown: line, ArrowUp: -line, End: all, Home: -all };
  const distance = { PageDown: page, PageUp: -page, ...(target === document.body && others) }[key];
  if (!distance) return;
  event.preventDefault();
  main.scrollTop += distance;
}

function enterEntry() {
  const isFirst = !view;
  if (!isFirst) rememberPlace();
  const focus = view?.focus;
  const isReturn = history.state?.entry in views;
  if (!isReturn) history.replaceState({ entry: Math.random().toString(36) }, "");
  view = views[history.state.entry] ??= { open: {} };
  const target = drawPage(!isReturn);
  scroller().scrollTop = view.scroll ?? 0;
  if (isReturn) {
    if (view.focus) focusOn(byId(view.focus));
  } else if (target) {
    target.scrollIntoView({ block: "center" });
    // What stands right above the target says where it is.
    target.previousElementSibling?.scrollIntoView({ block: "nearest" });
    focusOn(target);
  } else if (!isFirst) {
    focusOn((focus && byId(focus)) || main);
  }
}

/** Follows an address as a link would. */
function goTo(fields) {
  history.pushState(null, "", href(fields));
  enterEntry();
}

/** `draw` is told whether the reader has just arrived, and may give an element to lead them to. */
function start(draw) {
  drawPage = draw;
  history.scrollRestoration = "manual";
  addEventListener("popstate", enterEntry);
  addEventListener("keydown", scrollByKey);
  keepPlaceThroughResizing();
  addEventListener("pagehide", () => {
    rememberPlace();
    savedViews.write(views);
  });
  enterEntry();
}

function navigationLink(id, fields, isCurrent, ...children) {
  return element("a", { id, href: href(fields), ariaCurrent: isCurrent ? "page" : null }, children);
}

/** Folded content, which is drawn when it is first opened. */
function folded(id, summary, draw, isOpenAtFirst = false) {
  const open = view.open[id] ?? isOpenAtFirst;
  const content = element("div", {}, open ? draw() : null);
  const onclick = () => {
    view.open[id] = !details.open;
    if (!content.firstChild) markWords(fill(content, draw()));
  };
  const details = element("details", { open }, element("summary", { id, onclick }, summary), content);
  return details;
}

const PAGE_LENGTH = 100;

/** Draws a long list a page at a time. Each item is drawn with an id. */
function paged(id, items, draw) {
  const length = view.open[id] ?? PAGE_LENGTH;
  const onclick = () => {
    view.open[id] = length + PAGE_LENGTH;
    redraw(draw(items[length]).id);
  };
  const left = items.length - length;
  const more = left > 0 ? element("button", { id, onclick }, `Show more (${left.toLocaleString("en")} left)`) : null;
  return [items.slice(0, length).map((item) => draw(item)), more];
}
