import type { Editor } from "../../editor/Editor";
import { type Exchange, chatsPath, query } from "./api";
import { openChat, useAssistant } from "./store";

type Message =
  | { type: "chat"; exchanges: Exchange[] }
  | { type: "exchange"; index: number; exchange: Exchange }
  | { type: "token"; text: string }
  | { type: "doing"; doing: string }
  | { type: "part"; index: number; part: Exchange["parts"][number]; selects?: string[] | null }
  | { type: "refused"; kind: string };

const RECONNECT_MS = 1000;

/** Keep the store's exchanges in step with a chat, until the returned function is called. */
export function followChat(editor: Editor, chat: string): () => void {
  const url = new URL(`${chatsPath(editor.canvasId)}/${chat}/live`, location.href.replace(/^http/, "ws"));
  url.search = String(new URLSearchParams(query));
  let socket: WebSocket;
  let timer: number | undefined;

  function connect() {
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => take(JSON.parse(data));
    socket.onclose = () => {
      useAssistant.setState({ isCutOff: true });
      timer = setTimeout(connect, RECONNECT_MS);
    };
  }

  function take(message: Message) {
    if (message.type === "refused") return void (message.kind === "invalid" && openChat(editor.canvasId, null));
    useAssistant.setState(({ exchanges }) => ({ exchanges: changed(exchanges ?? [], message), isCutOff: false }));
    if (message.type === "part" && message.selects) editor.set({ selection: message.selects });
  }

  connect();
  return () => {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
    useAssistant.setState({ exchanges: null, isCutOff: false });
  };
}

function changed(exchanges: Exchange[], message: Exclude<Message, { type: "refused" }>): Exchange[] {
  if (message.type === "chat") return message.exchanges;
  if (message.type === "exchange") return [...exchanges.slice(0, message.index), message.exchange];
  const last = exchanges.at(-1)!;
  const withLast = (fields: Partial<Exchange>) => exchanges.with(-1, { ...last, ...fields });
  if (message.type === "doing") return withLast({ doing: message.doing });
  if (message.type === "part") return withLast({ parts: last.parts.toSpliced(message.index, 1, message.part) });
  const words = last.parts.at(-1)!;
  return withLast({
    parts: words.type === "words" ? last.parts.with(-1, { ...words, text: words.text + message.text }) : last.parts,
  });
}
