import { Check, Monitor, Moon, Sun } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type Theme, setTheme, useTheme } from "./theme";

export const THEMES = {
  system: { label: "System theme", icon: Monitor },
  light: { label: "Light theme", icon: Sun },
  dark: { label: "Dark theme", icon: Moon },
};

export const ThemeItems = () => (
  <DropdownMenu.RadioGroup value={useTheme().theme} onValueChange={(theme) => setTheme(theme as Theme)}>
    {Object.entries(THEMES).map(([theme, { label, icon: Icon }]) => (
      <DropdownMenu.RadioItem key={theme} value={theme}>
        <Icon size={16} strokeWidth={1.75} aria-hidden />
        {label}
        <DropdownMenu.ItemIndicator asChild>
          <Check className="trailing" size={16} aria-hidden />
        </DropdownMenu.ItemIndicator>
      </DropdownMenu.RadioItem>
    ))}
  </DropdownMenu.RadioGroup>
);
