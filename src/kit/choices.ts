import { type Fields, objectsIn } from "./fields.js";

/** The choices or candidates that make up the first answer. Those with another index are alternatives to it. */
export function firstAnswer(choices: unknown): Fields[] {
  return objectsIn(choices).filter(({ index }) => !index);
}

/** Some servers sum their token count over the alternatives. */
export function hasAlternatives(choices: unknown): boolean {
  return objectsIn(choices).some(({ index }) => index);
}
