import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Row, Rows } from "../api/gateway";
import { count, plural } from "../lib/format";
import { Button } from "./Button";
import { Table } from "./Table";

const PAGE_ROWS = 100;
const SHORT_TEXT = 120;
const NUMBERS = /^(TINYINT|SMALLINT|INTEGER|BIGINT|FLOAT|DOUBLE|DECIMAL)$/;

function Cell({ value }: { value: string | null | undefined }) {
  if (value == null) return <span class="null">NULL</span>;
  if (value.length <= SHORT_TEXT && !value.includes("\n")) return <>{value}</>;
  return (
    <details class="long">
      <summary>{value.slice(0, SHORT_TEXT / 2).replaceAll("\n", "↵")}…</summary>
      {value}
    </details>
  );
}

interface Props extends Rows {
  label: string;
  /** Goes beside the number of rows. */
  children?: ComponentChildren;
}

/** The rows of a query, a page at a time. */
export function Grid({ label, columns, rows, children }: Props) {
  const [wanted, setPage] = useState(0);
  const last = Math.max(Math.ceil(rows.length / PAGE_ROWS) - 1, 0);
  const page = Math.min(wanted, last);
  const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  return (
    <div class="grid values">
      <Table
        label={label}
        items={shown}
        columns={columns.map(({ name, logicalType }, at) => ({
          title: name,
          look: NUMBERS.test(logicalType.type) ? "number" : undefined,
          cell: (row: Row) => <Cell value={row[at]} />,
        }))}
      />
      <footer class="row">
        <strong>{plural(rows.length, "row")}</strong>
        {children}
        {last > 0 && (
          <span class="row push">
            {count(page * PAGE_ROWS + 1)}–{count(page * PAGE_ROWS + shown.length)}
            <Button
              look="quiet"
              icon="left"
              label="Previous page"
              disabled={page === 0}
              onClick={() => setPage(page - 1)}
            />
            <Button
              look="quiet"
              icon="right"
              label="Next page"
              disabled={page === last}
              onClick={() => setPage(page + 1)}
            />
          </span>
        )}
      </footer>
    </div>
  );
}
