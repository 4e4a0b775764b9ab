import { useState } from "preact/hooks";
import { openInEditor } from "../editor/desk";
import { quoteName } from "../lib/sql";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/PageHeader";
import { Tabs } from "../ui/Tabs";
import { trailOf } from "./Listings";
import {
  Columns,
  Definition,
  Files,
  History,
  Sample,
  Snapshots,
  type TablePath,
} from "./TablePanels";

const PANELS = [
  { name: "Columns", Panel: Columns },
  { name: "Sample rows", Panel: Sample },
  { name: "Schema history", Panel: History, needsPaimon: true },
  { name: "Snapshots", Panel: Snapshots, needsPaimon: true },
  { name: "Files", Panel: Files, needsPaimon: true },
  { name: "Definition", Panel: Definition },
];

export function TableView({ path, isPaimon }: { path: TablePath; isPaimon: boolean }) {
  const [catalog, database, table] = path;
  const [current, setCurrent] = useState("");
  const [edition, setEdition] = useState(0);
  const tabs = PANELS.filter(({ needsPaimon }) => isPaimon || !needsPaimon).map(
    ({ name, Panel }) => ({
      name,
      content: () => <Panel key={edition} path={path} />,
    }),
  );
  const edit = () =>
    openInEditor(
      { catalog, database, mode: "batch" },
      `SELECT * FROM ${quoteName(table)} LIMIT 100;\n`,
    );
  return (
    <>
      <PageHeader title={table} trail={trailOf(path)} about={isPaimon ? "Paimon table" : "Table"}>
        <Button icon="refresh" onClick={() => setEdition(edition + 1)}>
          Reload
        </Button>
        <Button icon="editor" onClick={edit}>
          Query
        </Button>
      </PageHeader>
      <div class="card filling">
        <Tabs label="Details of the table" tabs={tabs} current={current} onSelect={setCurrent} />
      </div>
    </>
  );
}
