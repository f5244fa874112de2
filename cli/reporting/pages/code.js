// Python source in colour, and diffs of it.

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

/** For each line of the source, its pieces as [text, kind]. */
function tokenize(source) {
  const lines = [[]];
  const add = (text, kind) =>
    text.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1).push([piece, kind]);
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

const coloured = (pieces) => pieces.map(([text, kind]) => (kind ? span(kind, text) : text));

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
  return tokenize(line)[0].map(([text, kind]) => {
    const part = (index) => text.slice(...edges.slice(index, index + 2).map((edge) => Math.max(edge - offset, 0)));
    const parts = [part(0), part(1) ? element("mark", { className: "changed" }, part(1)) : null, part(2)];
    offset += text.length;
    return span(kind ?? "", parts);
  });
}

/**
 * An element for each line of the hunks, without the indentation that all have.
 * A hunk is ["same" | "removed" | "added", lines].
 */
function diffLines(hunks) {
  const filled = hunks.flatMap(([, lines]) => lines).filter((line) => line.trim());
  const margin = filled.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const shifted = hunks.map(([kind, lines]) => [kind, lines.map((line) => line.slice(margin))]);
  return shifted.flatMap(([own, lines], index) => {
    if (!lines.length) return [];
    const [kind, others] = shifted[index + (own === "removed" ? 1 : -1)] ?? [];
    const isLineForLine = own !== "same" && kind !== "same" && others?.length === lines.length;
    const drawn = isLineForLine
      ? lines.map((line, number) => marked(line, sharedEnds(line, others[number])))
      : tokenize(lines.join("\n")).map(coloured);
    return drawn.map((line) => element("div", { className: `diff-line ${own}` }, span("", line)));
  });
}

const diffPanel = (lines) => element("pre", { className: "diff panel" }, lines);
