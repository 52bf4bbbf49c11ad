import { LoaderCircle, Redo2, RotateCcw, Undo2 } from "lucide-react";
import Markdown from "markdown-to-jsx/react";
import { type ComponentProps, memo, useState } from "react";
import { toast } from "sonner";
import { undoTurn } from "../../api/history";
import { useEditor } from "../../editor/context";
import { describeKept } from "../../editor/together/describe";
import { lightUp } from "../../editor/together/store";
import { ActionCard } from "./ActionCard";
import { type Exchange, adviceOf, ask } from "./api";
import { useProvider } from "./providers";
import { showSettings, useAssistant } from "./store";

const CURED_IN_SETTINGS = ["NO_MODEL", "NO_KEY", "WRONG_KEY", "UNREACHABLE", "UNKNOWN_MODEL", "NO_TOOLS"];

/** Canvas text can sway a model, so its answer loads nothing, and a link shows where it leads. */
const MARKDOWN = {
  disableParsingRawHTML: true,
  disableFrontmatter: true,
  forceBlock: true,
  overrides: {
    img: ({ alt }: ComponentProps<"img">) => alt,
    a: ({ href, children }: ComponentProps<"a">) => (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ),
    ...Object.fromEntries(
      [1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, ({ children }: ComponentProps<"h3">) => <h3>{children}</h3>]),
    ),
  },
};

const Words = memo(({ text }: { text: string }) => (
  <div className="words" dir="auto">
    <Markdown options={MARKDOWN}>{text}</Markdown>
  </div>
));

interface Props {
  chat: string;
  exchange: Exchange;
  undoneBy: string | undefined;
  isLast: boolean;
  /** Whether the model has called a tool anywhere in this chat. */
  hasActed: boolean;
}

export const Response = memo(({ chat, exchange, undoneBy, isLast, hasActed }: Props) => {
  const { text, parts, status, problem, doing, turnId, model, isRetry } = exchange;
  const isOwner = useAssistant(({ setup }) => setup?.isOwner);
  const isRunning = status === "running";
  return (
    <article data-status={status} aria-busy={isRunning}>
      <p className="asked" dir="auto">
        {isRetry && <span className="badge">Retry</span>} {text}
      </p>
      {parts.map((part, index) =>
        part.type === "words" ? (
          // oxlint-disable-next-line no-array-index-key -- parts are only ever added at the end
          <Words key={index} text={part.text} />
        ) : (
          // oxlint-disable-next-line no-array-index-key -- the same
          <ActionCard key={index} action={part} isRunning={isRunning} />
        ),
      )}
      {isRunning && (doing || !parts.length) && (
        <p className="note doing">
          <LoaderCircle className="spinning" size={14} aria-hidden /> {doing || "Thinking"}…
        </p>
      )}
      {problem && (
        <p className="problem" role={isLast ? "alert" : undefined}>
          {problem.reason} {problem.hint}
        </p>
      )}
      {status === "stopped" && <p className="note">Stopped.</p>}
      {status === "done" && isLast && !hasActed && (
        <p className="note">It changed nothing. If you asked for a change, choose a model with tool calling.</p>
      )}
      {!isRunning && (
        <div className="after">
          {turnId && <UndoButton turnId={turnId} undoneBy={undoneBy} />}
          {isLast && <RetryButton chat={chat} />}
          {isLast && isOwner && CURED_IN_SETTINGS.includes(problem?.code ?? "") && (
            <button className="button small" onClick={() => showSettings()}>
              Open settings
            </button>
          )}
          <span className="clipped muted">{model}</span>
        </div>
      )}
    </article>
  );
});

function UndoButton({ turnId, undoneBy }: { turnId: string; undoneBy: string | undefined }) {
  const editor = useEditor();
  const [kept, setKept] = useState<string>();
  const toggle = () =>
    undoTurn(editor.canvasId, undoneBy ?? turnId).then(
      (outcome) => (setKept(describeKept(editor, outcome)), lightUp(outcome.ids, "var(--accent)")),
      (error) => toast.error(adviceOf(error)),
    );
  const Icon = undoneBy ? Redo2 : Undo2;
  return (
    <>
      {kept && <p className="note kept">{kept}</p>}
      <button className="button small" onClick={toggle}>
        <Icon size={14} aria-hidden /> {undoneBy ? "Redo changes" : "Undo changes"}
      </button>
    </>
  );
}

function RetryButton({ chat }: { chat: string }) {
  const [editor, provider] = [useEditor(), useProvider()];
  const retry = () =>
    ask(editor, `/${chat}/retry`, { providerId: provider?.id }).catch((error) => toast.error(adviceOf(error)));
  return (
    <button className="button small" onClick={retry}>
      <RotateCcw size={14} aria-hidden /> Retry
    </button>
  );
}
