import { useEffect } from "preact/hooks";

const MOD = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";

export const KEYS = {
  run: `${MOD}+Enter`,
  validate: `${MOD}+Shift+Enter`,
  stop: `${MOD}+.`,
  save: `${MOD}+S`,
};

type Actions = Record<keyof typeof KEYS, () => void>;

function actionOf({ key, shiftKey }: KeyboardEvent): keyof Actions | undefined {
  if (key === "Enter") return shiftKey ? "validate" : "run";
  return key === "." ? "stop" : key === "s" ? "save" : undefined;
}

/** They work wherever the focus is, except in a dialog. */
export function useKeys(actions: Actions): void {
  useEffect(() => {
    function press(event: KeyboardEvent) {
      const name = (event.ctrlKey || event.metaKey) && !event.altKey && actionOf(event);
      if (!name || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      if (!event.repeat) actions[name]();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
