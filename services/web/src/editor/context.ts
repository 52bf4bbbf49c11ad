import { createContext, use } from "react";
import { useStore } from "zustand";
import type { Editor } from "./Editor";
import type { EditorState } from "./state";

export const EditorContext = createContext<Editor | null>(null);

export const useEditor = () => use(EditorContext)!;

export function useEditorState<Part>(pick: (state: EditorState) => Part): Part {
  return useStore(useEditor().store, pick);
}
