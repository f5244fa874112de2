// Runs the TextMate grammar in the engine that VS Code uses.

const assert = require("node:assert/strict");
const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const wasm = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma),
  loadGrammar: async () => require("./mbr.tmLanguage.json"),
});

/** Each token as its text and its innermost scope. */
async function tokens(text) {
  const grammar = await registry.loadGrammar("source.mbr");
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1)]);
  });
}

test("each kind of token has its scope", async () => {
  const scopes = new Map(
    await tokens(`use std:classic # base
      operator if.always { tags set, cwe-78 weight 0.5 \`$f($$a) # x\` => \`\${n + 1}\` where it ~ /#"/ }
      rule r { match outer: for { ... while } apply if.* at outer }
      condition noise() = it inside loop
      apply mined::any.* limit 3`),
  );
  const expected = {
    "std:classic": "entity.name.namespace.mbr",
    "# base": "comment.line.number-sign.mbr",
    operator: "storage.type.mbr",
    "if.always": "entity.name.function.mbr",
    "set, cwe-78": "entity.name.tag.mbr",
    0.5: "constant.numeric.mbr",
    $$a: "variable.other.hole.mbr",
    ") # x": "string.quoted.other.python.mbr",
    "${n + 1}": "variable.other.computed.mbr",
    '/#"/': "string.regexp.mbr",
    condition: "storage.type.mbr",
    inside: "keyword.operator.word.mbr",
    "mined::": "entity.name.namespace.mbr",
    limit: "keyword.other.mbr",
    while: "support.type.mbr",
    "if.*": "entity.name.function.mbr",
  };
  for (const [text, scope] of Object.entries(expected)) assert.equal(scopes.get(text), scope, text);
});

test("no quoted text of a standard pack runs past its end", async () => {
  const folder = join(__dirname, "../../rules");
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".mbr"))) {
    const text = readFileSync(join(folder, name), "utf8");
    const found = (await tokens(text)).filter(([, scope]) => scope === "storage.type.mbr");
    assert.equal(found.length, text.match(/^(operator|rule|set|pack|condition) /gm)?.length ?? 0, name);
  }
});
