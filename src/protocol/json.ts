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
