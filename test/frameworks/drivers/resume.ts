// Resumes a paused run in a process of its own, which has only what was saved.
import { json } from "node:stream/consumers";

const { name, saved, ...settings } = await json(process.stdin);
const family = { AI: "ai-sdk", LangChain: "langchain", LangGraph: "langgraph", OpenAI: "openai-agents" }[
  /^\w+/.exec(name)[0]
];
const driver = Object.values(await import(`./${family}.js`))
  .flat()
  .find((exported) => exported.name === name);
const ran = [];
const { text } = await driver.create({ ...settings, ran }).resume(saved);
console.log(JSON.stringify({ ran, text }));
