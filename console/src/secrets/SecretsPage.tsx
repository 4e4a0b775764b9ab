import { useState } from "preact/hooks";
import { service } from "../api/service";
import type { Secret } from "../api/types";
import { moment, UNKNOWN } from "../lib/format";
import { useLoad } from "../lib/hooks";
import { secretReference } from "../lib/sql";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { PageHeader } from "../ui/PageHeader";
import { Await, Empty, Notice } from "../ui/States";
import { Table, type TableColumn } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { SecretDialog } from "./SecretDialog";

const users = ({ jobs, catalogs }: Secret) =>
  [...jobs.map((name) => `job ${name}`), ...catalogs.map((name) => `catalog ${name}`)].join(", ");

function DeleteDialog({ secret, onClose }: { secret: Secret; onClose(): void }) {
  async function erase() {
    await service.deleteSecret(secret.name);
    toast(`Deleted the secret ${secret.name}`);
  }
  return (
    <Dialog
      title={`Delete ${secret.name}?`}
      verb="Delete"
      isDangerous
      onSubmit={erase}
      onClose={onClose}
    >
      <p>Its value cannot be brought back.</p>
      {users(secret) && <Notice tone="warning" title={`Still used by ${users(secret)}`} />}
    </Dialog>
  );
}

export function SecretsPage() {
  const secrets = useLoad("secrets", service.secrets);
  const [editing, setEditing] = useState<{ name?: string }>();
  const [deleting, setDeleting] = useState<Secret>();
  function close() {
    setEditing(undefined);
    setDeleting(undefined);
    secrets.reload();
  }
  const columns: TableColumn<Secret>[] = [
    { title: "Name", look: "wrap", cell: ({ name }) => <strong>{name}</strong> },
    { title: "In SQL", look: "wrap", cell: ({ name }) => <code>{secretReference(name)}</code> },
    { title: "Used by", look: "wrap", cell: (secret) => users(secret) || UNKNOWN },
    { title: "Changed", cell: (secret) => moment(secret.updated_ms) },
    {
      title: "Actions",
      look: "actions",
      cell: (secret) => (
        <span class="row end">
          <Button label={`Replace ${secret.name}`} onClick={() => setEditing(secret)}>
            Replace
          </Button>
          <Button
            icon="trash"
            label={`Delete ${secret.name}`}
            onClick={() => setDeleting(secret)}
          />
        </span>
      ),
    },
  ];
  return (
    <div class="page">
      <PageHeader
        title="Secrets"
        about="Passwords and keys for scripts and catalogs. Values go in, and never come out."
      >
        <Button look="primary" icon="plus" onClick={() => setEditing({})}>
          Add secret
        </Button>
      </PageHeader>
      <div class="card">
        <Await loaded={secrets}>
          {(all) =>
            all.length ? (
              <Table label="Secrets" columns={columns} items={all} keyOf={({ name }) => name} />
            ) : (
              <Empty icon="secrets" title="No secrets yet">
                <p>
                  Add one, and write <code>{secretReference("NAME")}</code> in place of the
                  password.
                </p>
              </Empty>
            )
          }
        </Await>
      </div>
      {editing && <SecretDialog name={editing.name} onClose={close} />}
      {deleting && <DeleteDialog secret={deleting} onClose={close} />}
    </div>
  );
}
