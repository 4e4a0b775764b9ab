import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export interface FieldProps {
  label: string;
  hint?: string;
  value: string;
  onValue(value: string): void;
}

export const Form = (props: { onSubmit(): void; children: ComponentChildren }) => (
  <form
    class="stack"
    onSubmit={(event) => {
      event.preventDefault();
      props.onSubmit();
    }}
  >
    {props.children}
  </form>
);

interface Control {
  id: string;
  "aria-describedby"?: string;
}

function Field(props: {
  label: string;
  hint?: string;
  children(control: Control): ComponentChildren;
}) {
  const id = useId();
  const hintId = props.hint && `${id}-hint`;
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": hintId })}
      {props.hint && (
        <p class="hint" id={hintId}>
          {props.hint}
        </p>
      )}
    </div>
  );
}

interface TextProps extends FieldProps {
  type?: "password";
  placeholder?: string;
  required?: boolean;
  pattern?: string;
}

export const TextField = ({ label, hint, onValue, type, ...rest }: TextProps) => (
  <Field label={label} hint={hint}>
    {(control) => (
      <input
        {...control}
        {...rest}
        type={(type ?? "text") as "text"}
        autocomplete={type ? "new-password" : "off"}
        spellcheck={false}
        onInput={(event) => onValue(event.currentTarget.value)}
      />
    )}
  </Field>
);

/** Each choice is a value, or one with its label. */
export function SelectField(
  props: FieldProps & { choices: (string | readonly [string, string])[] },
) {
  const pairs = props.choices.map((each) => (typeof each === "string" ? [each, each] : each));
  if (!pairs.some(([value]) => value === props.value)) pairs.unshift([props.value, props.value]);
  return (
    <Field label={props.label} hint={props.hint}>
      {(control) => (
        <select
          {...control}
          value={props.value}
          onChange={(event) => props.onValue(event.currentTarget.value)}
        >
          {pairs.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface ChoiceProps {
  label: string;
  hint?: string;
  /** Makes it one of the radio buttons of that name. */
  group?: string;
  checked: boolean;
  onChecked(checked: boolean): void;
}

export function Choice({ label, hint, group, checked, onChecked }: ChoiceProps) {
  const id = useId();
  return (
    <div class="choice">
      <input
        id={id}
        type={(group ? "radio" : "checkbox") as "radio"}
        name={group}
        checked={checked}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChecked(event.currentTarget.checked)}
      />
      <label for={id}>{label}</label>
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}
