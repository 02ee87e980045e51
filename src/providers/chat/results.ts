// A tool message takes only text. So a result's media follow the last one, in a user message.
import * as kit from "../../kit.js";

/** The types of block that only a user message takes, and what each is called. */
const MEDIA = new Map<unknown, string>([
  ["image_url", "image"],
  ["input_audio", "audio clip"],
  ["video_url", "attached video"],
  ["file", "attachment"],
]);

const mediumOf = (block: unknown): string | undefined => MEDIA.get(kit.fieldsOf(block).type);

export function resultOf({ id, name, output, blocks }: kit.Answer, isLegacy: boolean): kit.Fields {
  const content =
    blocks?.map((block) => (mediumOf(block) ? { type: "text", text: `[${mediumOf(block)}]` } : block)) ??
    kit.resultText(output);
  return isLegacy ? { role: "function", name, content } : { role: "tool", tool_call_id: id, content };
}

export function mediaOf(answers: readonly kit.Answer[]): kit.Fields[] {
  const content = answers.flatMap(({ id, blocks = [], images = [] }) => {
    const portable = images.map((image) => ({ type: "image_url", image_url: { url: kit.dataUrl(image) } }));
    return [...portable, ...blocks.filter(mediumOf)].flatMap((block) => [
      { type: "text", text: `An ${mediumOf(block)} from the result of the tool call ${id}:` },
      block,
    ]);
  });
  return content.length > 0 ? [{ role: "user", content }] : [];
}
