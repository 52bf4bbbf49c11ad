import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

/** What a list shows when it has nothing to list. */
export const Empty = ({ icon: Icon, title, children, action }: Props) => (
  <div className="empty">
    <Icon size={20} strokeWidth={1.75} aria-hidden />
    <strong>{title}</strong>
    {children && <p>{children}</p>}
    {action}
  </div>
);
