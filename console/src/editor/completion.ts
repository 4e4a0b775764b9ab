/** Completes keywords and functions, and the names that the catalogs have. */
import type { Completion, CompletionContext, CompletionSource } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { Row } from "../api/gateway";
import { children, query } from "../api/lookup";
import { service } from "../api/service";
import type { Place } from "../api/types";
import { quoteName, secretReference } from "../lib/sql";
import { KEYWORDS, TYPES } from "./dialect";
import { type Scope, scopeAt } from "./scope";

const KEPT_MS = 30_000;
const KINDS = ["catalog", "database", "table", "column"];
const NEEDS_NO_QUOTES = /^[A-Za-z_]\w*$/;

const known = new Map<string, { until: number; rows: Promise<Row[]> }>();

/** After statements that may have changed a catalog. */
export const forgetNames = () => known.clear();

/** What fails offers nothing for now. */
function recall(key: string, load: () => Promise<{ rows: Row[] }>): Promise<Row[]> {
  let entry = known.get(key);
  if (!entry || entry.until < Date.now()) {
    entry = {
      until: Date.now() + KEPT_MS,
      rows: load().then(
        ({ rows }) => rows,
        () => [],
      ),
    };
    known.set(key, entry);
  }
  return entry.rows;
}

/** Only what its parent lists is asked about, so a name that is half typed costs no statement. */
async function inside(path: string[]): Promise<Row[]> {
  if (path.length >= KINDS.length) return [];
  const siblings = path.length ? await inside(path.slice(0, -1)) : undefined;
  if (siblings && !siblings.some(([name]) => name === path.at(-1))) return [];
  return recall(JSON.stringify(path), () => children(path));
}

function named(name: string, detail: string, boost: number, { typed }: Scope): Completion {
  const isOpen = typed.startsWith("`");
  const isPlain = NEEDS_NO_QUOTES.test(name) && !KEYWORDS.includes(name.toLowerCase());
  const insert = isPlain && !isOpen ? name : quoteName(name);
  return {
    label: name,
    detail,
    boost,
    apply(view, _, start, end) {
      const from = isOpen ? start - 1 : start;
      const to = isOpen && view.state.sliceDoc(end, end + 1) === "`" ? end + 1 : end;
      view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
    },
  };
}

async function names(scope: Scope): Promise<Completion[]> {
  const { home, qualifier, tables } = scope;
  const [catalog] = home;
  const whole = (path: string[]) => [...home.slice(0, Math.max(3 - path.length, 0)), ...path];
  const aliased = tables.filter(({ alias }) => qualifier.length === 1 && alias === qualifier[0]);
  const paths = qualifier.length
    ? [
        qualifier,
        [catalog, ...qualifier],
        [...home, ...qualifier],
        ...aliased.map(({ path }) => whole(path)),
      ]
    : [[], [catalog], home, ...tables.map(({ path }) => whole(path))];
  const found: Completion[] = [];
  for (const path of paths) {
    for (const [name, type] of await inside(path)) {
      found.push(named(name ?? "", type ?? KINDS[path.length] ?? "", path.length + 1, scope));
    }
  }
  if (!qualifier.length)
    found.push(...scope.declared.map((name) => named(name, "table", 3, scope)));
  return [...new Map(found.map((each) => [`${each.label} ${each.detail}`, each])).values()];
}

const asWords = (words: string[], detail?: string): Completion[] =>
  words.map((word) => ({ label: word.toUpperCase(), detail, boost: detail ? -1 : 0 }));

const isWordWanted = ({ qualifier, typed }: Scope) => !qualifier.length && !typed.startsWith("`");

async function keywords(scope: Scope): Promise<Completion[]> {
  return isWordWanted(scope) ? [...asWords(KEYWORDS), ...asWords(TYPES, "type")] : [];
}

async function functions(scope: Scope): Promise<Completion[]> {
  if (!isWordWanted(scope)) return [];
  const all = await recall("functions", () => query("SHOW FUNCTIONS"));
  const others = [...KEYWORDS, ...TYPES];
  const words = all.map(([name]) => name?.toLowerCase() ?? "");
  return asWords(
    words.filter((word) => NEEDS_NO_QUOTES.test(word) && !others.includes(word)),
    "function",
  );
}

const tokenAt = ({ state, pos }: CompletionContext) => syntaxTree(state).resolveInner(pos, -1);

async function secrets(context: CompletionContext) {
  const typed = context.matchBefore(/\$(\{[\w.]*)?/);
  if (!typed || tokenAt(context).name !== "String") return null;
  const all = await service.secrets().catch(() => []);
  return { from: typed.from, options: all.map(({ name }) => ({ label: secretReference(name) })) };
}

const source =
  (offer: (scope: Scope) => Promise<Completion[]>, place: () => Place): CompletionSource =>
  async (context) => {
    const token = tokenAt(context);
    if (/String|Comment|Number/.test(token.name)) return null;
    const scope = scopeAt(context.state.doc.toString(), context.pos, place());
    const { typed, qualifier } = scope;
    if (!context.explicit && !typed && !qualifier.length) return null;
    const from = context.pos - typed.length;
    const isQuoted = typed.startsWith("`");
    if (isQuoted && token.from < from) return null; // that backtick closes a name
    return { from: from + Number(isQuoted), options: await offer(scope), validFor: /^\w*$/ };
  };

/** They are apart so that a slow catalog holds up no keyword. */
export const completions = (place: () => Place): CompletionSource[] => [
  secrets,
  ...[keywords, functions, names].map((offer) => source(offer, place)),
];
