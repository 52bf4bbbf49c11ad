import { type FormEvent, useCallback, useState } from "react";
import { messageOf } from "../api/http";
import type { Session } from "../api/session";
import { type Token, listTokens, makeToken } from "../api/tokens";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { Segments } from "../ui/Segments";
import { useLoaded } from "../ui/useLoaded";
import { oneLine } from "../ui/words";
import { TokenList } from "./TokenList";

const RIGHTS = { viewer: "Can view", editor: "Can edit", owner: "Owner" };
const ROLES = (["viewer", "editor"] as const).map((value) => ({ value, label: RIGHTS[value] }));
const ON_THIS_MACHINE = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

interface Props {
  canvasId: string;
  session: Session;
  onClose: () => void;
}

export function ShareDialog({ canvasId, session, onClose }: Props) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Token["role"]>("viewer");
  const [made, setMade] = useState<Token & { token: string }>();
  const [refusal, setRefusal] = useState<string>();
  const { value, failure, reload } = useLoaded(useCallback(() => listTokens(canvasId), [canvasId]));
  const links = value?.filter((token) => token.kind === "human" && token.canvasId === canvasId) ?? [];
  const url = ON_THIS_MACHINE.test(session.url) ? location.origin : session.url;

  function make(event: FormEvent) {
    event.preventDefault();
    makeToken({ name: oneLine(name) || "Guest", kind: "human", role, canvasId }, canvasId).then(
      (token) => (setMade(token), setName(""), setRefusal(undefined), reload()),
      (error) => setRefusal(messageOf(error)),
    );
  }

  return (
    <Dialog title="Share" description="A link opens this canvas alone, for anyone who has it." onClose={onClose}>
      <form className="share-form" onSubmit={make}>
        <input
          className="input"
          aria-label="Who it is for"
          placeholder="Who is it for?"
          value={name}
          maxLength={200}
          onChange={(event) => setName(event.target.value)}
        />
        <Segments label="Rights" choices={ROLES} value={role} onChange={setRole} />
        <button className="button primary">Create link</button>
      </form>
      <Problem>{refusal ?? failure}</Problem>
      {made && (
        <div className="field" role="status">
          <Copyable label="New link" text={`${url}/c/${canvasId}#token=${made.token}`} />
          <p className="note">
            Copy it now: it is shown this once.
            {ON_THIS_MACHINE.test(url) && (
              <>
                {" "}
                This address works only on this machine. For others, start the server with <code>--host</code> and{" "}
                <code>--public-url</code>.
              </>
            )}
          </p>
        </div>
      )}
      {links.length > 0 && (
        <TokenList
          label="Links"
          tokens={links}
          describe={(token) => RIGHTS[token.role]}
          canvas={canvasId}
          onRevoked={({ id }) => (id === made?.id && setMade(undefined), reload())}
        />
      )}
    </Dialog>
  );
}
