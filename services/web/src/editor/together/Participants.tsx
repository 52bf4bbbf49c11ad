import { Popover } from "radix-ui";
import { useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { MAX_ALIAS, alias } from "../../sync/alias";
import { useEditor, useEditorState } from "../context";
import { Avatar } from "./Avatar";
import { ownKey } from "./describe";
import { follow, rename } from "./presence";
import { useTogether } from "./store";

const MAX_FACES = 4;

/** Everyone else who is here. Moving cursors do not render it again. */
export function useCompany() {
  const editor = useEditor();
  useEditorState(useShallow(({ others }) => others.flatMap(({ client, name, key }) => [client, name, key])));
  const agents = useTogether((state) => state.agents);
  return [
    ...agents.map(({ key, actor, waiting }) => {
      const note = waiting ? "Agent, listening for comments" : "Agent";
      return { id: key as string | number, actorKey: key, name: actor.name, isAgent: true, note };
    }),
    ...editor.state.others.map(({ client, key, name }) => {
      const note = key === ownKey(editor) ? "You, in another tab" : "";
      return { id: client, actorKey: key, name, isAgent: false, note };
    }),
  ];
}

export function Participants() {
  const editor = useEditor();
  const [company, name, following] = [useCompany(), useTogether((s) => s.name), useTogether((s) => s.following)];
  const field = useRef<HTMLInputElement>(null);
  const own = { actorKey: ownKey(editor), name: name || editor.session.name, isAgent: false };
  const names = ["you", ...company.map((other) => other.name)].join(", ");
  return (
    <Popover.Root>
      <Popover.Trigger className="participants" aria-label={`People here: ${names}`} title={`Here: ${names}`}>
        <Avatar {...own} />
        {company.slice(0, MAX_FACES - 1).map((other) => (
          <Avatar key={other.id} {...other} />
        ))}
        {company.length >= MAX_FACES && (
          <span className="face more" data-letters={`+${company.length - MAX_FACES + 1}`} />
        )}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover company"
          aria-label="People here"
          align="end"
          sideOffset={12}
          collisionPadding={8}
          onOpenAutoFocus={(event) => {
            // Focus in the name field would raise a touch screen's keyboard over the list.
            if (!matchMedia("(pointer: coarse)").matches) return;
            event.preventDefault();
            (event.currentTarget as HTMLElement).focus();
          }}
          onPointerDownOutside={() => field.current?.blur()}
          onKeyDown={(event) => event.stopPropagation()}
        >
          <label className="field">
            <span>Your name</span>
            <input
              ref={field}
              className="input"
              defaultValue={alias()}
              placeholder={editor.session.name}
              maxLength={MAX_ALIAS}
              onBlur={(event) => rename(editor, event.currentTarget.value)}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && rename(editor, currentTarget.value)}
            />
          </label>
          {company.length === 0 && <p className="muted">No one else is here just now.</p>}
          <ul>
            {company.map((other) => (
              <li key={other.id}>
                <Avatar {...other} />
                <div>
                  <p className="clipped">{other.name}</p>
                  <p className="clipped muted">{other.note}</p>
                </div>
                <Popover.Close
                  className="button small"
                  aria-label={`${following === other.id ? "Stop following" : "Follow"} ${other.name}`}
                  onClick={() => follow(following === other.id ? null : other.id)}
                >
                  {following === other.id ? "Stop" : "Follow"}
                </Popover.Close>
              </li>
            ))}
          </ul>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
