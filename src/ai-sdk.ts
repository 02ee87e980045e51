export { type AiSdkSettings, type GatedAiSdkSettings, gateAiSdk } from "./frameworks/ai-sdk/entry.js";
export type { FrameworkOptions } from "./kit.js";
