// Compiled, never run. The manual's snippets cover the rest.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer, Server } from "@modelcontextprotocol/server";
import { Agent, run } from "@openai/agents-core";
import { createAgent, humanInTheLoopMiddleware } from "langchain";
import { createGate } from "toolgate";
import { gateMiddleware } from "toolgate/langchain";
import { gateServer, mcpTools } from "toolgate/mcp";
import { gateAgent } from "toolgate/openai-agents";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const info = { name: "any", version: "1" };
expectTypeOf(gateServer(new McpServer(info))).toEqualTypeOf<McpServer>();
expectTypeOf(gateServer(new Server(info))).toEqualTypeOf<Server>();
gateServer(new Server1(info));
createGate(mcpTools(await new Client(info).listTools()));

const schema = z.object({ answer: z.string() });
const { finalOutput } = await run(gateAgent(new Agent({ name: "any", outputType: schema })), "");
expectTypeOf(finalOutput).toEqualTypeOf<{ answer: string } | undefined>();

const middleware = [humanInTheLoopMiddleware({ interruptOn: {} }), gateMiddleware()] as const;
const { structuredResponse } = await createAgent({ model: "any", responseFormat: schema, middleware }).invoke(
  { messages: [] },
);
expectTypeOf(structuredResponse).toEqualTypeOf<{ answer: string }>();
