//! `go.mod` and `go.work`.

use reins_protocol::RelationKind::{Contains, DependsOn};

use super::{Manifest, Mistake, Source};

pub fn read(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let mut block = None;
    for (line, number) in text.lines().zip(1..) {
        let (line, comment) = line.split_once("//").unwrap_or((line, ""));
        let line = line.trim();
        let (verb, rest) = match block {
            _ if line.is_empty() => continue,
            Some(_) if line == ")" => {
                block = None;
                continue;
            }
            Some(verb) => (verb, line),
            None => line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len())),
        };
        let name = first_word(rest);
        match verb {
            _ if rest.trim() == "(" => block = Some(verb),
            "module" => manifest.name = Some(name.to_owned()),
            "require" if !comment.trim().starts_with("indirect") => {
                manifest.add(name, number, DependsOn, Some(Source::Module(name.to_owned())));
            }
            "use" => manifest.add(name, number, Contains, manifest.at(name)),
            "replace" => {
                let Some(target) = rest.split_once("=>").map(|(_, target)| first_word(target)) else { continue };
                let is_path = target.starts_with(['.', '/']) || target.contains('\\');
                let source = if is_path { manifest.at(target) } else { Some(Source::Module(target.to_owned())) };
                manifest.replace(name, number, source);
            }
            _ => {}
        }
    }
    Ok(())
}

fn first_word(text: &str) -> &str {
    let text = text.trim();
    let word = match text.strip_prefix(['"', '`']) {
        Some(quoted) => quoted.split(['"', '`']).next(),
        None => text.split_whitespace().next(),
    };
    word.unwrap_or_default()
}
