const LENGTH = 9;

/** Nine letters and digits that stand for a text. It is no defence against a collision that is sought. */
export function digest(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ low, 0x85ebca6b) ^ (high >>> 15);
  }
  return ((high >>> 12) * 2 ** 32 + (low >>> 0)).toString(36).padStart(LENGTH, "0").slice(-LENGTH);
}
