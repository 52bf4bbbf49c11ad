import { Dialog } from "./Dialog";

interface Props {
  title: string;
  description?: string;
  action: string;
  onConfirm: () => unknown;
  onClose: () => void;
}

/** Asks before a change to what is kept apart from the canvas, and so has no history. */
export const Confirm = ({ title, description = "Undo cannot take this back.", action, onConfirm, onClose }: Props) => (
  <Dialog title={title} description={description} width={420} onClose={onClose}>
    <footer>
      <button type="button" className="button" onClick={onClose}>
        Cancel
      </button>
      <button type="button" className="button danger" onClick={() => (onClose(), onConfirm())}>
        {action}
      </button>
    </footer>
  </Dialog>
);
