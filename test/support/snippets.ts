import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const pages = [
  ...["README.md", "CHANGELOG.md", "CONTRIBUTING.md"],
  ...readdirSync(join(root, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** The fenced blocks of one language in the README and the docs. */
export function snippets(language) {
  return pages.flatMap((page) => {
    const text = readFileSync(join(root, page), "utf8");
    return Array.from(
      text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms")),
      ({ 1: code, index }) => ({
        page,
        line: text.slice(0, index).split("\n").length,
        code,
      }),
    );
  });
}

/** What a JavaScript snippet says that it prints, in comments that start with `// →`. */
export const promisedOutput = (code) =>
  Array.from(code.matchAll(/\/\/ → ?(.*)/g), ([, line]) => `${line}\n`).join("");
