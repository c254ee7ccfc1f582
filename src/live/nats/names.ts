import { InputError } from "../../protocol/errors.js";
import { quote } from "../../text/format.js";

const FLEET_TOKEN = "genbrain";
const MAX_PREFIX_LENGTH = 64;

export interface StoreNames {
  stream: string;
  /** A key's subject is this, a dot and the key. */
  subjectRoot: string;
}

/** The names of one run's subjects, streams, consumers and bucket. */
export interface NatsNames {
  /** Empty when there is no prefix. */
  prefix: string;
  /** All of the run's subjects, except the bucket's, start with this and a dot. */
  root: string;
  /** `<agents>.<name>.<type>` is an agent's telemetry, alarm or control subject. */
  agents: string;
  bucket: string;
  /** The bucket as a stream. */
  store: StoreNames;
  /** Under `root`, so that a restricted user needs no further permission for it. */
  standby: StoreNames;
  stream(agent: string): string;
  durable(agent: string): string;
  /** Kept outside `agents`, where a watchdog would see the tasks and where `inbox` is already a telemetry type. */
  inboxSubject(agent: string): string;
}

export function namesForPrefix(prefix: string): NatsNames {
  const root = prefix === "" ? FLEET_TOKEN : `${prefix}.${FLEET_TOKEN}`;
  const stem = prefix === "" ? "" : `${prefix.replaceAll(".", "_").toUpperCase()}_`;
  return {
    prefix,
    root,
    agents: `${root}.agents`,
    bucket: `${stem}AGENT_STATE`,
    store: { stream: `KV_${stem}AGENT_STATE`, subjectRoot: `$KV.${stem}AGENT_STATE` },
    standby: { stream: `${stem}AGENT_STATE_STANDBY`, subjectRoot: `${root}.standby` },
    stream: (agent) => `${stem}AGENT_INBOX_${agent.toUpperCase()}`,
    durable: (agent) => `${agent}-durable-v1`,
    inboxSubject: (agent) => `${root}.inbox.${agent}`,
  };
}

export function readPrefix(input: string): string {
  const prefix = input.trim().replace(/\.$/, "");
  if (prefix.length > MAX_PREFIX_LENGTH || !/^[a-z\d][\w-]*(\.[\w-]+)*$/i.test(prefix)) {
    throw new InputError(
      `--prefix ${quote(input)} will not do. Use up to ${MAX_PREFIX_LENGTH} letters, digits, - and _, as in drill-7 or team.drill.`,
    );
  }
  if (prefix.split(".")[0] === FLEET_TOKEN) {
    throw new InputError(`--prefix cannot start with ${FLEET_TOKEN}, where a real fleet may be listening.`);
  }
  return prefix;
}
