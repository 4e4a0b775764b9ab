import { useState } from "preact/hooks";
import { count, duration, plural } from "../lib/format";
import { Choice } from "../ui/Fields";
import { Grid } from "../ui/Grid";
import { MOST_CHANGES, MOST_ROWS, type Result } from "./result";
import type { Step } from "./runner";

const KIND = { name: "op", logicalType: { type: "CHAR" } };

export function ResultView({ step, result }: { step: Step; result: Result }) {
  const [showsChanges, setShowsChanges] = useState(false);
  if (result.isText) return <pre class="padded">{result.rows.join("\n")}</pre>;
  const cut = showsChanges
    ? result.changeCount > MOST_CHANGES && `Only the last ${count(MOST_CHANGES)} are kept`
    : result.isCut &&
      `Only the ${result.isStream ? "newest" : "first"} ${count(MOST_ROWS)} are kept`;
  return (
    <Grid
      label="Result"
      columns={showsChanges ? [KIND, ...result.columns] : result.columns}
      rows={showsChanges ? result.changes : result.rows}
    >
      {step.state === "running" && (
        <span class="badge dot good">{result.isStream ? "Live" : "Running"}</span>
      )}
      {step.state === "stopped" && <span class="badge dot">Stopped</span>}
      {step.state === "failed" && <span class="badge dot error">Failed</span>}
      {step.state === "done" && <span>in {duration(step.elapsedMs ?? null)}</span>}
      {cut && <span class="badge warning">{cut}</span>}
      {result.isStream && (
        <>
          <span>{plural(result.changeCount, "change")}</span>
          <Choice label="Show the changes" checked={showsChanges} onChecked={setShowsChanges} />
        </>
      )}
    </Grid>
  );
}
