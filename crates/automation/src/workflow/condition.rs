//! A step's `if`: comparisons joined by `and` and `or`, of which `and` binds closer.

use reins_protocol::WorkflowRun;

use super::template::{Field, Names, Reference, same};

const MAX_BYTES: usize = 1000;
const FORM: &str = "Write it like `steps.test.status == 'failed' and inputs.mode != 'quick'`";

/// It holds if all of any one list do.
pub(super) struct Condition(Vec<Vec<Test>>);

struct Test {
    negated: bool,
    left: Operand,
    right: Option<(Operator, Operand)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Is,
    IsNot,
    Contains,
}

enum Operand {
    Text(String),
    Value(Reference),
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
}

impl Token<'_> {
    fn is(&self, spellings: [&str; 2]) -> bool {
        matches!(self, Self::Word(word) if spellings.iter().any(|spelling| same(spelling, word)))
    }
}

fn tokens(text: &str) -> Result<Vec<Token<'_>>, String> {
    let is_sign = |c: char| "=!&|".contains(c);
    // Braces are not needed here, but are a habit from templates.
    let is_space = |c: char| c.is_whitespace() || "${}".contains(c);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches(is_space));
    while let Some(first) = rest.chars().next() {
        let (token, after) = if first == '\'' || first == '"' {
            let (quoted, after) = rest[1..].split_once(first).ok_or("a quote in `if` is never closed")?;
            (Token::Quoted(quoted), after)
        } else {
            let ends = |c: char| is_space(c) || is_sign(c) != is_sign(first) || c == '\'' || c == '"';
            let (word, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
            (Token::Word(word), after)
        };
        tokens.push(token);
        rest = after.trim_start_matches(is_space);
    }
    Ok(tokens)
}

impl Condition {
    pub fn parse(text: &str, names: Names) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("`if` is over {MAX_BYTES} bytes. Decide in a command, and test its status"));
        }
        let all_of = |tokens: &[Token]| -> Result<Vec<Test>, String> {
            tokens.split(|token| token.is(["and", "&&"])).map(|test| Test::parse(test, names)).collect()
        };
        tokens(text)?.split(|token| token.is(["or", "||"])).map(all_of).collect::<Result<_, _>>().map(Self)
    }

    pub fn holds(&self, run: &WorkflowRun) -> bool {
        self.0.iter().any(|all| all.iter().all(|test| test.holds(run)))
    }

    pub fn steps(&self) -> impl Iterator<Item = usize> {
        let operands =
            self.0.iter().flatten().flat_map(|test| test.right.iter().map(|right| &right.1).chain([&test.left]));
        operands.filter_map(|operand| match operand {
            Operand::Value(Reference::Step(step, _)) => Some(*step),
            _ => None,
        })
    }

    /// The steps whose failure it looks for.
    pub fn failures(&self) -> impl Iterator<Item = usize> {
        let statuses = self.0.iter().flatten().filter_map(Test::status);
        statuses.filter(|(_, status)| *status == "failed").map(|(step, _)| step)
    }
}

impl Test {
    fn parse(tokens: &[Token], names: Names) -> Result<Self, String> {
        let negated = tokens.first().is_some_and(|token| token.is(["not", "!"]));
        let (left, right) = match &tokens[usize::from(negated)..] {
            [left] => (left, None),
            [left, Token::Word(operator), right] => {
                let operator = match operator.to_lowercase().as_str() {
                    "==" => Operator::Is,
                    "!=" => Operator::IsNot,
                    "contains" => Operator::Contains,
                    _ => return Err(format!("`if` has no operator `{operator}`. Choose from ==, !=, contains")),
                };
                (left, Some((operator, Operand::parse(*right, names)?)))
            }
            _ => return Err(format!("`if` cannot be read. {FORM}")),
        };
        let test = Self { negated, left: Operand::parse(*left, names)?, right };
        match test.status() {
            Some((_, "passed" | "failed" | "skipped")) | None => Ok(test),
            Some((_, other)) => Err(format!("no step's status is `{other}`. Choose from passed, failed, skipped")),
        }
    }

    fn status(&self) -> Option<(usize, &str)> {
        match (&self.left, &self.right) {
            (Operand::Value(Reference::Step(step, Field::Status)), Some((operator, Operand::Text(status))))
                if *operator != Operator::Contains =>
            {
                Some((*step, status))
            }
            _ => None,
        }
    }

    fn holds(&self, run: &WorkflowRun) -> bool {
        let left = self.left.value(run);
        let holds = match &self.right {
            None => !["", "0", "false", "no"].iter().any(|word| same(word, left.trim())),
            Some((Operator::Contains, right)) => left.contains(&right.value(run)),
            Some((operator, right)) => (left.trim() == right.value(run).trim()) == (*operator == Operator::Is),
        };
        holds != self.negated
    }
}

impl Operand {
    fn parse(token: Token, names: Names) -> Result<Self, String> {
        match token {
            Token::Quoted(text) if text.contains("{{") => Err(format!("`if` takes no template in quotes. {FORM}")),
            Token::Quoted(text) => Ok(Self::Text(text.to_owned())),
            Token::Word(word) if word.parse::<i64>().is_ok() || token.is(["true", "false"]) => {
                Ok(Self::Text(word.to_lowercase()))
            }
            Token::Word(word) => match names.reference(word) {
                Some(reference) => reference.map(Self::Value),
                None => Err(format!("`{word}` in `if` is neither a value nor in quotes. {FORM}")),
            },
        }
    }

    fn value(&self, run: &WorkflowRun) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Value(reference) => reference.value(run),
        }
    }
}
