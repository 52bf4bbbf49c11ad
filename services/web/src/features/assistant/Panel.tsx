import { History, Settings, Sparkles, SquarePen, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useState } from "react";
import { focusStage } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { Empty } from "../../ui/Empty";
import { IconButton } from "../../ui/IconButton";
import { ChatList } from "./ChatList";
import { Composer } from "./Composer";
import { Transcript } from "./Transcript";
import { prepare } from "./api";
import { toggleDock } from "./dock";
import { followChat } from "./live";
import { loadSetup, useProvider } from "./providers";
import { openChat, showSettings, useAssistant, useDock } from "./store";
import "./assistant.css";

const IDEAS = [
  "Draw the flow of a password reset",
  "Design a square post for a product launch",
  "Tidy the layout of this page",
];

const focusMessage = () => document.querySelector<HTMLElement>(".assistant textarea")?.focus();

export default function Panel() {
  const editor = useEditor();
  const { canvasId } = editor;
  const chat = useDock(({ chats }) => chats[canvasId] ?? null);
  const isRunning = useAssistant(({ exchanges }) => exchanges?.at(-1)?.status === "running");
  const isOnline = useEditorState(({ status }) => status === "saved" || status === "saving");
  const providerId = useProvider()?.id;
  const [showsChats, setShowsChats] = useState(false);

  useEffect(() => void (isOnline && loadSetup(canvasId).catch(() => {})), [canvasId, isOnline]);
  useEffect(() => void (providerId && prepare(canvasId, providerId).catch(() => {})), [canvasId, providerId]);
  useEffect(() => (chat ? followChat(editor, chat) : undefined), [editor, chat]);

  function show(chosen: string | null) {
    openChat(canvasId, chosen);
    setShowsChats(false);
    focusMessage();
  }

  // The editor's shortcuts do not reach into a text field.
  function onKeyDown(event: KeyboardEvent) {
    const isToggle = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.code === "KeyL";
    if (event.defaultPrevented || (!isToggle && event.key !== "Escape")) return;
    event.preventDefault();
    (isToggle ? toggleDock : focusStage)();
  }

  return (
    <aside className="panel assistant" aria-label="Assistant" onKeyDown={onKeyDown}>
      <header>
        <h2>Assistant</h2>
        <IconButton small icon={SquarePen} label="New chat" onClick={() => show(null)} />
        <IconButton
          small
          icon={History}
          label="Chat history"
          aria-pressed={showsChats}
          onClick={() => setShowsChats(!showsChats)}
        />
        <IconButton small icon={Settings} label="Assistant settings" onClick={() => showSettings()} />
        <IconButton small icon={X} label="Close the assistant" onClick={toggleDock} />
      </header>
      {showsChats ? (
        <ChatList open={chat} onChoose={show} />
      ) : chat ? (
        <Transcript key={chat} chat={chat} />
      ) : (
        <Welcome />
      )}
      <Composer chat={chat} isRunning={isRunning} onSent={() => setShowsChats(false)} />
    </aside>
  );
}

function Welcome() {
  const setup = useAssistant((state) => state.setup);
  const isGuest = !!useEditor().session.canvasId;
  if (!setup) return <div className="assistant-body" />;
  const button = (
    <button className="button primary" onClick={() => showSettings()}>
      Add a provider
    </button>
  );
  const ideas = IDEAS.map((idea) => (
    <button key={idea} className="button small" onClick={() => (useDock.setState({ draft: idea }), focusMessage())}>
      {idea}
    </button>
  ));
  return (
    <div className="assistant-body welcome">
      {setup.providers.length ? (
        <Empty icon={Sparkles} title="Ask for a design" action={ideas}>
          It draws while you watch, and one click undoes a response. You can also mention @assistant in a comment.
        </Empty>
      ) : (
        <Empty
          icon={Sparkles}
          title={`No model is set up${isGuest ? " for share links" : ""}`}
          action={setup.isOwner && button}
        >
          {setup.isOwner
            ? "The assistant works with your own model: a provider’s API key, or a local server such as Ollama."
            : `Ask this server’s owner to ${isGuest ? "allow one" : "add a provider"} in the assistant’s settings.`}
        </Empty>
      )}
    </div>
  );
}
