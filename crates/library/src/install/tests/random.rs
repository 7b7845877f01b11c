//! Whatever a file holds, an install and an uninstall leave its bytes as they were.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

fn check<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        (config.cases, config.rng_seed) = (60, RngSeed::Fixed(10));
    }
    let run = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, run).unwrap();
}

fn encoding() -> impl Strategy<Value = Encoding> {
    select(&[Encoding::Plain, Encoding::Plain, Encoding::Utf8WithMark, Encoding::Utf16Little, Encoding::Utf16Big][..])
}

fn markdown() -> impl Strategy<Value = String> {
    const LINES: &[&str] =
        &["", " ", "# 标题", "text  ", "<!-- mine -->", "```", "~~~~ sh", "    <!-- reins:end -->", "---"];
    let line = (select(LINES), select(&["\n", "\n", "\r\n", "\r", ""][..]));
    prop::collection::vec(line, 0..8).prop_map(|lines| lines.into_iter().flat_map(|(text, end)| [text, end]).collect())
}

#[test]
fn any_rule_file_comes_back_with_what_was_added_meanwhile() {
    check((markdown(), encoding(), any::<[bool; 4]>()), |(text, encoding, [older_bytes, adds, updates, restores])| {
        let mut world = World::with(&[]);
        let mut mine = text.into_bytes();
        if older_bytes && encoding == Encoding::Plain {
            mine.splice(0..0, *b"\xd6\xd0\xce\xc4\n");
        }
        world.write(CLAUDE, encoding.encode(&mine));
        world.run(Install, "claude");
        if adds {
            let (_, now) = Encoding::decode(&fs::read(world.path(CLAUDE)).unwrap()).unwrap();
            world.write(CLAUDE, encoding.encode(&[&b"above\r\n"[..], &now].concat()));
            mine.splice(0..0, *b"above\r\n");
        }
        if updates {
            world.rules = Some("Newer\n~~~\nrules");
            world.run(Install, "claude");
        }
        for _ in 0..=u8::from(restores && updates) {
            world.run(if restores { Restore } else { Uninstall }, "claude");
        }
        assert_eq!(fs::read(world.path(CLAUDE)).unwrap(), encoding.encode(&mine));
    });
}

/// Each `_` becomes white space or a comment.
const SETTINGS: &[&str] = &[
    "_{_}_",
    "_{_\"a\"_:_1_}_",
    "{_\"a\": [1,_2],_}",
    "{_\"hooks\"_:_{_}_,_\"b\": \"//\"_}",
    "{_\"hooks\":_{_\"Stop\":_[_]_,_\"SessionStart\": [_]_}_}",
    "{\"hooks\": {\"Other\": []_}, \"hooks\":_{_\"Stop\":_[_{\"hooks\": []}_,_]_,_}_}",
    "{_\"hooks\": {_\"Stop\": [_{\"hooks\": [{\"command\": \"reins run\"}]}_]_}_}\n",
    " \n",
    "",
];
const CONFIGS: &[&str] =
    &["", "a = 1", "# note\r\n[hooks]\r\n", "[hooks.state.k]\ntrusted_hash = 'h' # mine", "s = '''\n[x]\n'''\n\n"];

#[test]
fn any_settings_come_back() {
    let gaps = select(&["", "", " ", "\n  ", "\r\n\t", "\n", " // a, note\n", "/* , */"][..]);
    let files = (select(SETTINGS), prop::collection::vec(gaps, 14), select(CONFIGS), encoding());
    check(files, |(settings, gaps, config, encoding)| {
        let world = World::for_hooks(&[]);
        let pieces: Vec<_> = settings.split('_').collect();
        let gaps = gaps.into_iter().take(pieces.len() - 1).chain([""]);
        let settings: String = pieces.into_iter().zip(gaps).flat_map(|(piece, gap)| [piece, gap]).collect();
        world.write(".codex/hooks.json", encoding.encode(settings.as_bytes()));
        world.write(".codex/config.toml", encoding.encode(config.as_bytes()));
        let before = world.tree();
        assert_eq!(world.run(Install, "codex").changes.len(), 2);
        world.run(Uninstall, "codex");
        assert_eq!(world.tree(), before);
    });
}
