import { expect } from "vitest";

expect(() => new Function(""), "code generation must be off in this run").toThrow(EvalError);
