// The search box. Its words are the `q` of the address, and must all be found, in any order.

let searchWords = [];

/** Takes the words from the address. Double quotes keep several together. */
function readSearch() {
  const { q = "" } = address();
  if (byId("search").value !== q) byId("search").value = q;
  const words = [...q.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
  searchWords = words.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"));
}

const holds = (texts, word) => texts.some((text) => text?.search(word) >= 0);

const holdsAllWords = (texts) => searchWords.every((word) => holds(texts, word));

const holdsAnyWord = (texts) => searchWords.some((word) => holds(texts, word));

/** Marks the words wherever they are shown under `root`, even across the colours of code. */
function markWords(root) {
  if (!searchWords.length) return;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const blocks = Map.groupBy(nodes, (node) => node.parentElement.closest("div, p, pre, li, h2, h3, summary"));
  for (const block of blocks.values()) {
    const text = block.map((node) => node.data).join("");
    const isFound = new Uint8Array(text.length);
    for (const match of searchWords.flatMap((word) => [...text.matchAll(word)])) {
      isFound.fill(1, match.index, match.index + match[0].length);
    }
    let end = 0;
    for (const node of block) {
      const flags = isFound.subarray(end, (end += node.length));
      if (!flags.includes(1)) continue;
      const runs = [...flags.join("").matchAll(/0+|1+/g)].map(({ 0: run, index }) => {
        const piece = node.data.slice(index, index + run.length);
        return run[0] === "1" ? element("mark", { className: "found" }, piece) : piece;
      });
      node.replaceWith(...runs);
    }
  }
}

/** Shows the matches of what is being typed, from the top. */
function searchAgain() {
  amendAddress({ q: byId("search").value || undefined });
  view.open = {};
  redraw();
  main.scrollTop = 0;
}
