/** What the text around the cursor says about names. The script need not be valid yet. */
import type { Place } from "../api/types";

const NAME = "(?:`(?:[^`]|``)+`|[\\p{L}_][\\p{L}\\p{N}_$]*)";
const PATH = `${NAME}(?:\\.${NAME})*`;
const pattern = (text: string) => new RegExp(text, "giu");

const NOT_CODE = /(`[^`\n]*`)|'[^']*'?|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const USE = pattern(`\\buse\\s+(catalog\\s+)?(${PATH})\\s*;`);
const TABLE = pattern(
  `\\b(?:from|join|into|update|table)\\s+(${PATH})(?=(?:\\s+(?:as\\s+)?(${NAME}))?)`,
);
const DECLARED = pattern(
  `\\bcreate\\s+(?:temporary\\s+)?(?:table|view)\\s+(?:if\\s+not\\s+exists\\s+)?(${NAME})\\s`,
);
const TYPED = pattern(`((?:${NAME}\\.)*)(\`[^\`\\s,]*|[\\p{L}\\p{N}_$]*)$`);

const partsOf = (path = "") =>
  (path.match(pattern(NAME)) ?? []).map((part) =>
    part.startsWith("`") ? part.slice(1, -1).replaceAll("``", "`") : part,
  );

export interface Scope {
  /** The current catalog and database, after the script's own USE statements. */
  home: [string, string];
  /** The parts before the last dot, and what has been typed after it. */
  qualifier: string[];
  typed: string;
  /** Those of the cursor's statement. */
  tables: { path: string[]; alias?: string }[];
  /** The tables and views that earlier statements create. */
  declared: string[];
}

export function scopeAt(script: string, cursor: number, place: Place): Scope {
  const code = script.replace(NOT_CODE, (all, name) => name ?? " ".repeat(all.length));
  const before = code.slice(0, cursor);
  let home: [string, string] = [place.catalog, place.database];
  for (const [, isCatalog, path] of before.matchAll(USE)) {
    const [first = "", second] = partsOf(path);
    home = isCatalog ? [first, "default"] : second ? [first, second] : [home[0], first];
  }
  const start = before.lastIndexOf(";") + 1;
  const statement = before.slice(start) + code.slice(cursor).split(";", 1)[0];
  const [, qualifier, typed = ""] = before.slice(-500).matchAll(TYPED).next().value ?? [];
  return {
    home,
    qualifier: partsOf(qualifier),
    typed,
    tables: [...statement.matchAll(TABLE)].map(([, path, alias]) => ({
      path: partsOf(path),
      alias: partsOf(alias)[0],
    })),
    declared: [...code.slice(0, start).matchAll(DECLARED)].flatMap(([, name]) => partsOf(name)),
  };
}
