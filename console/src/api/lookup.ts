/** The console's own statements. Each has a session to itself, so a slow one holds up no other. */
import { quoteName } from "../lib/sql";
import { firstColumn, type Rows, Session } from "./gateway";
import { MODE_KEY } from "./service";

const MOST_IDLE = 2;
const IDLE_MS = 60_000;
const idle: Session[] = [];
let timer: number | undefined;

function closeIdle(): void {
  for (const session of idle.splice(0)) session.close();
}

async function borrow(): Promise<Session> {
  for (let session = idle.pop(); session; session = idle.pop()) {
    if (await session.isAlive()) return session;
  }
  return Session.open({ [MODE_KEY]: "batch" });
}

export async function query(statement: string, signal?: AbortSignal): Promise<Rows> {
  const session = await borrow();
  try {
    return await session.query(statement, signal);
  } finally {
    if (idle.length < MOST_IDLE && !signal?.aborted) idle.push(session);
    else session.close();
    clearTimeout(timer);
    timer = setTimeout(closeIdle, IDLE_MS);
  }
}

const SHOW_CHILDREN = ["SHOW CATALOGS", "SHOW DATABASES FROM", "SHOW TABLES FROM", "DESCRIBE"];

/** The catalogs; or the databases, tables or columns of what the path names. */
export const children = (path: string[], signal?: AbortSignal) =>
  query(`${SHOW_CHILDREN[path.length]} ${quoteName(...path)}`, signal);

export const childNames = async (path: string[], signal?: AbortSignal) =>
  firstColumn(await children(path, signal));
