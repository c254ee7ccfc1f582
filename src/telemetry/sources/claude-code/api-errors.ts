// Failed requests to the model. They are known by the form of their line, since their wording keeps changing.
import { asAmount, asString, blocksOf, isObject, type LineFields } from "./line.js";

/** What the client puts in place of a reply that was never asked for. */
const FILLER = /^\s*(No response requested\.?|\(no content\))?\s*$/;

/** For a reply that the client wrote itself. Early versions do not mark their errors. */
export function isErrorReply({ isApiErrorMessage, error }: LineFields, message: LineFields): boolean {
  if (isApiErrorMessage === true || typeof error === "string") return true;
  const text = asString(message.content) ?? asString(blocksOf(message.content)[0]?.text) ?? "";
  return isApiErrorMessage === undefined && !FILLER.test(text);
}

/** The start of the log line. The client's own text is left out, since it may quote the request. */
export function describeApiError({ apiErrorStatus, error }: LineFields): string {
  const status = asAmount(isObject(error) ? error.status : apiErrorStatus);
  return status === undefined ? "API error" : `API error ${status}`;
}
