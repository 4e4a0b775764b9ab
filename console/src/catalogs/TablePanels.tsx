import type { ComponentChildren } from "preact";
import type { Row, Rows } from "../api/gateway";
import { query } from "../api/lookup";
import { Code } from "../editor/Code";
import { bytes, count, UNKNOWN } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { quoteName } from "../lib/sql";
import { Grid } from "../ui/Grid";
import { Await, Empty } from "../ui/States";
import { Table, type TableColumn } from "../ui/Table";
import { SCHEMA_COLUMNS, versionsOf } from "./history";

export type TablePath = [catalog: string, database: string, table: string];

type Props = { path: TablePath };
type Text = string | null | undefined;

const SAMPLE_ROWS = 100;
const MOST_LISTED = 500;
const TONES = { Created: "info", Added: "good", Dropped: "error", Changed: "warning" };

const system = ([catalog, database, table]: TablePath, name: string) =>
  quoteName(catalog, database, `${table}$${name}`);

function Query({
  sql,
  none,
  children,
}: {
  sql: string;
  none?: string;
  children(rows: Rows): ComponentChildren;
}) {
  const loaded = useLoad(sql, (signal) => query(sql, signal));
  return (
    <Await loaded={loaded}>
      {(data) => (none && !data.rows.length ? <Empty icon="table" title={none} /> : children(data))}
    </Await>
  );
}

/** The columns of a listing: each one's title and expression, and how its values are shown. */
type Listed = [
  title: string,
  sql: string,
  look?: string,
  show?: (value: string) => ComponentChildren,
];

const counted = (value: string) => count(Number(value));

function Listing({ label, columns, source }: { label: string; columns: Listed[]; source: string }) {
  const sql = `SELECT ${columns.map(([, each]) => each).join(", ")} FROM ${source} LIMIT ${MOST_LISTED + 1}`;
  const shown = columns.map(([title, , look, show = String], at): TableColumn<Row> => {
    const cell = (value: Text) => (value == null ? UNKNOWN : show(value));
    return { title, look, cell: (row) => cell(row[at]) };
  });
  return (
    <Query sql={sql} none={`No ${label.toLowerCase()} yet`}>
      {({ rows }) => (
        <div class="grid">
          <Table label={label} columns={shown} items={rows.slice(0, MOST_LISTED)} />
          <footer>
            {rows.length > MOST_LISTED
              ? `Only the newest ${MOST_LISTED} are listed`
              : `${count(rows.length)} in all`}
          </footer>
        </div>
      )}
    </Query>
  );
}

const COLUMNS: TableColumn<Row>[] = [
  {
    title: "Name",
    look: "wrap",
    cell: ([name, , , key]) => (
      <>
        <strong>{name}</strong> {key && <span class="badge info">Primary key</span>}
      </>
    ),
  },
  { title: "Type", look: "wrap", cell: ([, type]) => <code>{type}</code> },
  {
    title: "Nullable",
    cell: ([, , isNullable]) => (isNullable?.toLowerCase() === "true" ? "Yes" : "No"),
  },
  {
    title: "Notes",
    look: "wrap",
    cell: ([, , , , extras, watermark, comment]) =>
      [extras, watermark && `WATERMARK AS ${watermark}`, comment].filter(Boolean).join(" · "),
  },
];

export const Columns = ({ path }: Props) => (
  <Query sql={`DESCRIBE ${quoteName(...path)}`}>
    {({ rows }) => <Table label="Columns" columns={COLUMNS} items={rows} />}
  </Query>
);

export const Sample = ({ path }: Props) => (
  <Query sql={`SELECT * FROM ${quoteName(...path)} LIMIT ${SAMPLE_ROWS}`} none="No rows yet">
    {(data) => (
      <Grid label="Sample rows" {...data}>
        {data.rows.length === SAMPLE_ROWS && "The table may have more."}
      </Grid>
    )}
  </Query>
);

const VERSIONS: TableColumn<ReturnType<typeof versionsOf>[number]>[] = [
  { title: "Schema", look: "number", cell: (version) => version.id },
  { title: "Time", cell: (version) => version.time },
  {
    title: "Changes",
    look: "wrap rest",
    cell: ({ differences }) =>
      differences.map(({ verb, text }) => (
        <p key={verb + text} class="difference">
          <span class={`badge ${TONES[verb]}`}>{verb}</span> <code>{text}</code>
        </p>
      )),
  },
];

export const History = ({ path }: Props) => (
  <Query sql={`SELECT ${SCHEMA_COLUMNS} FROM ${system(path, "schemas")} ORDER BY schema_id`}>
    {({ rows }) => <Table label="Schema history" columns={VERSIONS} items={versionsOf(rows)} />}
  </Query>
);

export const Snapshots = ({ path }: Props) => (
  <Listing
    label="Snapshots"
    source={`${system(path, "snapshots")} ORDER BY snapshot_id DESC`}
    columns={[
      ["Snapshot", "snapshot_id", "number"],
      ["Time", "commit_time"],
      ["Kind", "commit_kind"],
      ["Schema", "schema_id", "number"],
      ["Records added", "delta_record_count", "number", counted],
      ["Records stored", "total_record_count", "number", counted],
    ]}
  />
);

export const Files = ({ path }: Props) => (
  <Listing
    label="Files"
    source={`${system(path, "files")} ORDER BY creation_time DESC`}
    columns={[
      [
        "File",
        "file_path",
        "clipped",
        (value) => <code title={value}>{value.split("/").at(-1)}</code>,
      ],
      ["Partition", "NULLIF(`partition`, '{}')"],
      ["Bucket", "bucket", "number"],
      ["Level", "`level`", "number"],
      ["Records", "record_count", "number", counted],
      ["Size", "file_size_in_bytes", "number", (value) => bytes(Number(value))],
      ["Created", "creation_time"],
    ]}
  />
);

export const Definition = ({ path }: Props) => (
  <Query sql={`SHOW CREATE TABLE ${quoteName(...path)}`}>
    {({ rows }) => <Code sql={rows.join("\n")} />}
  </Query>
);
