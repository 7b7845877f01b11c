import { useQuery } from "@tanstack/react-query";
import { AtSign, Code, Eye, SquareArrowOutUpRight } from "lucide-react";
import { useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { CopyButton } from "@/components/Copy";
import { Field } from "@/components/Field";
import { FileOpener } from "@/components/markdown/FileLink";
import { Markdown } from "@/components/markdown/Markdown";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { type FileTab, openFile } from "@/features/panel/store";
import { useTabFocus } from "@/features/panel/useTabFocus";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { commands, type FileView, host } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { CodeView } from "./CodeView";
import { linkedFrom } from "./links";
import { type Lines, mentionFile } from "./mention";
import { Picture } from "./Picture";
import { strings } from "./strings";

/** A preview is drawn whole, where code is drawn only as far as it is in view. */
const LONGEST_PREVIEW = 300_000;

function previewOf(path: string, text: string): "markdown" | "svg" | null {
  if (text.length > LONGEST_PREVIEW || !text) return null;
  return /\.(md|markdown)$/i.test(path) ? "markdown" : /\.svg$/i.test(path) ? "svg" : null;
}

export function Viewer({ tab, inView }: { tab: FileTab; inView: boolean }) {
  const t = useStrings(strings);
  const { cwd, path } = tab;
  const body = useRef<HTMLElement>(null);
  const [outside, setOutside] = useState(false);
  const [selected, setSelected] = useState<Lines | null>(null);
  const [lineField, setLineField] = useState("");
  const [view, setView] = useState({ asked: tab.sought, sought: tab.sought, source: tab.sought !== null });
  if (view.asked !== tab.sought) {
    setView({ asked: tab.sought, sought: tab.sought, source: view.source || tab.sought !== null });
  }
  const { data, error, refetch } = useQuery({
    queryKey: ["files", cwd, "read", path, outside],
    queryFn: () => commands.filesRead(cwd, path, outside),
    enabled: inView,
    staleTime: 0,
    gcTime: 0,
  });
  useTabFocus(tab.id, () => body.current?.focus());

  const file = error ? undefined : data;
  const text = file?.content.type === "text" ? file.content.text : null;
  const preview = text === null ? null : previewOf(path, text);
  const isCode = Boolean(text) && (!preview || view.source);
  const isReachable = file !== undefined && !["outside", "special"].includes(file.content.type);

  function goToLine() {
    if (!Number(lineField)) return;
    setView({ ...view, sought: { line: Number(lineField) } });
    setLineField("");
    body.current?.focus();
  }

  function content() {
    if (error) return <ErrorNote error={error} onRetry={refetch} className="p-4" />;
    if (!file) return <Loading className="p-4" />;
    if (file.content.type === "image") {
      return (
        <Picture
          name={baseName(path)}
          bytes={file.bytes}
          url={`data:${file.content.media_type};base64,${file.content.base64}`}
        />
      );
    }
    if (!text) return <Unshown file={file} onShowOutside={() => setOutside(true)} />;
    if (isCode) {
      return (
        <CodeView
          scroller={body}
          path={path}
          text={text}
          sought={view.sought}
          selected={selected}
          onSelect={setSelected}
        />
      );
    }
    // In an image, an SVG runs no script and loads nothing.
    if (preview === "svg") {
      return (
        <Picture name={baseName(path)} bytes={file.bytes} url={`data:image/svg+xml,${encodeURIComponent(text)}`} />
      );
    }
    return (
      <FileOpener value={(target, line) => openFile(cwd, linkedFrom(path, target), line)}>
        <Markdown key={text} reflow text={text} className="mx-auto w-full max-w-200 px-6 py-4" />
      </FileOpener>
    );
  }

  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-0.5 border-b pr-2.5 pb-1 pl-4">
        <span dir="rtl" title={file?.path} className="flex-1 truncate pr-2 text-left text-caption text-soft">
          <bdi dir="ltr" className="select-text">
            {revealHidden(path)}
          </bdi>
        </span>
        {isCode && (
          <Field
            bare
            inputMode="numeric"
            aria-label={t.goToLine}
            placeholder={t.line}
            className="mr-1 h-6 w-16 shrink-0 rounded-md border px-2 text-small focus:border-focus"
            value={lineField}
            onChange={(value) => setLineField(value.replace(/\D/g, ""))}
            onEnter={goToLine}
          />
        )}
        {preview && (
          <IconButton
            small
            icon={view.source ? Eye : Code}
            label={view.source ? t.preview : t.source}
            onClick={() => setView({ ...view, source: !view.source })}
          />
        )}
        {text && <CopyButton text={text} />}
        {isReachable && (
          <IconButton
            small
            icon={AtSign}
            label={isCode && selected ? t.addLines : t.addFile}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => mentionFile(path, isCode ? selected : null)}
          />
        )}
        {isReachable && host.desktop && (
          <IconButton
            small
            icon={SquareArrowOutUpRight}
            label={t.openInEditor}
            onClick={() =>
              commands.editorOpen(cwd, path, selected?.first ?? view.sought?.line ?? null).catch(toastError)
            }
          />
        )}
      </div>
      <section
        ref={body}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        aria-label={path}
        className="flex min-h-0 flex-1 flex-col overflow-auto rounded-b-xl -outline-offset-2"
      >
        {content()}
      </section>
    </>
  );
}

function Unshown({ file: { path, bytes, content }, onShowOutside }: { file: FileView; onShowOutside(): void }) {
  const t = useStrings(strings);
  const { type } = content;
  return (
    <div className="m-auto flex max-w-96 flex-col items-center gap-2 p-6 text-center text-caption">
      <p>{type === "text" || type === "image" ? t.emptyFile : t.unshown[type]}</p>
      {(type === "binary" || type === "too_large") && <p className="text-faint">{formatBytes(bytes)}</p>}
      {type === "outside" && (
        <>
          <code className="select-text text-small text-soft wrap-anywhere">{revealHidden(path)}</code>
          <Button className="mt-1" onClick={onShowOutside}>
            {t.showOutside}
          </Button>
        </>
      )}
    </div>
  );
}
