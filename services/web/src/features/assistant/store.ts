import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Exchange, Setup } from "./api";

/** What a reload of this tab comes back to. */
export const useDock = create(
  persist(() => ({ isOpen: false, chats: {} as Record<string, string | null>, draft: "" }), {
    name: "impasto.assistant",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export const useChoice = create(persist(() => ({ providerId: "" }), { name: "impasto.assistant.model" }));

interface Assistant {
  /** Those of the open chat. Null until they have come. */
  exchanges: Exchange[] | null;
  isCutOff: boolean;
  setup: Setup | null;
  showsSettings: boolean;
}

export const useAssistant = create<Assistant>(() => ({
  exchanges: null,
  isCutOff: false,
  setup: null,
  showsSettings: false,
}));

export const openChat = (canvas: string, chat: string | null) =>
  useDock.setState(({ chats }) => ({ chats: { ...chats, [canvas]: chat } }));

export const showSettings = (showsSettings = true) => useAssistant.setState({ showsSettings });
