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

/** Draws again, and keeps what the reader looks at where it is on the screen. */
function redraw(focus = document.activeElement?.id) {
  const top = Math.max(main.getBoundingClientRect().top, 0);
  const places = [...main.querySelectorAll("[id]")]
    .filter((node) => node.checkVisibility())
    .map((node) => [node.id, node.getBoundingClientRect().top]);
  const [above, below] = [places.filter(([, y]) => y < top), places.filter(([, y]) => y >= top)];
  const focused = below.filter(([id, y]) => id === focus && y < innerHeight);
  const isAtTop = scroller().scrollTop === 0;
  drawPage(false);
  const [id, y] = [...focused, ...below, ...above.reverse()].find(([id]) => byId(id)?.checkVisibility()) ?? [];
  if (id && !isAtTop) scroller().scrollTop += byId(id).getBoundingClientRect().top - y;
  if (focus) focusOn(byId(focus));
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

/** Draws a long list a page at a time, and at least `least` items. Each item is drawn with an id. */
function paged(id, items, draw, least = 0) {
  const length = Math.max(view.open[id] ?? PAGE_LENGTH, least);
  const onclick = () => {
    view.open[id] = length + PAGE_LENGTH;
    redraw(draw(items[length]).id);
  };
  const left = items.length - length;
  const more = left > 0 ? element("button", { id, onclick }, `Show more (${left.toLocaleString("en")} left)`) : null;
  return [items.slice(0, length).map((item) => draw(item)), more];
}
