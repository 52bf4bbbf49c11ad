import { Bot } from "lucide-react";
import { colorOf } from "../../sync/Presence";
import "./together.css";

/** An actor has the same colour wherever it appears. */
export const Avatar = ({ actorKey, name, isAgent }: { actorKey: string; name: string; isAgent: boolean }) => (
  <span
    className="face"
    style={{ background: colorOf(actorKey, isAgent) }}
    data-letters={isAgent ? undefined : Array.from(name)[0]?.toUpperCase()}
    aria-hidden
  >
    {isAgent && <Bot size={15} />}
  </span>
);
