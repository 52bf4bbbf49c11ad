import { create } from "zustand";

export type Theme = "system" | "light" | "dark";

const KEY = "impasto.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function current() {
  const theme = (localStorage.getItem(KEY) ?? "system") as Theme;
  const isDark = theme === "system" ? systemIsDark.matches : theme === "dark";
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  return { theme, isDark };
}

export const useTheme = create(current);

export function setTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  useTheme.setState(current());
}

systemIsDark.addEventListener("change", () => useTheme.setState(current()));
addEventListener("storage", ({ key }) => key === KEY && useTheme.setState(current()));
