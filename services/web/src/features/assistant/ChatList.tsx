import { History, Trash2 } from "lucide-react";
import { useCallback } from "react";
import { toast } from "sonner";
import { useEditor } from "../../editor/context";
import { Empty } from "../../ui/Empty";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { useLoaded } from "../../ui/useLoaded";
import { timeAgo } from "../../ui/words";
import { adviceOf, deleteChat, listChats } from "./api";
import { openChat } from "./store";

export function ChatList({ open, onChoose }: { open: string | null; onChoose: (chat: string) => void }) {
  const { canvasId } = useEditor();
  const { value: chats, failure, reload } = useLoaded(useCallback(() => listChats(canvasId), [canvasId]));
  const remove = (id: string) =>
    deleteChat(canvasId, id).then(
      () => (id === open && openChat(canvasId, null), reload()),
      (error) => toast.error(adviceOf(error)),
    );
  return (
    <div className="assistant-body">
      <Problem>{failure}</Problem>
      {chats?.length === 0 && (
        <Empty icon={History} title="No chats yet">
          Your last 30 on this canvas are kept here. No one else sees them.
        </Empty>
      )}
      <ul className="assistant-rows" aria-label="Chats">
        {chats?.map(({ id, title, time }) => (
          <li key={id}>
            <button aria-current={id === open} onClick={() => onChoose(id)}>
              <span className="clipped" dir="auto">
                {title}
              </span>
              <span className="muted">{timeAgo(time)}</span>
            </button>
            <IconButton small icon={Trash2} label="Delete this chat" onClick={() => remove(id)} />
          </li>
        ))}
      </ul>
    </div>
  );
}
