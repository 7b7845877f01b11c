//! Text like that of real work: English, Chinese, Markdown and code.

use std::sync::LazyLock;

use crate::dice::Dice;
use crate::words::{ADJECTIVES, CHINESE, CODE, ENGLISH, HAN_NOUNS, HAN_VERBS, NOUNS, PROMPTS, VERBS};

static LISTS: LazyLock<[Vec<&str>; 5]> =
    LazyLock::new(|| [NOUNS, VERBS, ADJECTIVES, HAN_NOUNS, HAN_VERBS].map(|list| list.split_whitespace().collect()));

/// Puts a word in the place of each `{X}`.
pub fn fill(dice: &mut Dice, template: &str) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.as_bytes() {
            [kind, b'}', ..] => text.extend([word(dice, *kind).as_str(), &piece[2..]]),
            _ => text.extend(["{", piece]),
        }
    }
    text
}

fn word(dice: &mut Dice, kind: u8) -> String {
    let [nouns, verbs, adjectives, han_nouns, han_verbs] = &*LISTS;
    let mut one_of = |list: &[&str]| list[dice.skewed(list.len())].to_owned();
    let capital = |word: String| word[..1].to_uppercase() + &word[1..];
    match kind {
        b'N' => one_of(nouns),
        b'V' => one_of(verbs),
        b'A' => one_of(adjectives),
        b'n' => one_of(han_nouns),
        b'v' => one_of(han_verbs),
        b'I' => format!("{}{}{}", one_of(verbs), capital(one_of(nouns)), capital(one_of(nouns))),
        b'T' => format!("{}{}", capital(one_of(nouns)), capital(one_of(nouns))),
        b'S' => fill(dice, "{V}_{N}"),
        b'P' => fill(dice, "src/{N}/{N}.ts"),
        b'H' => format!("{:07x}", dice.below(1 << 28)),
        _ => (2 + dice.skewed(500)).to_string(),
    }
}

pub fn title(dice: &mut Dice) -> String {
    let template = dice.pick(PROMPTS);
    fill(dice, template)
}

fn language(dice: &mut Dice) -> &'static [&'static str] {
    if dice.below(4) == 0 { CHINESE } else { ENGLISH }
}

/// Fills `count` templates, each chosen anew.
pub fn several(dice: &mut Dice, templates: &[&str], count: usize) -> Vec<String> {
    let one = |_| {
        let template = dice.pick(templates);
        fill(dice, template)
    };
    (0..count).map(one).collect()
}

pub fn paragraph(dice: &mut Dice) -> String {
    let (templates, count) = (language(dice), 1 + dice.below(4));
    several(dice, templates, count).join(" ")
}

pub fn code(dice: &mut Dice) -> (&'static str, String) {
    let ((language, template), count) = (dice.pick(CODE), 1 + dice.skewed(4));
    (language, several(dice, &[template], count).join("\n\n"))
}

pub fn markdown(dice: &mut Dice, blocks: usize) -> String {
    let mut parts = vec![paragraph(dice)];
    parts.extend((1..blocks).map(|_| block(dice)));
    parts.join("\n\n")
}

fn block(dice: &mut Dice) -> String {
    let (templates, count) = (language(dice), 2 + dice.below(4));
    match dice.below(12) {
        0 => fill(dice, "## The {A} {N}"),
        1 | 2 => format!("- {}", several(dice, templates, count).join("\n- ")),
        3 | 4 => {
            let (language, code) = code(dice);
            format!("```{language}\n{code}\n```")
        }
        5 => {
            let rows = several(dice, &["| `{I}` | {A} {N} | {D} ms |"], count).join("\n");
            format!("| function | input | time |\n| --- | --- | ---: |\n{rows}")
        }
        _ => paragraph(dice),
    }
}
