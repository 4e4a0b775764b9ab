import { useState } from "preact/hooks";
import { type Tab, Tabs } from "../ui/Tabs";
import type { Draft } from "./draft";
import { Messages } from "./Messages";
import { ResultView } from "./ResultView";

/** Shows what is newest, until the user picks another tab. */
export function Output({ draft }: { draft: Draft }) {
  const { outcome, runner, isValidating } = draft;
  const [picked, setPicked] = useState<{ name: string; outcome: object; results: number }>();
  const results: Tab[] = [];
  for (const step of runner.steps) {
    const { result } = step;
    const content = () => result && <ResultView key={runner.round} step={step} result={result} />;
    if (result) results.push({ name: `Result ${results.length + 1}`, content });
  }
  const hasNews = isValidating || Object.keys(outcome).length > 0;
  const newest = hasNews || !runner.steps.at(-1)?.result ? undefined : results.at(-1);
  const isPicked = picked?.outcome === outcome && picked.results === results.length;
  const warnings =
    runner.steps.flatMap((step) => step.warnings).length + Number(runner.lostSession);
  return (
    <Tabs
      label="Output"
      tabs={[
        { name: "Messages", count: warnings, content: () => <Messages draft={draft} /> },
        ...results,
      ]}
      current={isPicked ? picked.name : (newest?.name ?? "")}
      onSelect={(name) => setPicked({ name, outcome, results: results.length })}
    />
  );
}
