import { useCallback, useLayoutEffect, useRef } from "react";
import { useEditor } from "../../editor/context";
import { useHistory } from "../../editor/panels/useHistory";
import { Response } from "./Response";
import { readUndone } from "./api";
import { useAssistant } from "./store";

const NEAR_END = 40;

export function Transcript({ chat }: { chat: string }) {
  const { canvasId } = useEditor();
  const [exchanges, isCutOff] = [useAssistant((state) => state.exchanges), useAssistant((state) => state.isCutOff)];
  const { value: undone } = useHistory(useCallback(() => readUndone(canvasId, chat), [canvasId, chat]));
  const list = useRef<HTMLDivElement>(null);
  const staysAtEnd = useRef(true);
  const count = exchanges?.length ?? 0;
  useLayoutEffect(() => void (staysAtEnd.current = count > 0), [count]);
  useLayoutEffect(() => void (exchanges && staysAtEnd.current && list.current?.scrollTo(0, 1e9)), [exchanges]);
  const hasActed = exchanges?.some(({ parts }) => parts.some(({ type }) => type === "action")) ?? false;
  return (
    <div
      ref={list}
      className="assistant-body transcript"
      role="log"
      aria-label="Chat"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
        (staysAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END)
      }
    >
      {exchanges?.map((exchange, index) => (
        <Response
          key={exchange.time}
          chat={chat}
          exchange={exchange}
          undoneBy={undone?.[exchange.turnId ?? ""]}
          isLast={index === count - 1}
          hasActed={hasActed}
        />
      ))}
      {isCutOff && <p className="note">Reconnecting… A response goes on meanwhile, unless the server has stopped.</p>}
    </div>
  );
}
