import type { Session } from "../api/session";
import { Connection } from "./Connection";
import { Replica } from "./Replica";

export interface Link {
  replica: Replica;
  connection: Connection;
}

let link: Link | undefined;

/** Load and sync the page's canvas, once, even while the editor's script is on its way. The editor releases the events. */
export function linkTo(canvasId: string, session: Session): Link {
  if (link) return link;
  const replica = new Replica();
  const connection = new Connection(canvasId, replica);
  replica.keepEvents();
  connection.keepEvents();
  void replica.load(`impasto/${session.user}/${canvasId}`).then(() => connection.start());
  return (link = { replica, connection });
}
