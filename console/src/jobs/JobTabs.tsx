import { useState } from "preact/hooks";
import type { JobDetails, JobEvent, JobTable } from "../api/types";
import { Code } from "../editor/Code";
import { ago, count, duration, moment, UNKNOWN } from "../lib/format";
import { Empty } from "../ui/States";
import { Table, type TableColumn } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { CopyProgress } from "./Status";

const TABLE_COLUMNS: TableColumn<JobTable>[] = [
  {
    title: "Table",
    look: "wrap main",
    cell: ({ name, copy }) => (
      <>
        <strong>{name}</strong>
        {copy && <CopyProgress copy={copy} />}
      </>
    ),
  },
  { title: "Phase", cell: (table) => table.phase ?? UNKNOWN },
  { title: "Rows", look: "number", cell: (table) => count(table.rows) },
  { title: "Commits", look: "number", cell: (table) => count(table.commits) },
  { title: "Mean commit", look: "number", cell: (table) => duration(table.commit_ms) },
  { title: "Files", look: "number", cell: (table) => count(table.files) },
  { title: "Last commit", look: "number", cell: (table) => ago(table.last_commit_ms, Date.now()) },
];

const TONES = { info: "", schema: "info", warning: "warning", error: "error" };

const EVENT_COLUMNS: TableColumn<JobEvent>[] = [
  { title: "Time", cell: (event) => moment(event.time_ms) },
  { title: "Kind", cell: ({ kind }) => <span class={`badge ${TONES[kind]}`}>{kind}</span> },
  { title: "Message", look: "wrap rest", cell: (event) => event.text },
];

function eventTab(name: string, events: JobEvent[], none: string) {
  const content = () =>
    events.length ? (
      <Table label={name} columns={EVENT_COLUMNS} items={events.toReversed()} />
    ) : (
      <Empty icon="check" title={none}>
        <p>Events are kept from the start of the service.</p>
      </Empty>
    );
  return { name, count: events.length, content };
}

export function JobTabs({ job }: { job: JobDetails }) {
  const [current, setCurrent] = useState("");
  const ofKinds = (...kinds: string[]) => job.events.filter(({ kind }) => kinds.includes(kind));
  const changes = ofKinds("schema");
  // A change of schema is logged as well.
  const log = job.events.filter(
    ({ kind, text }) => kind !== "info" || !changes.some((change) => change.text === text),
  );
  const tables = () =>
    job.tables.length ? (
      <Table label="Tables" columns={TABLE_COLUMNS} items={job.tables} />
    ) : (
      <Empty icon="table" title="No tables yet">
        <p>They appear once the job runs.</p>
      </Empty>
    );
  const tabs = [
    { name: "Tables", count: job.tables.length, content: tables },
    eventTab("Schema changes", changes, "No schema changes"),
    eventTab("Warnings", ofKinds("warning", "error"), "No warnings"),
    { ...eventTab("Log", log, "Nothing logged yet"), count: undefined },
    { name: "Script", content: () => <Code sql={job.script} /> },
  ];
  return (
    <div class="card">
      <Tabs label="Details of the job" tabs={tabs} current={current} onSelect={setCurrent} />
    </div>
  );
}
