import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./Icon";

interface Props {
  children?: ComponentChildren;
  look?: "primary" | "danger" | "quiet";
  icon?: IconName;
  /** The name of a button without text, or of one among many with the same. */
  label?: string;
  title?: string;
  type?: "submit";
  busy?: boolean;
  disabled?: boolean;
  onClick?: (event: MouseEvent) => void;
}

/** One that is busy or disabled keeps the focus, which `disabled` would throw away. */
export function Button({
  children,
  look,
  icon,
  label,
  title,
  type,
  busy,
  disabled,
  onClick,
}: Props) {
  const isOff = busy || disabled;
  return (
    <button
      type={type ?? "button"}
      class={`button ${look ?? ""} ${children ? "" : "square"}`}
      aria-label={label}
      aria-disabled={isOff}
      title={title ?? label}
      onClick={(event) => (isOff ? event.preventDefault() : onClick?.(event))}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
