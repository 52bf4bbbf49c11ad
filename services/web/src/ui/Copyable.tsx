import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { toast } from "sonner";

/** Text that is there to be pasted somewhere else. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const shown = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState("");

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      // A page served over plain HTTP to another machine has no clipboard.
      getSelection()?.selectAllChildren(shown.current!);
      toast("The text is selected. Copy it with the keyboard.");
    }
  }

  const Icon = copied === text ? Check : Copy;
  return (
    <div className="copyable" role="group" aria-label={label}>
      <pre ref={shown}>{text}</pre>
      <button type="button" className="button small" onClick={copy}>
        <Icon size={14} aria-hidden /> <span aria-live="polite">{copied === text ? "Copied" : "Copy"}</span>
      </button>
    </div>
  );
}
