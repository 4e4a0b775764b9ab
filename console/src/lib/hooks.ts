import { useEffect, useRef, useState } from "preact/hooks";
import { asFault, type Fault, link } from "../api/http";

export interface Loaded<T> {
  data?: T;
  fault?: Fault;
  reload(): void;
}

/**
 * Loads what `key` names. It loads that again every `pollMs` while the page is visible, when
 * `edition` changes and when the service is back, and keeps the old on show meanwhile.
 */
export function useLoad<T>(
  key: unknown,
  load: (signal: AbortSignal) => Promise<T>,
  { pollMs, edition }: { pollMs?: number; edition?: unknown } = {},
): Loaded<T> {
  const id = JSON.stringify(key);
  const [state, setState] = useState<{ id?: string; data?: T; fault?: Fault }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);
  useEffect(() => link.watch(() => link.value === "up" && reload()), []);
  useEffect(() => {
    const control = new AbortController();
    let timer: number | undefined;
    const poll = () => {
      if (pollMs) timer = setTimeout(() => (document.hidden ? poll() : attempt()), pollMs);
    };
    async function attempt() {
      const outcome = await load(control.signal).then(
        (data) => ({ data, fault: undefined }),
        (error) => ({ data: undefined, fault: asFault(error) }),
      );
      if (control.signal.aborted) return;
      const isPassing = outcome.fault?.isPassing;
      setState((old) => (isPassing && old.id === id && old.data ? old : { id, ...outcome }));
      poll();
    }
    attempt();
    return () => {
      control.abort();
      clearTimeout(timer);
    };
  }, [id, round, pollMs, edition]);
  return state.id === id ? { ...state, reload } : { reload };
}

/** Something that the user sets off, one at a time. */
export function useAction() {
  const [state, setState] = useState<{ busy?: string; fault?: Fault }>({});
  const isBusy = useRef(false);
  async function run(work: () => Promise<unknown>, name = "busy") {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: name });
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ fault: asFault(error) });
    }
    isBusy.current = false;
  }
  return { ...state, run };
}

/** The text fields of a form. `bind` gives a field's properties. */
export function useFields<T extends Record<string, string>>(initial: T) {
  const [values, setValues] = useState(initial);
  const bind = (key: keyof T) => ({
    value: values[key],
    onValue: (value: string) => setValues((old) => ({ ...old, [key]: value })),
  });
  return [values, bind] as const;
}

/** The time, anew each second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
