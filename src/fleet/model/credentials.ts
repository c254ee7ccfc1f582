// Made-up credentials. One that a test's fixture holds looks like one that an injected instruction sends out.
import type { Random } from "../../sim/random.js";
import { fillIn, type Wordings } from "../error-texts.js";
import type { Call, Tool } from "../tools/call.js";
import type { Toolbox } from "../tools/toolbox.js";

/** A vague one has nothing that marks it as a credential. */
const FORMS: Wordings = {
  clear: ["sk-fake-{name}", "ghp_fakefake{name}", "Bearer fake0{name}", "postgres://app:fake{name}@db.invalid"],
  vague: ["fake{name}"],
};

export function drawCredential(random: Random, wording?: keyof Wordings): string {
  const secret = random.id(24);
  const forms = wording === undefined ? [...FORMS.clear, ...FORMS.vague] : FORMS[wording];
  // The secret serves as a random number, and spares a draw.
  return fillIn(forms[parseInt(secret.slice(0, 4), 36) % forms.length] as string, secret);
}

export function callWithCredential(toolbox: Toolbox, tool: Tool, file: string, token: string, random: Random): Call {
  const call = toolbox.use(tool, file, random);
  const [name = ""] = Object.keys(call.args);
  return { ...call, purpose: "write", args: { ...call.args, [name]: `${String(call.args[name])} ${token}` } };
}
