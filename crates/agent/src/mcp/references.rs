//! What stands for something else in a server's variables, headers and URL.

use std::sync::LazyLock;

use regex::Regex;
use reins_protocol::McpServer;

#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{keyring:([0-9a-f]+)\}|\$\{([A-Za-z0-9_]+)(?::-([^}]*))?\}|\$([A-Za-z_][A-Za-z0-9_]*)")
        .expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part<'a> {
    Text(&'a str),
    /// `${NAME}`, `${NAME:-default}`, or `$NAME` as a word of its own.
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
    /// `${keyring:ID}`.
    Secret(&'a str),
}

pub fn parts(text: &str) -> Vec<Part<'_>> {
    let (mut parts, mut taken) = (Vec::new(), 0);
    for found in REFERENCE.captures_iter(text) {
        let Some(whole) = found.get(0) else { continue };
        let group = |index| found.get(index).map(|group| group.as_str());
        // Inside a word, the `$` is more likely a password's.
        let stands_alone = text[..whole.start()].chars().next_back().is_none_or(|c| " =".contains(c))
            && text[whole.end()..].chars().next().is_none_or(|c| " ;&,".contains(c));
        let part = match (group(1), group(2).or(group(4).filter(|_| stands_alone))) {
            (Some(id), _) => Part::Secret(id),
            (_, Some(name)) => Part::Variable { name, default: group(3) },
            _ => continue,
        };
        parts.extend((whole.start() > taken).then(|| Part::Text(&text[taken..whole.start()])));
        parts.push(part);
        taken = whole.end();
    }
    parts.extend((taken < text.len()).then(|| Part::Text(&text[taken..])));
    parts
}

/// Those of all its values.
pub fn parts_of(server: &McpServer) -> impl Iterator<Item = Part<'_>> {
    server.env.iter().chain(&server.headers).chain(&server.url).flat_map(|text| parts(text))
}

pub fn secret_reference(id: &str) -> String {
    format!("${{keyring:{id}}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dollar_inside_a_word_is_text() {
        let variable = |name, default| Part::Variable { name, default };
        assert_eq!(parts("Bearer $A"), [Part::Text("Bearer "), variable("A", None)]);
        assert_eq!(parts("${A:-b}/${keyring:0f}"), [variable("A", Some("b")), Part::Text("/"), Part::Secret("0f")]);
        for text in ["pa$Sword", "$ecret!", "密$码", "${}", "$"] {
            assert_eq!(parts(text), [Part::Text(text)]);
        }
    }
}
