import { Fault } from "../api/http";
import { service } from "../api/service";
import { useFields } from "../lib/hooks";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/Fields";
import { toast } from "../ui/Toasts";

/** Adds a secret, or replaces the value of the one that is named. */
export function SecretDialog({ name, onClose }: { name?: string; onClose(): void }) {
  const [fields, bind] = useFields({ name: name ?? "", value: "" });
  async function save() {
    const wanted = fields.name.toLowerCase();
    if (!name && (await service.secrets()).some((each) => each.name.toLowerCase() === wanted)) {
      const fix = "replace its value, or choose another name";
      throw new Fault({ message: `The secret ${fields.name} exists already`, fix });
    }
    await service.setSecret(fields.name, fields.value);
    toast(`${name ? "Replaced" : "Added"} the secret ${fields.name}`);
  }
  return (
    <Dialog
      title={name ? `Replace ${name}` : "Add a secret"}
      verb={name ? "Replace" : "Add"}
      onSubmit={save}
      onClose={onClose}
    >
      {!name && (
        <TextField
          label="Name"
          required
          pattern="\w+"
          hint="Letters, digits and underscores."
          {...bind("name")}
        />
      )}
      <TextField
        label="Value"
        type="password"
        required
        hint={name ? "A job takes up the new value at its next start." : "It is never shown again."}
        {...bind("value")}
      />
    </Dialog>
  );
}
