use clap::{Arg, ArgAction, CommandFactory};

use super::Cli;

/// An argument as scripts know it, without its help.
fn usage(arg: &Arg) -> String {
    let mut words = Vec::new();
    words.extend(arg.get_short().map(|short| format!("-{short}")));
    words.extend(arg.get_long().map(|long| format!("--{long}")));
    if arg.get_action().takes_values() {
        let values: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        let name = arg.get_value_names().and_then(|names| names.first()).map_or("VALUE", |name| name.as_str());
        words.push(if values.is_empty() { name.to_owned() } else { values.join("|") });
        let shown = arg.get_default_values().iter().filter(|_| !arg.is_hide_default_value_set());
        words.extend(shown.map(|value| format!("(default {})", value.display())));
    }
    let (start, words) = (if arg.is_last_set() { "-- " } else { "" }, words.join(" "));
    let more = if matches!(arg.get_action(), ArgAction::Append) { "..." } else { "" };
    if arg.is_required_set() { format!("{start}{words}{more}") } else { format!("[{start}{words}]{more}") }
}

fn tree(parent: &str, command: &clap::Command) -> String {
    let name = format!("{parent}{} ", command.get_name());
    let is_own = |arg: &&Arg| arg.get_id() != "help" && (parent.is_empty() || arg.get_id() != "json");
    let own: String = command.get_arguments().filter(is_own).map(|arg| format!("    {}\n", usage(arg))).collect();
    let below = command.get_subcommands().filter(|below| below.get_name() != "help").map(|below| tree(&name, below));
    format!("{}\n{own}{}", name.trim_end(), below.collect::<String>())
}

#[test]
fn the_commands_and_their_flags() {
    let mut reins = Cli::command();
    reins.build();
    insta::assert_snapshot!("commands", tree("", &reins));
}

/// A doc comment on a struct of arguments would take its place, since the struct is built later.
#[test]
fn a_command_keeps_its_description_when_its_arguments_are_built() {
    let about = |cli: &clap::Command| -> Vec<_> {
        let own = cli.get_subcommands().filter(|command| command.get_name() != "help");
        own.map(|command| command.get_about().map(ToString::to_string)).collect()
    };
    let mut cli = <super::Cli as clap::CommandFactory>::command();
    let listed = about(&cli);
    cli.build();
    assert_eq!(about(&cli), listed);
}
