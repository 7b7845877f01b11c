//! Questions from the model, and from the user's own extensions.

use reins_protocol::{Answer, Question, QuestionOption};
use serde_json::{Value, json};

use super::wire::{Dialog, list, text};

const YES: &str = "Yes";

/// From the arguments of the extension's tool.
pub fn of_model(input: &Value) -> Vec<Question> {
    let question = |asked: &Value| Question {
        text: text(&asked["question"]).to_owned(),
        header: asked["header"].as_str().map(str::to_owned),
        options: list(&asked["options"]).iter().map(option).collect(),
        multiple: asked["multiple"] == true,
    };
    list(&input["questions"]).iter().map(question).collect()
}

pub fn tell_model(questions: &[Question], answers: &[Vec<String>]) -> String {
    let pair = |(question, chosen): (&Question, &Vec<String>)| format!("{}\n{}", question.text, chosen.join(", "));
    format!("The user answered:\n\n{}", questions.iter().zip(answers).map(pair).collect::<Vec<_>>().join("\n\n"))
}

pub fn of_extension(dialog: &Dialog) -> Question {
    let yes_or_no = [json!(YES), json!("No")];
    let options = if dialog.method == "confirm" { &yes_or_no[..] } else { &dialog.options };
    let paragraphs: Vec<_> = [Some(dialog.title.as_str()), dialog.message.as_deref()].into_iter().flatten().collect();
    Question {
        text: paragraphs.join("\n\n"),
        header: None,
        options: options.iter().map(option).collect(),
        multiple: false,
    }
}

/// The field of the response, unless the dialog is to be dismissed. A list takes none of the user's own words.
pub fn tell_extension(dialog: &Dialog, answer: &Answer) -> Option<(&'static str, Value)> {
    let Answer::Reply { answers } = answer else { return None };
    let chosen = answers.first()?.first()?;
    match dialog.method.as_str() {
        "confirm" => Some(("confirmed", (chosen == YES).into())),
        "select" if !dialog.options.iter().any(|offered| option(offered).label == *chosen) => None,
        _ => Some(("value", chosen.as_str().into())),
    }
}

fn option(offered: &Value) -> QuestionOption {
    QuestionOption {
        label: offered.as_str().unwrap_or(text(&offered["label"])).to_owned(),
        description: offered["description"].as_str().map(str::to_owned),
    }
}
