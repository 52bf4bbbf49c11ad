const KEY = "impasto.alias";

export const MAX_ALIAS = 40;

/** The name that this browser's person chose. The server writes it before the token's own name, never in its place. */
export const alias = () => localStorage.getItem(KEY) ?? "";

export function setAlias(name: string): void {
  const plain = name.toWellFormed().replace(/[()\p{Cc}\p{Bidi_Control}]/gu, " ");
  localStorage.setItem(KEY, Array.from(plain.trim()).slice(0, MAX_ALIAS).join(""));
}
