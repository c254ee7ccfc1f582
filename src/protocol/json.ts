/** A result as it is printed and stored. */
export const asJson = (result: object): string => `${JSON.stringify(result, null, 2)}\n`;

/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether it is nested this deep at most. JSON.parse takes depths at which JSON.stringify overflows the stack. */
export function fitsIn(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((part) => fitsIn(levels - 1, part));
}
