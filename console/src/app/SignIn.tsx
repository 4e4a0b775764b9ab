import { useEffect, useRef, useState } from "preact/hooks";
import { asFault, Fault, token } from "../api/http";
import { service } from "../api/service";
import { useAction } from "../lib/hooks";
import { Button } from "../ui/Button";
import { Form, TextField } from "../ui/Fields";
import { Problem } from "../ui/States";
import { useTitle } from "./route";

export function SignIn() {
  const [given, setGiven] = useState("");
  const action = useAction();
  const card = useRef<HTMLDivElement>(null);
  useTitle("Sign in");
  useEffect(() => card.current?.querySelector("input")?.focus(), []);
  async function signIn() {
    token.set(given.trim());
    await service.about().catch((error) => {
      token.forget();
      throw asFault(error).status === 401 ? new Fault({ message: "The token is wrong" }) : error;
    });
  }
  return (
    <main class="sign-in">
      <div class="card" ref={card}>
        <Form onSubmit={() => action.run(signIn)}>
          <img src="icon.svg" alt="" width={40} height={40} />
          <h1>Sign in to Silt</h1>
          <TextField
            label="Token"
            type="password"
            required
            value={given}
            onValue={setGiven}
            hint="The service was given it in SILT_TOKEN or --token-file."
          />
          <Problem fault={action.fault} />
          <Button look="primary" type="submit" busy={!!action.busy}>
            Sign in
          </Button>
        </Form>
      </div>
    </main>
  );
}
