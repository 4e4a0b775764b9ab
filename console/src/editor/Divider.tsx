import { useStore, Value } from "../lib/store";

const [LEAST, MOST, STEP] = [15, 85, 5];

/** The editor's share of the height that it has with the results, in percent. */
export const editorShare = new Value(52);

const resize = (share: number) => editorShare.set(Math.min(Math.max(share, LEAST), MOST));

function drag(event: PointerEvent) {
  const handle = event.currentTarget as HTMLElement;
  const box = handle.parentElement?.getBoundingClientRect();
  if (!box || !handle.hasPointerCapture(event.pointerId)) return;
  resize((100 * (event.clientY - box.top)) / box.height);
}

export function Divider() {
  const share = useStore(editorShare).value;
  return (
    <hr
      class="divider"
      tabIndex={0}
      aria-label="Height of the editor"
      aria-valuenow={Math.round(share)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={({ key }) =>
        resize(share + (key === "ArrowUp" ? -STEP : key === "ArrowDown" ? STEP : 0))
      }
    />
  );
}
