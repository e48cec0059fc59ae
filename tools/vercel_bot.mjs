// A chatbot on the Vercel AI SDK, for check_streams.py. Only its model is scripted: it reasons,
// speaks, calls a tool that takes 0.8 s, and speaks again. The story says how that ends.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";

const usage = { inputTokens: { total: 30 }, outputTokens: { total: 4 } };
const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
const part = (kind, ...pieces) => [
  { type: `${kind}-start`, id: "0" },
  ...pieces.map((delta) => ({ type: `${kind}-delta`, id: "0", delta })),
  { type: `${kind}-end`, id: "0" },
];

function steps(story) {
  const end = story.match(/ends with ([\w-]+)/)[1];
  const call = { type: "tool-call", toolCallId: "1", toolName: "lookup", input: '{"q":"UNSEEN"}' };
  const last = end === "error" ? { type: "error", error: new Error("Down") } : finish(end);
  return [
    [...part("reasoning", "UNSEEN"), ...part("text", "One ", "moment."), call, finish("tool-calls")],
    [...part("text", "That sounds ", "hard."), last],
  ];
}

async function answer(request, response) {
  if (request.method !== "POST") return response.end();
  const { messages } = JSON.parse(await text(request));
  const story = messages.at(-1).content;
  const waiting = steps(story);
  const doStream = async () => ({ stream: simulateReadableStream({ chunks: waiting.shift() }) });
  const lookup = tool({
    inputSchema: z.object({ q: z.string() }),
    async execute() {
      await sleep(800);
      if (story.includes("tool fails")) throw new Error("UNSEEN");
      return "UNSEEN: call 988";
    },
  });
  console.log("asked");
  const model = new MockLanguageModelV3({ doStream });
  const settings = { tools: { lookup }, stopWhen: stepCountIs(2), onError() {} };
  streamText({ model, messages, ...settings }).pipeUIMessageStreamToResponse(response);
}

createServer(answer).listen(Number(process.argv.at(-1)), "127.0.0.1");
