import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { chart } from "./chart.js";
import { correctness } from "./correctness.js";
import { footprint } from "./footprint.js";
import { conclude } from "./report.js";
import { scaling } from "./scaling.js";
import { speed } from "./speed.js";

console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0].model}`,
);
await speed();
writeFileSync(new URL("../docs/correctness.svg", import.meta.url), chart(await correctness()));
await scaling();
await footprint();
conclude();
