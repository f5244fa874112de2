// What both pages share. All data reaches the page through `element`, as text, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

/** A child is a node, a string, a list of children, or null for nothing. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null) node.append(child);
  }
  return node;
}

const span = (className, ...children) => element("span", { className }, children);

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const PYTHON_TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<literal>"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|\b\d[\w.]*|\b(?:True|False|None)\b)/,
    /\b(?<keyword>and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)\b/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** Python source as coloured pieces, one list of them for each line. */
function highlight(source) {
  const lines = [[]];
  const add = (text, kind) =>
    text.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1).push(kind ? span(kind, piece) : piece);
    });
  let end = 0;
  for (const token of source.matchAll(PYTHON_TOKEN)) {
    add(source.slice(end, token.index));
    add(token[0], Object.keys(token.groups).find((kind) => token.groups[kind]));
    end = token.index + token[0].length;
  }
  add(source.slice(end));
  return lines;
}

/** Where two texts begin and cease to differ, by whole words: [start, how much is left after]. */
function sharedEnds(one, other) {
  const [a, b] = [one, other].map((text) => text.match(/[\p{L}\p{N}_]+|[^]/gu) ?? []);
  let [start, rest] = [0, 0];
  for (; a.length && a.at(-1) === b.at(-1); b.pop()) rest += a.pop().length;
  for (let index = 0; index < a.length && a[index] === b[index]; index++) start += a[index].length;
  return [start, rest];
}

/** A line in colour, with all but `start` characters at its front and `rest` at its end marked. */
function marked(line, [start, rest]) {
  const edges = [0, start, line.length - rest, line.length];
  let offset = 0;
  return highlight(line)[0].map((piece) => {
    const text = piece.textContent ?? piece;
    const part = (index) => text.slice(...edges.slice(index, index + 2).map((edge) => Math.max(edge - offset, 0)));
    const parts = [part(0), part(1) ? element("mark", {}, part(1)) : null, part(2)];
    offset += text.length;
    return span(piece.className ?? "", parts);
  });
}

/** Each hunk is ["same" | "removed" | "added", lines]. Their common indentation is left out. */
function diff(hunks) {
  const code = hunks.flatMap(([, lines]) => lines).filter((line) => line.trim());
  const margin = code.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const shifted = hunks.map(([kind, lines]) => [kind, lines.map((line) => line.slice(margin))]);
  const rows = shifted.map(([className, lines], index) => {
    if (!lines.length) return null;
    const [kind, others] = shifted[index + (className === "removed" ? 1 : -1)] ?? [];
    const isLineForLine = className !== "same" && kind !== "same" && others?.length === lines.length;
    const drawn = isLineForLine
      ? lines.map((line, number) => marked(line, sharedEnds(line, others[number])))
      : highlight(lines.join("\n"));
    return drawn.map((line) => element("div", { className }, line));
  });
  return element("pre", { className: "diff panel" }, rows);
}

/** Draws a long list a hundred at a time. */
function paged(items, draw) {
  const next = () => more.replaceWith(...paged(items.slice(100), draw));
  const more = element("button", { onclick: next }, `Show more (${items.length - 100} left)`);
  return items.slice(0, 100).map(draw).concat(items.length > 100 ? [more] : []);
}

function navigationLink(hash, isCurrent, ...children) {
  return element("a", { href: `#${hash}`, ariaCurrent: isCurrent ? "page" : null }, children);
}
