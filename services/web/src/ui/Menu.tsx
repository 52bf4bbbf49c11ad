import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

interface MenuProps {
  button: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}

export const Menu = ({ button, align = "end", children }: MenuProps) => (
  <DropdownMenu.Root modal={false}>
    <DropdownMenu.Trigger asChild>{button}</DropdownMenu.Trigger>
    <DropdownMenu.Portal>
      <DropdownMenu.Content
        className="menu"
        align={align}
        sideOffset={8}
        collisionPadding={8}
        onCloseAutoFocus={keepFocusInInput}
        onKeyDown={(event) => event.stopPropagation()}
      >
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Portal>
  </DropdownMenu.Root>
);

interface ItemProps {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
}

export const MenuItem = ({ icon: Icon, label, shortcut, danger, ...item }: ItemProps) => (
  <DropdownMenu.Item data-danger={danger} {...item}>
    <Icon size={16} strokeWidth={1.75} aria-hidden />
    {label}
    {shortcut && <kbd>{shortcut}</kbd>}
  </DropdownMenu.Item>
);

export const MenuSeparator = DropdownMenu.Separator;

/** An item such as Rename opens an input, which would close again if the menu's button took the focus back. */
const keepFocusInInput = (event: Event) => document.activeElement?.matches("input") && event.preventDefault();
