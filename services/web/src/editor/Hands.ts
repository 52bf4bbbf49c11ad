/** The events in whose handlers an edit is made. */
const INPUTS = "pointerdown pointerup click dblclick keydown keyup input change submit paste cut drop focusout";

/** What a person's hands are doing, so that a lock stops what they start and nothing that is under way (rule P1). */
export class Hands {
  private handling: Event[] = [];
  private isCommanding = false;
  private isPressedSinceBefore = false;
  private typingSinceBefore: EventTarget | null = null;
  private readonly listening = new AbortController();

  constructor(isLocked: () => boolean) {
    const options = { capture: true, signal: this.listening.signal };
    const on = (type: string, listener: (event: Event) => void) => addEventListener(type, listener, options);
    for (const type of INPUTS.split(" ")) on(type, (event) => (this.handling = [...this.unfinished(), event]));
    on("pointerdown", () => (this.isPressedSinceBefore = !isLocked()));
    // After the click that follows.
    for (const type of ["pointerup", "dragend"]) on(type, () => setTimeout(() => (this.isPressedSinceBefore = false)));
    on("input", (event) => event instanceof InputEvent && !isLocked() && (this.typingSinceBefore = event.target));
    on("focusout", () => document.hasFocus() && (this.typingSinceBefore = null));
  }

  stop(): void {
    this.listening.abort();
  }

  /** Whether an input is being handled that began under the lock. The end of an upload or a pause is no input. */
  get areStarting(): boolean {
    const event = this.unfinished().at(-1);
    return this.isCommanding || (!!event && event.type !== "focusout" && !this.continueWith(event));
  }

  /** A command is always a start, though a menu runs it only once it has closed, outside any input. */
  command<Result>(run: () => Result): Result {
    this.isCommanding = true;
    try {
      return run();
    } finally {
      this.isCommanding = false;
    }
  }

  continueWith({ target }: Event): boolean {
    return this.isPressedSinceBefore || target === this.typingSinceBefore;
  }

  private unfinished(): Event[] {
    return this.handling.filter(({ eventPhase }) => eventPhase !== Event.NONE);
  }
}
