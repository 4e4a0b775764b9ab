import { useStore, Value } from "../lib/store";
import { Icon } from "./Icon";

const SHOWN_MS = 4000;
const latest = new Value("");
let timer: number | undefined;

/** Says that something is done. Errors stay beside what failed instead. */
export function toast(text: string): void {
  latest.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => latest.set(""), SHOWN_MS);
}

export function Toasts() {
  const text = useStore(latest).value;
  return (
    <div aria-live="polite">
      {text && (
        <div class="toast">
          <Icon name="check" />
          {text}
        </div>
      )}
    </div>
  );
}
