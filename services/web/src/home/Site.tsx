import { type ReactNode, useEffect } from "react";
import { type Session, canEdit, makesAgents } from "../api/session";
import { IconButton } from "../ui/IconButton";
import { Menu } from "../ui/Menu";
import { THEMES, ThemeItems } from "../ui/ThemeItems";
import logo from "../ui/logo.svg";
import { useTheme } from "../ui/theme";
import "./home.css";

interface Props {
  title: "Canvases" | "Agents" | "Audit";
  session: Session;
  children: ReactNode;
}

/** The frame of the pages outside the editor. */
export function Site({ title, session, children }: Props) {
  const { isDark } = useTheme();
  useEffect(() => void (document.title = `${title} · Impasto`), [title]);
  const link = (name: Props["title"], href: string) => (
    <a href={href} aria-current={name === title ? "page" : undefined}>
      {name}
    </a>
  );
  return (
    <div className="site">
      <header>
        <span className="brand">
          <img src={logo} alt="" width={26} height={26} /> Impasto
        </span>
        <nav aria-label="Site">
          {link("Canvases", "/")}
          {makesAgents(session) && link("Agents", "/agents")}
          {canEdit(session) && link("Audit", "/audit")}
        </nav>
        <Menu button={<IconButton icon={THEMES[isDark ? "dark" : "light"].icon} label="Theme" />}>
          <ThemeItems />
        </Menu>
      </header>
      <main>{children}</main>
    </div>
  );
}
