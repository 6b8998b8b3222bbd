// Asks the server. Paths are relative, so that a proxy can put the page under any prefix.

import { readToken } from "./token.js";

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{error?: string, reason?: string, place?: {from: number, to: number}}} body
   */
  constructor(status, body) {
    super(body.reason ?? body.error ?? `the server answered with status ${status}`);
    this.needsToken = status === 401 || status === 403;
    /** In bytes of the SQL. */
    this.place = body.place;
  }
}

/**
 * A number that stands alone in a row is a dimension's value, and becomes text.
 * @param {string} text
 */
function parseResult(text) {
  const reply = JSON.parse(text);
  for (const row of reply.result.rows) {
    for (const [i, datum] of row.entries()) {
      if (typeof datum !== "number") continue;
      // A double may not hold its digits. Getting at them makes parsing several times slower.
      if (!Number.isSafeInteger(datum)) return JSON.parse(text, keysAsWritten);
      row[i] = String(datum);
    }
  }
  return reply;
}

/**
 * @this {unknown}
 * @param {string} _name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function keysAsWritten(_name, value, context) {
  const isKey = typeof value === "number" && Array.isArray(this);
  return isKey ? (context?.source ?? String(value)) : value;
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function call(path, request) {
  const token = readToken();
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const reply = await fetch(path, { ...request, headers }).catch((error) => {
    throw new Error("the server cannot be reached", { cause: error });
  });
  if (!reply.ok) throw new Refusal(reply.status, await reply.json().catch(() => ({})));
  const text = await reply.text();
  request.signal?.throwIfAborted();
  return text;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<FileFacts>}
 */
export async function fetchFile(signal) {
  return JSON.parse(await call("v1/file", { signal }));
}

/**
 * @param {Record<string, string>} wish
 * @param {AbortSignal} signal
 * @returns {Promise<Timeline>}
 */
export async function fetchTimeline(wish, signal) {
  return JSON.parse(await call(`v1/timeline?${new URLSearchParams(wish)}`, { signal }));
}

/**
 * @param {string} sql
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function query(sql, signal) {
  const request = { method: "POST", body: sql, signal };
  const { columns, ends, result } = parseResult(await call("v1/query?output=described", request));
  /** @type {string[]} */
  const names = result.columns;
  return { ...result, ends, columns: names.map((name, i) => ({ name, ...columns[i] })) };
}
