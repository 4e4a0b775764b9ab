import { useState } from "preact/hooks";
import { query } from "../api/lookup";
import { go } from "../app/route";
import { forgetNames } from "../editor/completion";
import { quoteName, withClause } from "../lib/sql";
import { SecretField } from "../secrets/SecretField";
import { Dialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/Fields";
import { filled, type Options, OptionsField } from "../ui/OptionsField";
import { toast } from "../ui/Toasts";
import { KINDS } from "./kinds";

export function CatalogDialog({ onCreated, onClose }: { onCreated(): void; onClose(): void }) {
  const [name, setName] = useState("");
  const [label, setLabel] = useState(KINDS[0].label);
  const [values, setValues] = useState<Record<string, string>>({});
  const [more, setMore] = useState<Options>([]);
  const kind = KINDS.find((each) => each.label === label) ?? KINDS[0];
  async function create() {
    const asked: Options = kind.options.map(({ key }) => [key, values[key] ?? ""]);
    const options = new Map([
      ...kind.fixed,
      ...asked.filter(([, value]) => value),
      ...filled(more),
    ]);
    await query(`CREATE CATALOG ${quoteName(name)} ${withClause([...options])}`);
    forgetNames();
    toast(`Created the catalog ${name}`);
    onCreated();
    go("catalogs", name);
  }
  return (
    <Dialog title="New catalog" verb="Create" onSubmit={create} onClose={onClose}>
      <div class="columns">
        <TextField label="Name" required value={name} onValue={setName} />
        <SelectField
          label="Type"
          choices={KINDS.map((each) => each.label)}
          value={label}
          onValue={setLabel}
        />
      </div>
      {kind.options.map(({ key, isSecret, ...rest }) => {
        const Field = isSecret ? SecretField : TextField;
        const onValue = (value: string) => setValues((old) => ({ ...old, [key]: value }));
        return <Field key={label + key} {...rest} value={values[key] ?? ""} onValue={onValue} />;
      })}
      <OptionsField
        noun="option"
        example={["default-database", "sales"]}
        options={more}
        onOptions={setMore}
      />
    </Dialog>
  );
}
