import type { ComponentChildren } from "preact";
import type { Verdict } from "../api/types";
import { plural } from "../lib/format";
import { Notice } from "./States";

const MOST_NAMED = 12;

/** What a check or a deployment has found. */
export function VerdictNotice(props: {
  title: string;
  verdict: Verdict;
  children?: ComponentChildren;
}) {
  const { synced_tables: tables, warnings } = props.verdict;
  return (
    <>
      <Notice tone="good" title={props.title}>
        {props.children}
        {tables.length > 0 && (
          <p>
            {plural(tables.length, "table")} to sync: {tables.slice(0, MOST_NAMED).join(", ")}
            {tables.length > MOST_NAMED && ", …"}
          </p>
        )}
      </Notice>
      {warnings.map((text) => (
        <Notice key={text} tone="warning" title={text} />
      ))}
    </>
  );
}
