//! Matches phrases in English and Chinese: English by whole words in any form, Chinese by runs of characters.

/// Words that say nothing of what a document is about.
const COMMON: &str = "a about after all an and any are as at be before by code do doc document file for from guide \
    guideline how i in is it my note of on or our project read rule that the this to use we what when with work you your";
const COMMON_CHINESE: &str = "的了和与及或在时是把请要们这那个我你";
const COMMON_PAIRS: [&str; 9] = ["规则", "规范", "指南", "文档", "项目", "代码", "使用", "如何", "说明"];

/// A text as the tokens that are compared: the stem of each word, and each Chinese character.
pub struct Tokens(Vec<String>);

impl Tokens {
    pub fn of(text: &str) -> Self {
        Self(split(text).iter().map(|word| stem(word)).collect())
    }

    pub fn holds(&self, phrase: &Self) -> bool {
        !phrase.0.is_empty() && self.0.windows(phrase.0.len()).any(|run| run == phrase.0)
    }
}

fn is_chinese(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}')
}

/// In lower case, and with the full-width letters of an input method as plain ones.
pub fn folded(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        _ => c,
    };
    text.chars().map(narrow).flat_map(char::to_lowercase).collect()
}

fn split(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in folded(text).chars() {
        match c {
            _ if is_chinese(c) => spaced.extend([' ', c, ' ']),
            // C++ and C# are not C.
            '+' | '#' if spaced.ends_with(|last: char| last.is_ascii_alphabetic() || last == '+') => spaced.push(c),
            _ => spaced.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The same for a word's plural, past and `-ing` forms. It need not be a word.
fn stem(word: &str) -> String {
    if !word.is_ascii() {
        return word.to_owned();
    }
    let cut = |word: &str, (ending, with): (&str, &str)| {
        word.strip_suffix(ending).filter(|rest| rest.len() + with.len() >= 3).map(|rest| format!("{rest}{with}"))
    };
    let endings = [("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")];
    let stem = endings.into_iter().find_map(|ending| cut(word, ending)).unwrap_or_else(|| word.to_owned());
    let mut stem = cut(&stem, ("e", "")).unwrap_or(stem);
    if matches!(stem.as_bytes(), [_, _, .., last, again] if last == again && last.is_ascii_alphabetic()) {
        stem.pop();
    }
    stem
}

/// Keywords for a text that names none: its uncommon words, and each pair of Chinese characters.
pub fn telling(text: &str) -> Vec<String> {
    let common = Tokens::of(COMMON);
    let is_telling = |word: &String| word.chars().count() > 1 && !common.holds(&Tokens::of(word));
    let mut found: Vec<_> = split(text).into_iter().filter(is_telling).collect();
    let text = COMMON_PAIRS.iter().fold(text.to_owned(), |text, pair| text.replace(pair, " "));
    for run in text.split(|c| !is_chinese(c) || COMMON_CHINESE.contains(c)) {
        found.extend(run.chars().collect::<Vec<_>>().windows(2).map(|pair| pair.iter().collect::<String>()));
    }
    let mut unique: Vec<String> = Vec::new();
    for word in found {
        if !unique.iter().any(|known| stem(known) == stem(&word)) {
            unique.push(word);
        }
    }
    unique
}
