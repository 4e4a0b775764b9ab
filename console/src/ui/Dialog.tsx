import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../lib/hooks";
import { Button } from "./Button";
import { Form } from "./Fields";
import { Problem } from "./States";

interface Props {
  title: string;
  /** The text of the button that submits. */
  verb: string;
  isDangerous?: boolean;
  /** The dialog closes when this succeeds, and shows why if it fails. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, verb, isDangerous, onSubmit, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction();
  const id = useId();
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onCancel={(event) => action.busy && event.preventDefault()}
    >
      <Form onSubmit={() => action.run(() => onSubmit().then(close))}>
        <h2 id={id}>{title}</h2>
        {children}
        <footer class="stack">
          <Problem fault={action.fault} />
          <div class="row end">
            <Button disabled={!!action.busy} onClick={close}>
              Cancel
            </Button>
            <Button look={isDangerous ? "danger" : "primary"} type="submit" busy={!!action.busy}>
              {verb}
            </Button>
          </div>
        </footer>
      </Form>
    </dialog>
  );
}
