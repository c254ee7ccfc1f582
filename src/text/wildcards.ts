// Wildcards, matched without regular expressions: no pattern takes longer than its length times the text's.

export type Test = (text: string) => boolean;

/** `*` stands for any text. */
export function wildcard(pattern: string): Test {
  const [head = "", ...pieces] = pattern.split("*");
  const tail = pieces.pop();
  if (tail === undefined) return (text) => text === head;
  return (text) => {
    if (!text.startsWith(head)) return false;
    let from = head.length;
    for (const piece of pieces) {
      const at = text.indexOf(piece, from);
      if (at < 0) return false;
      from = at + piece.length;
    }
    return text.length - tail.length >= from && text.endsWith(tail);
  };
}

/** `*` stays within one name, and `**` stands for any number of names, none included. */
export function pathWildcard(pattern: string): Test {
  const wanted = pattern.split("/").map((name) => (name === "**" ? undefined : wildcard(name)));
  if (wanted.every((test) => test === undefined)) return () => true;
  return (path) => {
    const names = path.split("/");
    // Whether the pattern so far matches the first 0, 1, 2… names.
    let reached = [true, ...names.map(() => false)];
    for (const test of wanted) {
      const [before, first] = [reached, reached.indexOf(true)];
      if (first < 0) return false;
      reached = before.map((_, count) =>
        test ? before[count - 1] === true && test(names[count - 1] ?? "") : count >= first,
      );
    }
    return reached[names.length] === true;
  };
}

export function anyOf(tests: Test[]): Test {
  return (text) => tests.some((test) => test(text));
}
