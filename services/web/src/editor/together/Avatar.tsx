import { Bot } from "lucide-react";
import { useColors } from "./colors";
import "./together.css";

/** An actor has the same colour wherever it appears. */
export function Avatar({ actorKey, name, isAgent }: { actorKey: string; name: string; isAgent: boolean }) {
  const colorOf = useColors();
  return (
    <span
      className="face"
      style={{ background: colorOf(actorKey, isAgent) }}
      data-letters={isAgent ? undefined : Array.from(name)[0]?.toUpperCase()}
      aria-hidden
    >
      {isAgent && <Bot size={15} />}
    </span>
  );
}
