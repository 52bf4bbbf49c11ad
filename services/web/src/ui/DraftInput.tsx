import { type ComponentProps, type KeyboardEvent, useEffect, useRef, useState } from "react";

interface Props extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  multiline?: boolean;
  /** `before` is the value when the typing began. */
  onCommit: (text: string, before: string) => void;
  /** After Enter, Escape or leaving. */
  onDone?: (byKey: boolean) => void;
  /** The text after the up or down key. */
  stepped?: (text: string, by: number) => string;
}

/** An input that writes once: on Enter, on leaving, or when it is taken away. Escape drops what was typed. */
export function DraftInput({ value, multiline, onCommit, onDone, stepped, ...input }: Props) {
  const [draft, setDraft] = useState<string>();
  // It is made while typing, so it writes to what was selected then, whatever a click has selected since.
  const pending = useRef<() => void>(undefined);
  useEffect(() => () => pending.current?.(), []);
  const before = useRef(value);

  function type(text: string) {
    if (!pending.current) before.current = value;
    pending.current = () => text === before.current || onCommit(text, before.current);
    setDraft(text);
  }

  function finish(keep: boolean) {
    if (keep) pending.current?.();
    pending.current = undefined;
    setDraft(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
    if (nativeEvent.isComposing) return;
    const direction = { ArrowUp: 1, ArrowDown: -1 }[key];
    if (stepped && direction) type(stepped(draft ?? value, direction * (shiftKey ? 10 : 1)));
    else if (key === "Escape" || (key === "Enter" && (!multiline || ctrlKey || metaKey))) {
      finish(key === "Enter");
      onDone?.(true);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const Tag = (multiline ? "textarea" : "input") as "input";
  return (
    <Tag
      autoComplete="off"
      spellCheck={false}
      {...input}
      value={draft ?? value}
      onChange={(event) => type(event.target.value)}
      onFocus={(event) => multiline || event.target.select()}
      onBlur={() => (finish(true), onDone?.(false))}
      onKeyDown={onKeyDown}
      onKeyUp={({ key }) => stepped && (key === "ArrowUp" || key === "ArrowDown") && finish(true)}
    />
  );
}
