/** What a view shows in place of its content, or above it. */
import type { ComponentChildren } from "preact";
import type { Fault } from "../api/http";
import type { Loaded } from "../lib/hooks";
import { Button } from "./Button";
import { Icon, type IconName } from "./Icon";

const ICONS = { error: "warning", warning: "warning", good: "check", info: "info" } as const;

const LONGEST_HEADLINE = 140;

interface NoticeProps {
  tone: keyof typeof ICONS;
  title: string;
  fix?: string | null;
  children?: ComponentChildren;
}

export const Notice = ({ tone, title, fix, children }: NoticeProps) => (
  <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
    <Icon name={ICONS[tone]} />
    <div>
      <p class={title.length > LONGEST_HEADLINE ? undefined : "strong"}>{title}</p>
      {fix && <p>Fix: {fix}</p>}
      {children}
    </div>
  </div>
);

export const Problem = ({ fault, children }: { fault?: Fault; children?: ComponentChildren }) =>
  fault ? (
    <Notice tone="error" title={fault.message} fix={fault.reason.fix}>
      {children}
    </Notice>
  ) : null;

export const Empty = (props: { icon: IconName; title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <span class="emblem">
      <Icon name={props.icon} />
    </span>
    <h2>{props.title}</h2>
    {props.children}
  </div>
);

export const Loading = ({ text = "Loading…" }: { text?: string }) => (
  <div class="loading" role="status">
    <span class="spinner" />
    {text}
  </div>
);

export function Await<T>(props: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  const { data, fault, reload } = props.loaded;
  if (data !== undefined) return <>{props.children(data)}</>;
  if (!fault) return <Loading />;
  return (
    <div class="padded">
      <Problem fault={fault}>
        <Button icon="refresh" onClick={reload}>
          Try again
        </Button>
      </Problem>
    </div>
  );
}
