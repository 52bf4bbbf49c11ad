import type { LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
  small?: boolean;
}

export const IconButton = ({ icon: Icon, label, shortcut, small, children, ...button }: Props) => (
  <Tooltip.Root>
    {/* A dialog that opens and hands the focus to this button must not bring up a tip, which would swallow Escape. */}
    <Tooltip.Trigger asChild onFocus={(event) => isReachedByTab || event.preventDefault()}>
      <button type="button" className="icon-button" data-small={small} aria-label={label} {...button}>
        <Icon size={small ? 16 : 18} strokeWidth={1.75} aria-hidden />
        {children}
      </button>
    </Tooltip.Trigger>
    <Tooltip.Portal>
      <Tooltip.Content className="tooltip" sideOffset={8} collisionPadding={8}>
        {label} {shortcut && <kbd>{shortcut}</kbd>}
      </Tooltip.Content>
    </Tooltip.Portal>
  </Tooltip.Root>
);

let isReachedByTab = false;
addEventListener("keydown", ({ key }) => (isReachedByTab = key === "Tab"), true);
addEventListener("pointerdown", () => (isReachedByTab = false), true);
