import { useState } from "preact/hooks";
import { service } from "../api/service";
import type { About, Verdict } from "../api/types";
import { go, href } from "../app/route";
import { useAction, useFields, useLoad } from "../lib/hooks";
import { SecretField } from "../secrets/SecretField";
import { Button } from "../ui/Button";
import { Choice, Form, SelectField, TextField } from "../ui/Fields";
import { filled, type Options, OptionsField } from "../ui/OptionsField";
import { PageHeader } from "../ui/PageHeader";
import { Problem } from "../ui/States";
import { VerdictNotice } from "../ui/VerdictNotice";

export function SyncPage({ about }: { about: About }) {
  const [fields, bind] = useFields({
    name: "",
    hostname: "",
    port: "3306",
    username: "",
    password: "",
    database: "",
    tables: "",
    exclude_tables: "",
    into: "",
    catalog: about.catalog,
    target_database: "",
    interval: "",
  });
  const [mysqlOptions, setMysqlOptions] = useState<Options>([]);
  const [tableOptions, setTableOptions] = useState<Options>([]);
  const [start, setStart] = useState(true);
  const [checked, setChecked] = useState<{ sync: string; verdict: Verdict }>();
  const action = useAction();
  const catalogs = useLoad("catalogs", service.catalogs).data ?? [];
  const lakes = catalogs.filter((each) => each.options.type === "paimon").map(({ name }) => name);
  const { name, ...rest } = fields;
  const sync = {
    ...rest,
    mysql_options: Object.fromEntries(filled(mysqlOptions)),
    table_options: Object.fromEntries(filled(tableOptions)),
  };
  function check(event: MouseEvent) {
    if (!(event.currentTarget as HTMLButtonElement).form?.reportValidity()) return;
    setChecked(undefined);
    action.run(
      async () =>
        setChecked({ sync: JSON.stringify(sync), verdict: await service.checkSync(sync) }),
      "check",
    );
  }
  async function create() {
    const wanted = name || fields.into || fields.database;
    // Deploying would replace the script of a job that is not running.
    if ((await service.jobs()).some((job) => job.name === wanted)) {
      throw new Error(`There is a job named ${wanted} already: give this one another name`);
    }
    const { jobs } = await service.addSync({ ...sync, name: wanted, start });
    go("jobs", ...jobs.slice(0, 1));
  }
  return (
    <div class="page">
      <PageHeader
        title="New sync"
        trail={[["Jobs", href("jobs")]]}
        about="Copies MySQL tables into the lake, then follows their rows and schemas."
      />
      <Form onSubmit={() => action.run(create, "create")}>
        <div class="columns halves">
          <section class="card padded stack">
            <h2>From MySQL</h2>
            <div class="columns address">
              <TextField label="Host" required placeholder="db.example.com" {...bind("hostname")} />
              <TextField label="Port" required pattern="\d+" {...bind("port")} />
            </div>
            <div class="columns">
              <TextField label="User" required {...bind("username")} />
              <TextField label="Database" required {...bind("database")} />
            </div>
            <SecretField label="Password" {...bind("password")} />
            <div class="columns">
              <TextField
                label="Tables"
                placeholder="All"
                hint="A regular expression: orders|items"
                {...bind("tables")}
              />
              <TextField
                label="Except"
                placeholder="None"
                hint="Another, such as tmp_.*"
                {...bind("exclude_tables")}
              />
            </div>
            <OptionsField
              noun="MySQL option"
              example={["server-time-zone", "UTC"]}
              options={mysqlOptions}
              onOptions={setMysqlOptions}
            />
          </section>
          <section class="card padded stack">
            <h2>Into the lake</h2>
            <div class="columns">
              <SelectField
                label="Catalog"
                choices={[...new Set([about.catalog, ...lakes])]}
                {...bind("catalog")}
              />
              <TextField
                label="Target database"
                placeholder={fields.database || "As in MySQL"}
                {...bind("target_database")}
              />
            </div>
            <div class="columns">
              <TextField
                label="Job name"
                placeholder={fields.into || fields.database}
                {...bind("name")}
              />
              <TextField
                label="Checkpoint interval"
                placeholder="1 s, or 10 s if remote"
                {...bind("interval")}
              />
            </div>
            <TextField
              label="Merge into one table"
              hint="For shards: the table that gets all their rows. Leave it empty to keep tables apart."
              {...bind("into")}
            />
            <OptionsField
              noun="table option"
              example={["bucket", "4"]}
              options={tableOptions}
              onOptions={setTableOptions}
            />
          </section>
        </div>
        <footer class="stack form-footer">
          <Problem fault={action.fault} />
          {!action.fault && checked?.sync === JSON.stringify(sync) && (
            <VerdictNotice title="Connected, and ready to sync" verdict={checked.verdict} />
          )}
          <div class="row">
            <Button icon="check" busy={action.busy === "check"} onClick={check}>
              Check connection
            </Button>
            <span class="push" />
            <Choice label="Start now" checked={start} onChecked={setStart} />
            <Button look="primary" type="submit" busy={action.busy === "create"}>
              Create sync
            </Button>
          </div>
        </footer>
      </Form>
    </div>
  );
}
