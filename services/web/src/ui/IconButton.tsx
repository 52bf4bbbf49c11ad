import type { LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  shortcut?: string;
}

export const IconButton = ({ icon: Icon, label, shortcut, ...button }: Props) => (
  <Tooltip.Root>
    <Tooltip.Trigger asChild>
      <button type="button" className="icon-button" aria-label={label} {...button}>
        <Icon size={18} strokeWidth={1.75} aria-hidden />
      </button>
    </Tooltip.Trigger>
    <Tooltip.Portal>
      <Tooltip.Content className="tooltip" sideOffset={8}>
        {label} {shortcut && <kbd>{shortcut}</kbd>}
      </Tooltip.Content>
    </Tooltip.Portal>
  </Tooltip.Root>
);
