import { BookOpen, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { RulesInstall } from "@/features/install/RulesInstall";
import { ProjectPicker } from "@/features/projects/ProjectPicker";
import { useProjects } from "@/features/projects/queries";
import { Switch } from "@/features/settings/sections/controls";
import { Card, Empty, Group, LINE, Row } from "@/features/settings/sections/Row";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { RuleDocument } from "@/kernel";
import { editDocument, readDocument } from "./DocumentDialog";
import { Limits } from "./Limits";
import { refreshRules, useRules } from "./queries";
import { FilePath, RuleEditor } from "./RuleEditor";
import { strings } from "./strings";
import { TryRoute } from "./TryRoute";

export function RulesSection() {
  const t = useStrings(strings);
  const defaultsOn = useSettings((settings) => settings.default_rules);
  const [chosen, choose] = useState<string | null>(null);
  const latest = useProjects().data?.[0]?.path ?? null;
  // The user's own rules do not wait for a project, whose folder may be gone.
  const own = useRules(null);
  const inProject = useRules(chosen ?? latest);
  const cwd = inProject.error ? null : (chosen ?? latest);
  const book = (inProject.error ? own : inProject).data?.book;
  const { personal, defaults } = own.data?.book ?? {};

  return (
    <>
      <Group id="personal_rules">
        {own.error ? <ErrorNote error={own.error} onRetry={own.refetch} /> : !personal && <Loading />}
        {personal?.problem ? (
          <Card>
            <DocumentRow document={personal} />
          </Card>
        ) : (
          personal && (
            <RuleEditor
              name="personal"
              saved={personal.text}
              label={t.personal}
              placeholder={t.personalSample}
              rows={7}
            >
              <FilePath path={personal.path} />
            </RuleEditor>
          )
        )}
      </Group>
      <Card>
        <Row id="default_rules">
          {(label) => (
            <div className="flex items-center gap-4">
              <Button
                aria-label={t.read(label)}
                disabled={!defaults}
                onClick={() => defaults && readDocument(defaults)}
              >
                {t.readThem}
              </Button>
              <Switch
                label={label}
                on={defaultsOn}
                onChange={(on) => changeSetting("default_rules", on).then(refreshRules)}
              />
            </div>
          )}
        </Row>
      </Card>
      <Group id="rule_documents">
        <Card>
          {inProject.error && <ErrorNote error={inProject.error} onRetry={inProject.refetch} className="p-4" />}
          {!book && !inProject.error && <Loading className="p-4" />}
          {book?.project && <DocumentRow document={book.project} />}
          {book?.documents.map((document) => (
            <DocumentRow key={document.name} document={document} />
          ))}
          {book?.documents.length === 0 && !book.project && <Empty>{t.noDocuments}</Empty>}
        </Card>
        <Limits limits={book?.limits ?? []} />
        <div className="mt-3 flex items-center gap-2">
          <Button className="mr-auto" onClick={() => editDocument()}>
            <Plus className="size-3.5" />
            {t.newDocument}
          </Button>
          {(chosen ?? latest) && <span className="text-caption text-soft">{t.withProject}</span>}
          <ProjectPicker cwd={chosen ?? latest} onChange={choose} />
        </div>
      </Group>
      <Group id="rule_route">
        <TryRoute cwd={cwd} />
      </Group>
      <RulesInstall cwd={cwd} />
    </>
  );
}

function DocumentRow({ document }: { document: RuleDocument }) {
  const t = useStrings(strings);
  const { name, source, problem, body, ignored } = document;
  const when = (source === "built_in" && t.builtIn[name]) || document.when || t.always;
  return (
    <div data-testid="rule-document" className={LINE}>
      <div className="min-w-48 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate">{name}</span>
          <Badge>{document.overrides ? t.edited : t.sources[source]}</Badge>
        </p>
        {problem ? (
          <>
            <p className="select-text text-caption text-danger wrap-anywhere">
              {t.notUsed} <KernelText text={problem} />
            </p>
            <FilePath path={document.path} />
          </>
        ) : (
          <p className="text-caption text-soft wrap-anywhere first-letter:uppercase">{body ? when : t.outcomes.off}</p>
        )}
        {ignored.length > 0 && <p className="text-caption text-soft wrap-anywhere">{t.ignored(ignored.join(", "))}</p>}
      </div>
      {!problem && (
        <div className="flex gap-1">
          {source !== "project" && (
            <IconButton icon={Pencil} label={t.edit(name)} onClick={() => editDocument(document)} />
          )}
          <IconButton icon={BookOpen} label={t.read(name)} disabled={!body} onClick={() => readDocument(document)} />
        </div>
      )}
    </div>
  );
}
