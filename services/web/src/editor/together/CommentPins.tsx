import { Check, MessageCircle } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";
import { Conversation, NewThread } from "./Conversation";
import { placeOf } from "./comments";
import { useColors } from "./colors";
import { ownKey } from "./describe";
import { type Pin, useTogether } from "./store";

const MAX_PINS = 300;
const PIN_SIZE = 32;

export function CommentPins() {
  const hasPins = useTogether(({ threads, newPin }) => threads.length > 0 || newPin !== null);
  return hasPins && <Pins />;
}

function Pins() {
  const colorOf = useColors();
  const editor = useEditor();
  const { camera, page } = useEditorState((state) => state);
  const { threads, showsResolved, openThread, newPin } = useTogether();
  const onScreen = (pin: Pin, isOpen: boolean) => {
    const place = placeOf(editor, pin);
    const [x, y] = toScreen(camera, place.point);
    const shows = isOpen || (x > -PIN_SIZE && y > 0 && x < innerWidth && y < innerHeight + PIN_SIZE);
    return place.page === page && shows ? `${x}px ${y}px` : undefined;
  };
  const pins = threads
    .filter(({ id, resolved }) => !resolved || showsResolved || id === openThread)
    .map((thread) => ({ thread, at: onScreen(thread, thread.id === openThread) }))
    .filter(({ at }) => at)
    .filter(({ thread }, index, all) => index >= all.length - MAX_PINS || thread.id === openThread);
  const newAt = newPin && onScreen(newPin, true);
  return (
    <>
      {pins.map(({ thread, at }) => (
        <Popover.Root
          key={thread.id}
          open={thread.id === openThread}
          onOpenChange={(open) => useTogether.setState({ openThread: open ? thread.id : null })}
        >
          <Popover.Trigger
            className="pin"
            data-letters={thread.replies.length && !thread.resolved ? thread.replies.length + 1 : undefined}
            data-resolved={thread.resolved}
            style={{ translate: at, background: colorOf(thread.authorId, thread.byAgent) }}
            aria-label={`Comment by ${thread.author}: ${thread.body.slice(0, 80)}`}
          >
            {thread.resolved ? <Check size={15} /> : thread.replies.length === 0 && <MessageCircle size={14} />}
          </Popover.Trigger>
          {thread.id === openThread && (
            <Bubble label="Thread">
              <Conversation thread={thread} />
            </Bubble>
          )}
        </Popover.Root>
      ))}
      {newAt && (
        <Popover.Root open onOpenChange={() => useTogether.setState({ newPin: null })}>
          <Popover.Anchor className="pin" style={{ translate: newAt, background: colorOf(ownKey(editor)) }}>
            <MessageCircle size={14} aria-hidden />
          </Popover.Anchor>
          <Bubble label="New comment">
            <NewThread pin={newPin} />
          </Bubble>
        </Popover.Root>
      )}
    </>
  );
}

const Bubble = ({ label, children }: { label: string; children: ReactNode }) => (
  <Popover.Portal>
    <Popover.Content
      className="popover conversation"
      aria-label={label}
      side={innerWidth < 700 ? "bottom" : "right"}
      align="start"
      sideOffset={8}
      collisionPadding={8}
      updatePositionStrategy="always"
      onKeyDown={(event) => event.stopPropagation()}
      // A menu that opened this hands the focus back as it closes, which must not count as leaving.
      onFocusOutside={(event) => event.preventDefault()}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        const bubble = event.currentTarget as HTMLElement;
        // On a touch screen a keyboard would cover the thread before it is read.
        const isRead = bubble.querySelector("ol") && matchMedia("(pointer: coarse)").matches;
        ((!isRead && bubble.querySelector("textarea")) || bubble).focus({ preventScroll: true });
      }}
    >
      {children}
    </Popover.Content>
  </Popover.Portal>
);
