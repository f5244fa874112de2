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

const quiet = (...children) => element("p", { className: "quiet" }, children);

const code = (text) => element("code", {}, text);

/** A sentence in which backticks hold code. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));

const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** JSON under one key of `localStorage` or `sessionStorage`, which a browser may refuse a page. */
function stored(storage, key) {
  return {
    read() {
      try {
        return JSON.parse(window[storage].getItem(key));
      } catch {
        return null;
      }
    },
    /** Whether it was kept. */
    write(value) {
      try {
        window[storage].setItem(key, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
