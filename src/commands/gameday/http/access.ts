// Who a request comes from, and how much they may ask.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Request, RequestHandler } from "express";
import { ipKeyGenerator, rateLimit } from "express-rate-limit";

export const ROLES = ["host", "responder"] as const;
export type Role = (typeof ROLES)[number];
export type Tokens = Record<Role, string>;

export const LARGEST_BODY_BYTES = 32 * 1024;
/** For each address and link. An open page reads once a second, and a whole team may come through one tunnel. */
export const RATE = { window_s: 10, reads: 1000, writes: 100, strangers: 50 };

export function newTokens(): Tokens {
  const draw = (): string => randomBytes(24).toString("hex");
  return { host: draw(), responder: draw() };
}

export function roleOf({ headers, query }: Request, tokens: Tokens): Role | undefined {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? query.token;
  if (typeof given !== "string") return undefined;
  // Digests have one length, which a comparison in constant time needs.
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return ROLES.find((role) => timingSafeEqual(digest(given), digest(tokens[role])));
}

/** Strangers, responders and the host are counted apart, so that none can lock another out. */
export function limitRate(tokens: Tokens): RequestHandler {
  const allowance = (request: Request): "reads" | "writes" | "strangers" => {
    if (roleOf(request, tokens) === undefined) return "strangers";
    return request.method === "POST" ? "writes" : "reads";
  };
  return rateLimit({
    windowMs: RATE.window_s * 1000,
    limit: (request) => RATE[allowance(request)],
    keyGenerator: (request) => `${roleOf(request, tokens)} ${allowance(request)} ${ipKeyGenerator(request.ip ?? "")}`,
    message: `Too many requests. Try again in ${RATE.window_s} seconds.`,
    validate: false,
  });
}

export function admit(roles: readonly Role[], tokens: Tokens): RequestHandler {
  return (request, response, next) => {
    const role = roleOf(request, tokens);
    if (role !== undefined && roles.includes(role)) return next();
    if (role !== undefined) return void response.status(403).send("This is for the host alone.");
    response.status(401).set("WWW-Authenticate", "Bearer").send("Use the whole link that your host gave you.");
  };
}
