import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { chart } from "./chart.js";
import { carelessWriters, correctness } from "./correctness.js";
import { earlyStops } from "./early-stops.js";
import { fetching } from "./fetch.js";
import { footprint } from "./footprint.js";
import { mending } from "./mend.js";
import { preview } from "./preview.js";
import { proxying } from "./proxy.js";
import { conclude } from "./report.js";
import { scaling } from "./scaling.js";
import { speed } from "./speed.js";
import { stepping } from "./steps.js";

console.log(
  `Node ${process.versions.node}, ${process.platform} ${process.arch}, ${cpus().length} × ${cpus()[0].model}`,
);
await speed();
await preview();
await earlyStops();
await mending();
await stepping();
await fetching();
await proxying();
writeFileSync(new URL("../docs/correctness.svg", import.meta.url), chart(await correctness()));
await carelessWriters();
await scaling();
await footprint();
conclude();
