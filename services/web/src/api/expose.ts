const exposed: Record<string, unknown> = {};
Object.assign(window, { impasto: exposed });

/** Offer something to scripts and agents that drive the page, as `window.impasto[name]`. */
export function expose(name: string, value: unknown): void {
  exposed[name] = value;
}
