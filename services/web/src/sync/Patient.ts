import { ObservableV2 } from "lib0/observable";

/** It can keep its events until its listeners are there, and then tell them all in order. */
export class Patient<
  // oxlint-disable-next-line typescript/no-explicit-any -- The base class asks for exactly this.
  Events extends { [Name in keyof Events]: (...details: any[]) => void },
> extends ObservableV2<Events> {
  private kept: (() => void)[] | undefined;

  keepEvents(): void {
    this.kept = [];
  }

  releaseEvents(): void {
    const kept = this.kept ?? [];
    this.kept = undefined;
    for (const tell of kept) tell();
  }

  /** Listeners hear of its steps only when all are done, and so need not draw what lies between them. */
  atOnce(action: () => void): void {
    if (this.kept) return action();
    this.keepEvents();
    try {
      action();
    } finally {
      this.releaseEvents();
    }
  }

  override emit<Name extends keyof Events & string>(name: Name, details: Parameters<Events[Name]>): void {
    if (this.kept) this.kept.push(() => super.emit(name, details));
    else super.emit(name, details);
  }
}
