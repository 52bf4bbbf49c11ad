import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type CSSProperties, type ReactNode, useState } from "react";
import { IconButton } from "./IconButton";

interface Props {
  title: string;
  description?: ReactNode;
  width?: number;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The focus then goes back to where it was. */
export function Dialog({ title, description, width = 520, onClose, children }: Props) {
  const [opener] = useState(focusedControl);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className="dialog"
          style={{ "--dialog-width": `${width}px` } as CSSProperties}
          {...(!description && { "aria-describedby": undefined })}
          onOpenAutoFocus={focusFirstInput}
          onCloseAutoFocus={() => opener?.focus()}
          onKeyDown={(event) => event.stopPropagation()}
        >
          <header>
            <Radix.Title>{title}</Radix.Title>
            <IconButton icon={X} label="Close" small onClick={onClose} />
            {description && <Radix.Description>{description}</Radix.Description>}
          </header>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A menu's item is gone by the time that the dialog closes, so the menu's button stands for it. */
function focusedControl(): HTMLElement | null {
  const menuButton = document.querySelector<HTMLElement>("[aria-haspopup=menu][aria-expanded=true]");
  return menuButton ?? (document.activeElement as HTMLElement | null);
}

function focusFirstInput(event: Event): void {
  const input = (event.currentTarget as HTMLElement).querySelector<HTMLInputElement>("input.input");
  if (!input) return;
  event.preventDefault();
  input.focus();
  input.select();
}
