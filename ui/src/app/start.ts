import { followAttention } from "@/features/attention/follow";
import { notifyOf } from "@/features/attention/notify";
import { isBeingRead } from "@/features/attention/reading";
import { keepDrafts } from "@/features/composer/drafts";
import { refreshHarnesses, refreshOptions, refreshProviders } from "@/features/harnesses/queries";
import { loadPalette } from "@/features/palette/actions";
import { loadGoToFile } from "@/features/panel/actions";
import { keepPanel } from "@/features/panel/store";
import { noteForPanel } from "@/features/panel/tabs";
import { followShown, noteShown, refreshShown } from "@/features/panes/shown";
import { contentOf, keepPanes, usePanes } from "@/features/panes/store";
import { refreshPlugins } from "@/features/plugins/queries";
import { noteProject, refreshProjects } from "@/features/projects/queries";
import { holdEdits } from "@/features/queue/edit";
import { hearOfSchedules, refreshSchedules } from "@/features/schedules/queries";
import { loadSearch } from "@/features/search/actions";
import { LiveSession } from "@/features/session/live";
import { keepSettings } from "@/features/settings/settings";
import { listenForShortcuts } from "@/features/shortcuts/listen";
import { noteSession, refreshSessions } from "@/features/sidebar/sessions";
import { keepSidebar } from "@/features/sidebar/store";
import { forgetSessions, startOver, tellOfRestore } from "@/features/storage/news";
import { keepPlaces } from "@/features/timeline/places";
import { type Change, commands, holdCallsUntil, watch } from "@/kernel";
import { endLaunch, launched } from "@/lib/launch";
import { queryClient } from "@/lib/queryClient";
import { throttle } from "@/lib/throttle";

const RELOAD_PAUSE = 500;
/** The focused pane may have no composer to show. */
const LONGEST_LAUNCH = 300;
const AFTER_START = 1500;

const refreshUsage = throttle(() => queryClient.invalidateQueries({ queryKey: ["usage"] }), RELOAD_PAUSE);
const refreshRelatives = throttle(() => queryClient.invalidateQueries({ queryKey: ["relatives"] }), RELOAD_PAUSE);
const refreshMemory = throttle(() => queryClient.invalidateQueries({ queryKey: ["memory"] }), RELOAD_PAUSE);
const refreshLimits = throttle(() => queryClient.invalidateQueries({ queryKey: ["limits"] }), RELOAD_PAUSE);
const refreshLedgers = () => queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[2] === "ledger" });

/** Reloads come in bursts, one for each process that starts or ends. */
const reload = throttle(() => {
  refreshProjects();
  refreshSessions();
  refreshShown();
  refreshHarnesses();
  refreshProviders();
  refreshPlugins();
  refreshUsage();
  refreshLimits();
  refreshRelatives();
  refreshMemory();
  refreshLedgers();
  refreshSchedules();
  queryClient.invalidateQueries({ queryKey: ["skills"] });
  queryClient.invalidateQueries({ queryKey: ["skins"] });
  queryClient.invalidateQueries({ queryKey: ["worktrees"] });
}, RELOAD_PAUSE);

function applyChange(change: Change) {
  switch (change.type) {
    case "session":
      noteProject(change.session.cwd);
      noteSession(isBeingRead(change.session) ? { ...change.session, unread: false } : change.session);
      noteShown(change.session);
      noteForPanel(change.session);
      notifyOf(change.session);
      if (change.session.workflow) queryClient.invalidateQueries({ queryKey: ["workflows", "runs"] });
      if (change.session.origin || change.session.comparison) refreshRelatives();
      refreshUsage();
      break;
    case "options":
      refreshOptions(change.harness);
      break;
    case "limits":
      refreshLimits();
      break;
    case "memory":
      refreshMemory();
      break;
    case "ledger":
      refreshLedgers();
      break;
    case "schedules":
      // If they cannot be read, their page says why.
      hearOfSchedules().catch(() => {});
      break;
    case "erased":
      forgetSessions(change.sessions);
      reload();
      break;
    case "replaced":
      startOver(change);
      break;
    case "reload":
      reload();
  }
}

/** Brings back what the last launch left, which the first frame needs, then follows the kernel's news. */
async function start(): Promise<true> {
  await Promise.all([keepPanes(), keepSidebar(), keepPanel(), keepDrafts(), keepSettings(), keepPlaces()]);
  const { session } = contentOf(usePanes.getState(), usePanes.getState().focused);
  if (session) await LiveSession.readAhead(session);
  setTimeout(endLaunch, LONGEST_LAUNCH);
  // Each call takes the page a millisecond or two.
  holdCallsUntil(launched);
  followShown();
  launched.then(followAttention);
  launched.then(tellOfRestore);
  holdEdits();
  listenForShortcuts();
  watch(commands.changesWatch, applyChange);
  // So that the letters typed just after their shortcuts reach them. Opening one reports a failure to load.
  setTimeout(() => Promise.allSettled([loadPalette(), loadSearch(), loadGoToFile()]), AFTER_START);
  return true;
}

export const starting = { queryKey: ["start"], queryFn: start, retryOnMount: false };
