//! Random trees, the turns of two sessions, the user's edits, undos, redos and crashes, in any order.

use std::cell::Cell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const SESSIONS: [&str; 2] = ["one", "two"];

#[derive(Clone, Debug)]
enum Deed {
    Write {
        path: PathBuf,
        lines: usize,
        ending: &'static str,
    },
    /// In the nth file there is, so that edits meet often.
    EditLine {
        file: usize,
        line: usize,
        inserts: bool,
    },
    Chmod {
        entry: usize,
        mode: u32,
    },
    Remove(PathBuf),
    Rename(PathBuf, PathBuf),
    Folder(PathBuf),
    LinkOut(PathBuf),
    HardLinkOut {
        file: usize,
    },
}

#[derive(Clone, Debug)]
enum Move {
    User(Deed),
    /// Begins a turn, unless one runs, and does these in it.
    Work {
        session: usize,
        deeds: Vec<Deed>,
        ends: bool,
    },
    Undo {
        session: usize,
        turns: usize,
        picks_all: bool,
        crashes: bool,
    },
    Redo {
        session: usize,
        crashes: bool,
    },
}

fn deed() -> impl Strategy<Value = Deed> {
    let path = || prop::collection::vec(select(vec!["a", "b", "B", "文 c"]), 1..3).prop_map(PathBuf::from_iter);
    prop_oneof![
        5 => (path(), 0..14usize, select(vec!["\n", "\n", "\r\n", "\0\n"]))
            .prop_map(|(path, lines, ending)| Deed::Write { path, lines, ending }),
        10 => (0..3usize, 0..14usize, any::<bool>()).prop_map(|(file, line, inserts)| Deed::EditLine { file, line, inserts }),
        1 => (0..9usize, select(vec![0o700, 0o750, 0o755])).prop_map(|(entry, mode)| Deed::Chmod { entry, mode }),
        2 => path().prop_map(Deed::Remove),
        2 => (path(), path()).prop_map(|(from, to)| Deed::Rename(from, to)),
        1 => path().prop_map(Deed::Folder),
        1 => path().prop_map(Deed::LinkOut),
        1 => (0..9usize).prop_map(|file| Deed::HardLinkOut { file }),
    ]
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let (session, crashes) = (|| 0..SESSIONS.len(), || prop::bool::weighted(0.15));
    let one = prop_oneof![
        3 => deed().prop_map(Move::User),
        5 => (session(), prop::collection::vec(deed(), 1..4), prop::bool::weighted(0.75))
            .prop_map(|(session, deeds, ends)| Move::Work { session, deeds, ends }),
        3 => (session(), 1..4usize, prop::bool::weighted(0.2), crashes())
            .prop_map(|(session, turns, picks_all, crashes)| Move::Undo { session, turns, picks_all, crashes }),
        2 => (session(), crashes()).prop_map(|(session, crashes)| Move::Redo { session, crashes }),
    ];
    prop::collection::vec(one, 10..25)
}

/// A line in a file. No line is ever written twice, so each can be traced to whoever put it there.
type Line = (PathBuf, Vec<u8>);

fn lines_of(tree: &Tree) -> BTreeSet<Line> {
    let mut lines = BTreeSet::new();
    for (path, found) in tree {
        let Found::File(bytes, _) = found else { continue };
        let words = bytes.split(|byte| !byte.is_ascii_digit()).filter(|word| !word.is_empty());
        lines.extend(words.map(|word| (path.clone(), word.to_vec())));
    }
    lines
}

#[derive(Clone)]
struct Played {
    past: PastTurn,
    first: Tree,
    /// Set if nothing else ran beside it.
    last: Option<Tree>,
    /// What it wrote, and what the user did while its call was open.
    lines: BTreeSet<Line>,
}

struct Undone {
    id: String,
    turns: Vec<Played>,
    /// What it brought back, which is all that its redo may take away.
    lines: BTreeSet<Line>,
}

#[derive(Default)]
struct Player {
    running: Option<(Played, bool)>,
    standing: Vec<Played>,
    undone: Vec<Undone>,
    as_rival: Vec<RivalTurn>,
}

struct Game {
    world: World,
    players: [Player; 2],
    lines_written: Cell<u32>,
    verdicts: Vec<FileVerdict>,
}

impl Game {
    fn new_line(&self, ending: &str) -> String {
        format!("{}{ending}", self.lines_written.replace(self.lines_written.get() + 1))
    }

    /// Leaves the path free, in real folders.
    fn make_way(&self, path: &Path) {
        let parent = path.parent().unwrap();
        if !self.world.at(parent).symlink_metadata().is_ok_and(|about| about.is_dir()) {
            self.world.remove(parent);
            fs::create_dir(self.world.at(parent)).unwrap();
        }
        self.world.remove(path);
    }

    /// Gives the lines that appeared.
    fn perform(&self, deed: &Deed) -> BTreeSet<Line> {
        let (world, tree) = (&self.world, self.world.tree());
        let nth = |n: usize, wanted: fn(&Found) -> bool| tree.iter().filter(|(_, found)| wanted(found)).cycle().nth(n);
        let is_file = |found: &Found| matches!(found, Found::File(..));
        match deed {
            Deed::Write { path, lines, ending } => {
                self.make_way(path);
                world.write(path, (0..*lines).map(|_| self.new_line(ending)).collect::<String>());
            }
            Deed::EditLine { file, line, inserts } => {
                if let Some((path, Found::File(bytes, _))) = nth(*file, is_file) {
                    let new = self.new_line("\n");
                    let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
                    let at = line % (lines.len() + 1);
                    lines.splice(at..(at + usize::from(!inserts)).min(lines.len()), [new.as_bytes()]);
                    world.write(path, lines.concat());
                }
            }
            Deed::Chmod { entry, mode } => {
                if let Some((path, _)) = nth(*entry, |found| !matches!(found, Found::Link(_))) {
                    world.chmod(path, *mode);
                }
            }
            Deed::Remove(path) if tree.contains_key(path) => world.remove(path),
            Deed::Rename(from, to) if tree.contains_key(from) => {
                let aside = world.scratch.path().join("moving");
                fs::rename(world.at(from), &aside).unwrap();
                self.make_way(to);
                fs::rename(aside, world.at(to)).unwrap();
            }
            Deed::Remove(_) | Deed::Rename(..) => {}
            Deed::Folder(path) => {
                self.make_way(path);
                fs::create_dir(world.at(path)).unwrap();
            }
            Deed::LinkOut(path) => {
                self.make_way(path);
                world.link(path, &world.elsewhere);
            }
            Deed::HardLinkOut { file } => {
                if let Some((path, _)) = nth(*file, is_file) {
                    fs::hard_link(world.at(path), world.elsewhere.join(self.new_line(""))).unwrap();
                }
            }
        }
        &lines_of(&world.tree()) - &lines_of(&tree)
    }

    fn running(&mut self) -> impl Iterator<Item = &mut (Played, bool)> {
        self.players.iter_mut().filter_map(|player| player.running.as_mut())
    }

    fn begin_turn(&mut self, session: usize) {
        let is_alone = self.running().map(|(_, is_alone)| *is_alone = false).count() == 0;
        let (period, before) = (Period { from: tick(), until: Timestamp::MAX }, self.world.snapshot());
        let player = &mut self.players[session];
        player.as_rival.push(RivalTurn {
            session: SESSIONS[session].into(),
            folder: self.world.root.clone(),
            before: Some(before.clone()),
            after: None,
            period,
            calls: vec![period],
        });
        let past = PastTurn {
            after: before.clone(),
            before,
            period,
            calls: vec![period],
            saved_meanwhile: Vec::new(),
            rivals: Vec::new(),
        };
        player.running =
            Some((Played { past, first: self.world.tree(), last: None, lines: BTreeSet::new() }, is_alone));
        player.undone.clear();
    }

    fn end_turn(&mut self, session: usize) {
        let player = &mut self.players[session];
        let Some((mut turn, is_alone)) = player.running.take() else { return };
        (turn.past.after, turn.past.period.until) = (self.world.snapshot(), tick());
        turn.last = is_alone.then(|| self.world.tree());
        let rival = player.as_rival.last_mut().unwrap();
        (rival.after, rival.period) = (Some(turn.past.after.clone()), turn.past.period);
        player.standing.push(turn);
    }

    /// Runs a restore, and checks what holds for every one. `may_go` are the only lines that it may take away.
    fn checked(&self, may_go: Option<&BTreeSet<Line>>, restore: impl FnOnce() -> Done) -> Done {
        let world = &self.world;
        let stamp =
            |path: &Path| world.at(path).symlink_metadata().map(|about| (about.ino(), about.mtime_nsec())).unwrap();
        let (before, elsewhere) = (world.tree(), tree_of(&world.elsewhere));
        let files = before.iter().filter(|(_, found)| !matches!(found, Found::Folder(_)));
        let files: Vec<_> = files.map(|(path, found)| (path, found, stamp(path))).collect();

        let done = restore();
        let after = world.tree();
        assert_eq!(tree_of(&world.elsewhere), elsewhere, "nothing outside the project is touched");
        let mut displaced = None;
        for (path, found, stamped) in files {
            let is_listed = done.files.iter().any(|file| file.path == shown(path) && file.verdict != FileVerdict::Kept);
            if after.get(path) == Some(found) {
                assert_eq!((is_listed, stamp(path)), (false, stamped), "{path:?} is not rewritten");
            } else {
                let displaced = displaced.get_or_insert_with(|| world.displaced_by(&done));
                assert_eq!((is_listed, displaced.get(path)), (true, Some(found)), "{path:?} can be recovered");
            }
        }
        if let Some(may_go) = may_go {
            let gone = &lines_of(&before) - &lines_of(&after);
            assert_eq!(&gone - may_go, BTreeSet::new(), "other people's lines stay where they are");
        }
        done
    }

    fn undo(&mut self, session: usize, count: usize, picks_all: bool, crashes: bool) {
        let standing = &mut self.players[session].standing;
        let turns = standing.split_off(standing.len().saturating_sub(count));
        let (Some(oldest), Some(newest)) = (turns.first(), turns.last()) else { return };
        let with_rivals =
            |turn: &Played| PastTurn { rivals: self.players[1 - session].as_rival.clone(), ..turn.past.clone() };
        let past: Vec<_> = turns.iter().map(with_rivals).collect();
        let own_lines = turns.iter().flat_map(|turn| turn.lines.clone()).collect();
        let (world, name, before) = (&self.world, SESSIONS[session], self.world.tree());
        let undo = || world.undo_as(name, &past, if picks_all { &["."][..] } else { &[] });

        let done = self.checked((!picks_all).then_some(&own_lines), undo);
        let after = world.tree();
        let is_unbroken = turns.windows(2).all(|pair| pair[0].last.as_ref() == Some(&pair[1].first));
        if is_unbroken && newest.last.as_ref() == Some(&before) {
            assert_eq!(after, oldest.first, "turns that had the project to themselves go back exactly");
        }
        self.checked(None, || world.redo_as(name, &done.id));
        assert_eq!(world.tree(), before, "undo then redo gives the same bytes");

        let id = if crashes { world.crash_until_logged(undo).1.unwrap() } else { undo().id };
        assert_eq!(world.tree(), after, "the same undo gives the same bytes");
        self.verdicts.extend(done.files.iter().map(|file| file.verdict));
        self.players[session].undone.push(Undone { id, turns, lines: &lines_of(&after) - &lines_of(&before) });
    }

    fn redo(&mut self, session: usize, crashes: bool) {
        let Some(Undone { id, turns, lines }) = self.players[session].undone.pop() else { return };
        let redo = || self.world.redo_as(SESSIONS[session], &id);
        if crashes {
            self.world.crash_until_logged(redo);
        } else {
            self.checked(Some(&lines), redo);
        }
        self.players[session].standing.extend(turns);
    }

    fn play(&mut self, next: &Move) {
        if let Move::Undo { session, .. } | Move::Redo { session, .. } = next {
            self.end_turn(*session);
            self.running().for_each(|(_, is_alone)| *is_alone = false);
        }
        match next {
            Move::User(deed) => {
                let lines = self.perform(deed);
                self.running().for_each(|(turn, _)| turn.lines.extend(lines.clone()));
            }
            Move::Work { session, deeds, ends } => {
                if self.players[*session].running.is_none() {
                    self.begin_turn(*session);
                }
                let lines: Vec<_> = deeds.iter().flat_map(|deed| self.perform(deed)).collect();
                self.players[*session].running.as_mut().unwrap().0.lines.extend(lines);
                if *ends {
                    self.end_turn(*session);
                }
            }
            Move::Undo { session, turns, picks_all, crashes } => self.undo(*session, *turns, *picks_all, *crashes),
            Move::Redo { session, crashes } => self.redo(*session, *crashes),
        }
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.
#[test]
fn nothing_is_ever_unrecoverable_and_undo_then_redo_gives_the_same_bytes() {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (120, RngSeed::Fixed(7));
    }
    let verdicts = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config).run(&(prop::collection::vec(deed(), 0..8), moves()), |(setup, moves)| {
        let mut game = Game {
            world: World::with(&[]),
            players: Default::default(),
            lines_written: Cell::new(0),
            verdicts: Vec::new(),
        };
        setup.into_iter().map(Move::User).chain(moves).for_each(|next| game.play(&next));
        verdicts.borrow_mut().extend(game.verdicts);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    for verdict in [FileVerdict::Safe, FileVerdict::Merged, FileVerdict::Kept] {
        assert!(verdicts.borrow().contains(&verdict), "no file was ever {verdict:?}");
    }
}
