import { create } from "zustand";

/** Where the history opens: by default at the present, with nothing selected. */
export interface Opening {
  revision?: number;
  element?: string;
}

export const useOpening = create<{ opening: Opening | null }>(() => ({ opening: null }));

export const openHistory = (opening: Opening = {}) => useOpening.setState({ opening });
export const closeHistory = () => useOpening.setState({ opening: null });
