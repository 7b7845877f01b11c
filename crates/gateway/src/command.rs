//! Reads what a person wrote.

use reins_protocol::{Answer, Question};

#[derive(Debug, PartialEq)]
pub enum Command<'a> {
    Prompt(&'a str),
    Pair(&'a str),
    /// The tag of a request, and what is said to it.
    Settle(String, Verdict),
    New,
    Stop,
    Switch(&'a str),
    Status,
    Help,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Allow,
    Deny(Option<String>),
    Reply(String),
}

pub fn parse(text: &str) -> Command<'_> {
    let text = text.trim();
    // A Chinese input method may give a slash of full width.
    let Some(line) = text.strip_prefix(['/', '／']) else { return Command::Prompt(text) };
    let (name, rest) = first_word(line);
    let (tag, words) = first_word(rest);
    let settle = |verdict| Command::Settle(tag.to_lowercase(), verdict);
    match name.to_lowercase().as_str() {
        "pair" => Command::Pair(rest),
        "allow" => settle(Verdict::Allow),
        "deny" => settle(Verdict::Deny((!words.is_empty()).then(|| words.to_owned()))),
        "answer" => settle(Verdict::Reply(words.to_owned())),
        "new" => Command::New,
        "stop" => Command::Stop,
        "switch" => Command::Switch(rest),
        "status" => Command::Status,
        // A path is no command.
        _ if name.contains(['/', '.']) => Command::Prompt(text),
        // A harness's own commands are not passed on: some change its mode or its permissions.
        _ => Command::Help,
    }
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Several questions take an answer each, with `|` between. An answer is options' numbers, or the person's own words.
pub fn reply_to(questions: &[Question], text: &str) -> Option<Answer> {
    let parts: Vec<_> = match questions.len() {
        1 => vec![text.trim()],
        _ => text.split(['|', '｜']).map(str::trim).collect(),
    };
    if parts.len() != questions.len() || parts.contains(&"") {
        return None;
    }
    let answer = |(question, part): (&Question, &str)| {
        let option = |number: &str| question.options.get(number.parse::<usize>().ok()?.checked_sub(1)?);
        let numbers = part.split([',', '，', ' ']).filter(|number| !number.is_empty());
        match numbers.map(|number| Some(option(number)?.label.clone())).collect::<Option<Vec<_>>>() {
            Some(labels) => (labels.len() == 1 || (question.multiple && !labels.is_empty())).then_some(labels),
            None => Some(vec![part.to_owned()]),
        }
    };
    Some(Answer::Reply { answers: questions.iter().zip(parts).map(answer).collect::<Option<_>>()? })
}

#[cfg(test)]
mod tests {
    use reins_protocol::QuestionOption;

    use super::*;

    #[test]
    fn commands_read_the_same_however_a_phone_types_them() {
        for typed in ["/deny ab2cd not now", " ／Deny\u{3000}AB2CD  not now\r\n"] {
            assert_eq!(parse(typed), Command::Settle("ab2cd".into(), Verdict::Deny(Some("not now".into()))));
        }
        assert_eq!(parse("/src/main.rs fails"), Command::Prompt("/src/main.rs fails"));
        assert_eq!(parse("/permissions"), Command::Help);
    }

    #[test]
    fn answers_are_numbers_or_words() {
        let options = ["Red", "Blue"].map(|label| QuestionOption { label: label.into(), description: None }).to_vec();
        let question = |multiple| Question { text: "?".into(), header: None, options: options.clone(), multiple };
        let both = [question(true), question(false)];
        let answers = vec![vec!["Blue".to_owned(), "Red".to_owned()], vec!["green".to_owned()]];
        assert_eq!(reply_to(&both, "2，1 | green"), Some(Answer::Reply { answers }));
        for unfit in ["1", "1 | 1,2", "1 |", "1|2|1"] {
            assert_eq!(reply_to(&both, unfit), None, "{unfit}");
        }
    }
}
