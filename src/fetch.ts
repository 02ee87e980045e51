export { type GateFetchOptions, gateFetch } from "./frameworks/fetch/entry.js";
export type { FrameworkOptions } from "./kit.js";
