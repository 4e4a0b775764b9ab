import { Button } from "./Button";

export type Options = [string, string][];

export const filled = (options: Options): Options =>
  options.map(([key, value]): [string, string] => [key.trim(), value]).filter(([key]) => key);

interface Props {
  /** What one is called, such as "table option". */
  noun: string;
  example: [string, string];
  options: Options;
  onOptions(options: Options): void;
}

export function OptionsField({ noun, example, options, onOptions }: Props) {
  return (
    <div class="options">
      {options.map(([key, value], at) => (
        <div class="row" key={at}>
          <input
            aria-label={`Key of ${noun} ${at + 1}`}
            placeholder={example[0]}
            spellcheck={false}
            value={key}
            onInput={(event) => onOptions(options.with(at, [event.currentTarget.value, value]))}
          />
          <input
            aria-label={`Value of ${noun} ${at + 1}`}
            placeholder={example[1]}
            spellcheck={false}
            value={value}
            onInput={(event) => onOptions(options.with(at, [key, event.currentTarget.value]))}
          />
          <Button
            look="quiet"
            icon="close"
            label={`Remove ${noun} ${at + 1}`}
            onClick={() => onOptions(options.toSpliced(at, 1))}
          />
        </div>
      ))}
      <Button look="quiet" icon="plus" onClick={() => onOptions([...options, ["", ""]])}>
        Add {noun}
      </Button>
    </div>
  );
}
