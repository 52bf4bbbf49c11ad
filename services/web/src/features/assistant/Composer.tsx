import { ArrowUp, Square } from "lucide-react";
import { useState } from "react";
import { useEditor, useEditorState } from "../../editor/context";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { counted } from "../../ui/words";
import { adviceOf, ask, stopChat } from "./api";
import { wasJustOpened } from "./dock";
import { useProvider } from "./providers";
import { openChat, useAssistant, useChoice, useDock } from "./store";

const MAX_MESSAGE = 20_000;

interface Props {
  chat: string | null;
  isRunning: boolean;
  onSent: () => void;
}

export function Composer({ chat, isRunning, onSent }: Props) {
  const editor = useEditor();
  const [text, provider] = [useDock(({ draft }) => draft), useProvider()];
  const providers = useAssistant(({ setup }) => setup?.providers);
  const selected = useEditorState(({ selection }) => selection.length);
  const [isSending, setSending] = useState(false);
  const [problem, setProblem] = useState("");

  async function send() {
    if (!text.trim() || isSending || isRunning) return;
    if (text.length > MAX_MESSAGE) return setProblem(`A message holds at most ${counted(MAX_MESSAGE, "character")}.`);
    setSending(true);
    try {
      // The model reads the server's copy, which must hold what the person has just drawn.
      await editor.until(({ status }) => status !== "saving");
      const { chatId } = await ask(editor, "", { text: text.toWellFormed(), chatId: chat, providerId: provider?.id });
      openChat(editor.canvasId, chatId);
      useDock.setState({ draft: "" });
      setProblem("");
      onSent();
    } catch (error) {
      setProblem(`Not sent. ${adviceOf(error)}`);
    }
    setSending(false);
  }

  const stop = () => stopChat(editor.canvasId, chat!).catch((error) => setProblem(adviceOf(error)));
  return (
    <footer>
      <Problem>{problem}</Problem>
      <textarea
        className="input"
        dir="auto"
        rows={2}
        aria-label="Message"
        placeholder={
          selected
            ? `Ask about the ${selected > 1 ? counted(selected, "selected element") : "selection"}…`
            : "Ask for a design…"
        }
        autoFocus={wasJustOpened()}
        readOnly={isSending}
        value={text}
        onChange={({ currentTarget: { value } }) => useDock.setState({ draft: value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void send();
        }}
      />
      {provider && (
        <select
          aria-label="Model"
          value={provider.id}
          onChange={({ target }) => useChoice.setState({ providerId: target.value })}
        >
          {providers?.map(({ id, name, model }) => (
            <option key={id} value={id}>
              {model} · {name}
            </option>
          ))}
        </select>
      )}
      {isRunning ? (
        <IconButton small icon={Square} label="Stop" onClick={stop} />
      ) : (
        <IconButton small icon={ArrowUp} label="Send" disabled={!text.trim() || isSending} onClick={send} />
      )}
    </footer>
  );
}
