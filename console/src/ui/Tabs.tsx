import type { ComponentChildren } from "preact";

export interface Tab {
  name: string;
  count?: number;
  content(): ComponentChildren;
}

interface Props {
  label: string;
  tabs: Tab[];
  /** The first stands in for one that is not there. */
  current: string;
  onSelect(name: string): void;
}

export function Tabs({ label, tabs, current, onSelect }: Props) {
  const shown = tabs.find((tab) => tab.name === current) ?? tabs[0];
  function move(event: KeyboardEvent, from: number) {
    const targets = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: -1 };
    const to = (targets as Record<string, number>)[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const siblings = (event.currentTarget as HTMLElement).parentElement?.children ?? [];
    const button = [...siblings].at(to % tabs.length) as HTMLElement;
    button.focus();
    button.click();
  }
  return (
    <div class="tabs">
      <div role="tablist" aria-label={label}>
        {tabs.map((tab, at) => (
          <button
            key={tab.name}
            type="button"
            role="tab"
            aria-selected={tab === shown}
            tabIndex={tab === shown ? 0 : -1}
            onClick={() => onSelect(tab.name)}
            onKeyDown={(event) => move(event, at)}
          >
            {tab.name}
            {!!tab.count && <span class="count">{tab.count}</span>}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={shown?.name} key={shown?.name}>
        {shown?.content()}
      </div>
    </div>
  );
}
