import { STYLESHEET } from "./stylesheet.js";

/** Trusted markup, which is not escaped again. Users' text must go through the `html` template. */
export class Html {
  constructor(readonly markup: string) {}
}

/** `false`, `null` and `undefined` render as nothing, and an array is concatenated. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** A template that escapes all that it interpolates, except `Html`. Attributes must be in quotes. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.reduce((markup, part, position) => markup + toMarkup(contents[position - 1]) + part));
}

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(toMarkup).join("");
  if (content === false || content === null || content === undefined) return "";
  // Bidirectional control characters would reorder the text that follows.
  return String(content)
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "")
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** A content security policy that allows no script and no network request. */
export const OFFLINE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

export interface Page {
  title: string;
  /** What goes into `<main>`. */
  body: Content;
  /** Added to `<head>`, after the shared stylesheet. */
  head?: Content;
  /** The content security policy. Only a page that fleet-chaos serves over HTTP needs another than the default. */
  policy?: string;
}

/** A whole document, with the shared stylesheet. */
export function page({ title, body, head, policy = OFFLINE_POLICY }: Page): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        <link rel="icon" href="data:," />
        ${new Html(`<style>${STYLESHEET}</style>`)} ${head}
      </head>
      <body>
        <main>${body}</main>
      </body>
    </html>`.markup;
}
