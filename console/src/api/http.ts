import { Value } from "../lib/store";

interface Reason {
  message: string;
  fix?: string | null;
  line?: number | null;
  column?: number | null;
}

/** An error of the service. The status is 0 if it did not answer, and -1 for the console's own. */
export class Fault extends Error {
  constructor(
    readonly reason: Reason,
    readonly status = -1,
  ) {
    // The position is in the text that was sent, which is seldom the one that the user sees.
    super(reason.message.replace(`line ${reason.line}, column ${reason.column}: `, ""));
  }

  /** Whether it is about reaching the service, rather than about what was asked. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 401;
  }
}

export const asFault = (error: unknown) =>
  error instanceof Fault
    ? error
    : new Fault({ message: error instanceof Error ? error.message : String(error) });

/** How the last request went. */
export const link = new Value<"up" | "down" | "locked">("up");

const TOKEN_KEY = `silt-token ${location.pathname}`;

/** It lasts as long as the browser's tab. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value: string) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** A header takes bytes, one to a character. */
const asBytes = (text: string) => String.fromCharCode(...new TextEncoder().encode(text));

/** The path is relative, since a proxy may put the service under a prefix. */
export async function request<T>(
  method: string,
  path: string,
  body?: object,
  init?: RequestInit,
): Promise<T> {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  const given = token.get();
  if (given) headers.set("Authorization", `Bearer ${asBytes(given)}`);
  let status = 0;
  let answer: { error?: Reason } | undefined;
  try {
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), ...init });
    status = response.status;
    answer = await response.json();
  } catch {
    init?.signal?.throwIfAborted();
  }
  if (!answer && (status < 400 || status > 500)) {
    link.set("down");
    const fix = "check that silt serve is running";
    throw new Fault({ message: "The service does not answer", fix }, 0);
  }
  link.set(status === 401 ? "locked" : "up");
  if (status < 400) return answer as T;
  throw new Fault(answer?.error ?? { message: `The request failed with status ${status}` }, status);
}
