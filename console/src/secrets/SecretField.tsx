import { service } from "../api/service";
import { useLoad } from "../lib/hooks";
import { secretReference } from "../lib/sql";
import { type FieldProps, SelectField, TextField } from "../ui/Fields";

/** A password that is typed in, or a reference to a secret. */
export function SecretField({ label, value, onValue }: FieldProps) {
  const secrets = useLoad("secrets", service.secrets).data ?? [];
  const choices = secrets.map(({ name }) => [secretReference(name), name] as const);
  const isReference = choices.some(([reference]) => reference === value);
  return (
    <div class="columns">
      <TextField
        label={label}
        type="password"
        placeholder={isReference ? "Taken from the secret" : undefined}
        hint="It is stored as a secret."
        value={isReference ? "" : value}
        onValue={onValue}
      />
      {choices.length > 0 && (
        <SelectField
          label="Or use a secret"
          choices={[["", "None"], ...choices]}
          value={isReference ? value : ""}
          onValue={onValue}
        />
      )}
    </div>
  );
}
