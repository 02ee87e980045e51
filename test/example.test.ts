import { expect, onTestFinished, test } from "vitest";
import { SCRIPTED_TASKS, startScriptedModel } from "../examples/scripted-model.js";
import { start } from "./support/example.js";

test("the example shows a file as it streams, recovers, refuses, stops a runaway and gives up", async () => {
  expect(await start([])).toMatch(
    new RegExp(
      [
        "repaired: stringified-json",
        "writing  > import re",
        "repaired: invalid-escape",
        "skipped  write_file",
        "refused  delete_path \\(cut-turn\\)",
        "Deleted srv/cache/old",
        "model    > I wrote dates.py",
        "stopped early",
        "refused  write_file \\(too-much-whitespace\\)",
        "Stopped: ",
        "is byte for byte",
        "Files at the end: cleanup.log, dates.py, notes.txt, srv.app.conf\n$",
      ].join(".*"),
      "s",
    ),
  );
});

test("against a given server it asks before it writes or deletes", async () => {
  const server = await startScriptedModel();
  onTestFinished(server.close);
  const output = await start(["--base-url", server.url, "--model", "any", SCRIPTED_TASKS[0]], "y\nn\n");
  expect(output.match(/Allow \w+/g)).toEqual(["Allow write_file", "Allow write_file", "Allow delete_path"]);
  expect(output).toMatch(/Files at the end: dates.py, notes.txt, srv.app.conf, srv.cache.old.page.html\n$/);
});

test("once it is told to only read, it asks no more and changes nothing", async () => {
  const server = await startScriptedModel();
  onTestFinished(server.close);
  const output = await start(["--base-url", server.url, "--model", "any", SCRIPTED_TASKS[0]], "r\ny\ny\n");
  expect(output.match(/Allow \w+/g)).toEqual(["Allow write_file"]);
  expect(output).toContain("refused  delete_path (tool-not-allowed)");
  expect(output).toMatch(/Files at the end: notes.txt, srv.app.conf, srv.cache.old.page.html\n$/);
});
