import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { lenient } from "toolgate/lenient";

export const presets = {
  strict: { repairs: [] },
  narrow: { repairs: narrowRepairs },
  extended: { repairs: extendedRepairs },
  lenient: { repairs: extendedRepairs, fallback: lenient },
};

/** For each preset, the verdict on a call to a tool that takes any object, so that only the reading decides. */
export const read = Object.fromEntries(
  Object.entries(presets).map(([name, options]) => {
    const gate = createGate({ any: { type: "object" } }, { ...options, screens: [] });
    return [name, (input, finish?) => gate.check({ name: "any", arguments: input }, finish)];
  }),
);
