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

const shortNumber = (number) => String(Number(number.toPrecision(2)));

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

/** Each hunk is ["same" | "removed" | "added", lines of Python]. */
function diff(hunks) {
  const rows = hunks.map(([className, text]) =>
    highlight(text).map((line) => element("div", { className }, line)),
  );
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
