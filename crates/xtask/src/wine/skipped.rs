//! The tests that cannot pass under Wine 8, by a part of their name. On Windows itself none is left out.

pub const SKIPPED: &[(&str, &[&str])] = &[
    (
        "there is no Git for Windows in the prefix",
        &[
            "worktrees::tests::",
            "review::tests::a_branch_is_compared",
            "review::tests::a_file_that_left_git",
            "review::tests::a_hunk_",
            "review::tests::a_session_leaves_out",
            "review::tests::git_and_snapshots",
            "review::tests::what_git_converts",
            "review::tests::whole_files_go_back",
            "ignoring::a_repository_above",
            "ignoring::nested_repositories",
            "ignoring::tracked_files",
        ],
    ),
    ("Wine has neither PowerShell nor Git Bash", &["a_command_runs_in_the_systems_shell"]),
    ("Wine cannot give the real name of a path of over 260 characters", &["a_long_path_still_starts_with"]),
    ("Wine's cmd.exe expands a % that Rust has escaped for the real one", &["variables_stay_text_through"]),
    ("Wine's pseudo-console gives none of the program's output", &["a_terminal_runs_a_program"]),
];
