// Finds every regular expression of `src`, with the comments that stand before it.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { root } from "../support/snippets.js";

const files = readdirSync(join(root, "src"), { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join(root, "src", name));

/** The comments before a node, and before each node around it up to its statement. */
function commentsBefore(node, text) {
  const own = (ts.getLeadingCommentRanges(text, node.pos) ?? []).map(({ pos, end }) => text.slice(pos, end));
  return own.join("\n") + (ts.isStatement(node) ? "" : commentsBefore(node.parent, text));
}

/** Each literal, with its pattern, and each `new RegExp`, whose patterns only running it can show. */
function sitesIn(file) {
  const text = readFileSync(file, "utf8");
  const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const sites = [];
  (function visit(node) {
    const isLiteral = ts.isRegularExpressionLiteral(node);
    const isComposed =
      (ts.isNewExpression(node) || ts.isCallExpression(node)) && node.expression.getText() === "RegExp";
    if (isLiteral || isComposed) {
      const slash = node.getText().lastIndexOf("/");
      sites.push({
        place: `${relative(root, file)}:${tree.getLineAndCharacterOfPosition(node.getStart()).line + 1}`,
        comments: commentsBefore(node, text),
        patterns: isLiteral ? [new RegExp(node.text.slice(1, slash), node.text.slice(slash + 1))] : [],
      });
    }
    ts.forEachChild(node, visit);
  })(tree);
  return sites;
}

/** Loads the source, and reports each pattern that it composes with the place that did. */
async function watchComposing(onPattern) {
  const Original = RegExp;
  globalThis.RegExp = new Proxy(Original, {
    construct(_, parts) {
      const pattern = new Original(...parts);
      onPattern(/src\/[\w/-]+\.ts:\d+/.exec(new Error().stack.split("\n")[2])?.[0], pattern);
      return pattern;
    },
  });
  try {
    // The command's main file would run the command.
    for (const file of files) if (!file.endsWith("main.ts")) await import(pathToFileURL(file).href);
    // The pattern for names with a namespace is composed on use.
    const { responses } = await import("../../src/openai.js");
    responses.tools({ tools: [] });
  } finally {
    globalThis.RegExp = Original;
  }
}

export async function regexSites() {
  const sites = files.flatMap(sitesIn);
  await watchComposing((place, pattern) =>
    sites.find((site) => site.place === place)?.patterns.push(pattern),
  );
  return sites;
}
