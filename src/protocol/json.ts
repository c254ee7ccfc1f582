/** A result as it is printed and stored. */
export const asJson = (result: object): string => `${JSON.stringify(result, null, 2)}\n`;
