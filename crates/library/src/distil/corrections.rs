//! Sentences in which the user sets a lasting rule, or corrects how the harness works, in English or Chinese.

use reins_protocol::{MemoryDraft, MemoryKind};

use super::Lesson;
use super::prose::{Sentence, after_any, has_any, is_question};

const CHARACTERS: std::ops::RangeInclusive<usize> = 5..=240;

/// They start a correction, if a comma or a full stop follows.
const OBJECTIONS: &str = "no no|no|nope|wrong|that's wrong|that is wrong|that's not right|not like that|actually|again|\
    stop|i told you|i already told you|i said|as i said|不对|不是这样|不是|错了|又错了|你错了|不行|不|我说过了|我说过|都说了|说过了";
const COURTESIES: &str =
    "please|also|and|but|ok|okay|thanks|btw|by the way|you should|you must|请你|请|另外|还有|好的|对了";
const FROM_NOW_ON: &str = "from now on|going forward|in the future|in future|next time|\
    从现在开始|从现在起|从今以后|以后|今后|往后|下次";
/// An English order starts with one of these. "Always crashes" and "never mind" do not.
const VERBS: &str = "use|run|commit|push|add|write|keep|put|ask|edit|touch|change|modify|delete|remove|check|test|\
    prefer|avoid|include|import|call|name|create|make sure|update|install|format|lint|merge|rebase|squash|force|amend|\
    sign|pin|store|log|mock|skip|answer|reply|respond|speak|explain|deploy|publish|build|follow|hardcode|hard-code|\
    upgrade|bump|disable|open|work|wrap|prefix|indent|pass|start|tell";
const CHINESE_ORDERS: &str =
    "都要|都用|都得|都不|都先|都别|要先|要用|不要|别|请|必须|一律|统一|禁止|记得|只用|改用|使用|优先";
const THE_PROJECT: &str = "in this project|in this repo|in this repository|in this codebase|for this project|\
    在这个项目里|在这个项目中|这个项目里|这个项目中|这个项目|这个仓库|本项目|本仓库|\
    this project|this repository|this repo|this codebase";
/// With one of these it is about the task at hand, or makes no sense without it.
const PASSING: &str = "for now|right now|this|that one|these|those|here|there|yet|today|it|them|line|option|approach|\
    the first|the second|the other|the last|the previous|the same|one|maybe|might|perhaps|probably|run into|do that|\
    这次|这里|这儿|这个|那个|这些|那些|这样|那样|这行|这段|它|暂时|先不|先别|今天|现在|刚才|第一|第二|方案|可能|也许|再说|或许";
const CONTRASTS: &str = "not|instead of|rather than|never|而不是|不是|不要|不用|别用";
/// Their "not" is no contrast.
const COMPLAINTS: &str = "is not|are not|was not|does not|did not|will not|am not|but|但|不是很|不是太";
const ARTICLES: &str = "a|an|the|my|your|一个";

pub fn find(sentences: &[Sentence], follows_work: bool) -> Vec<Lesson> {
    let (mut lessons, mut objects) = (Vec::new(), false);
    for (place, sentence) in sentences.iter().enumerate() {
        let mut text = sentence.text.as_str();
        loop {
            if let Some(rest) = after_any(text, OBJECTIONS).and_then(after_pause) {
                (text, objects) = (rest, true);
            } else if let Some(rest) = after_any(text, COURTESIES) {
                text = after_pause(rest).unwrap_or(rest);
            } else {
                break;
            }
        }
        if text.is_empty() {
            continue;
        }
        let tone = Tone { objects: std::mem::take(&mut objects), answers_work: follows_work && place == 0 };
        if let Some(rule) = rule_in(text, tone).filter(|rule| CHARACTERS.contains(&rule.chars().count())) {
            let kind = if is_about_the_user(rule) { MemoryKind::Profile } else { MemoryKind::Constraint };
            lessons.push(Lesson { content: MemoryDraft::new(kind, capitalised(rule)), untrusted: sentence.untrusted });
        }
    }
    lessons
}

#[derive(Clone, Copy)]
struct Tone {
    /// It follows a "no".
    objects: bool,
    /// It is the first thing said after the harness's work.
    answers_work: bool,
}

/// What follows the punctuation that the text starts with.
fn after_pause(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches([',', '.', '!', ':', ';', '-', '—', '–', '，', '。', '！', '：', '；', ' ']);
    (rest.len() < text.len() || text.is_empty()).then_some(rest)
}

fn after_lead<'t>(text: &'t str, phrases: &str) -> Option<&'t str> {
    after_any(text, phrases).map(|rest| after_pause(rest).unwrap_or(rest))
}

fn rule_in(text: &str, tone: Tone) -> Option<&str> {
    if is_question(text) {
        return None;
    }
    // "Remember me" and "记住密码" are features, so the pause is needed.
    if let Some(rest) = after_any(text, "remember|记住").and_then(after_pause) {
        return stands_alone(rest).then_some(rest);
    }
    if let Some(rest) = after_any(text, "remember that|remember to") {
        return rule_in(rest, tone);
    }
    if let Some(rest) = after_lead(text, FROM_NOW_ON) {
        let rest = after_lead(rest, "please|请").unwrap_or(rest);
        let is_order = is_order(rest) || after_any(rest, "用|先|叫我").is_some() || has_any(rest, CHINESE_ORDERS);
        // "以后再…" puts something off.
        return (is_order && !rest.starts_with('再') && stands_alone(rest)).then_some(rest);
    }
    let of_project = after_lead(text, THE_PROJECT);
    let said = of_project.unwrap_or(text);
    let of_team = after_any(said, "we|我们");
    let is_custom = of_project.is_some() || of_team.is_some();
    let said = of_team.unwrap_or(said);

    let is_standing = after_any(said, "always|never|don't ever|do not ever").is_some_and(is_order)
        || after_any(said, "永远不要|永远别|永远都要|绝对不要|始终使用|始终用|一律|禁止直接|任何时候都").is_some()
        || said.starts_with("每次") && has_any(said, "都要先|都必须|都先|之前都要|前都要|后都要");
    // "Use a map, not a list" is about one place in the code.
    let chosen = after_any(said, "use|uses|only use|用|要用|只用|使用|应该用|改用");
    let chosen = chosen.filter(|rest| is_custom || after_any(rest, ARTICLES).is_none());
    let chooses = chosen.is_some_and(|rest| has_any(rest, CONTRASTS) && !has_any(rest, COMPLAINTS));
    let forbids = after_any(said, "don't use|do not use|doesn't use|stop using|不要用|不要使用|不要再用|别用|别再用");
    let replaces = forbids.is_some_and(|rest| has_any(rest, "use|用"));
    let is_rule = is_standing
        || (tone.objects || is_custom) && (chooses || forbids.is_some())
        || tone.answers_work && replaces
        || after_any(said, "i prefer").is_some_and(|rest| has_any(rest, "over") && after_any(rest, ARTICLES).is_none());
    // "We use X, not Y here" is about the project.
    let said = if is_custom { said.trim_end_matches(['.', '!']).trim_end_matches("here") } else { said };
    (is_rule && stands_alone(&said.replace(" here,", ","))).then_some(text)
}

fn is_order(text: &str) -> bool {
    let text = after_any(text, "always|never|don't|do not|only").unwrap_or(text);
    after_any(text, VERBS).is_some()
}

fn stands_alone(text: &str) -> bool {
    let text = THE_PROJECT.split('|').fold(text.to_ascii_lowercase(), |text, phrase| text.replace(phrase, ""));
    // What is between backticks is a name, whatever it spells.
    !text.split('`').step_by(2).any(|prose| has_any(prose, PASSING))
}

/// The profile goes to every project, so it takes only what is clearly about the person.
fn is_about_the_user(rule: &str) -> bool {
    let manner = "in english|in chinese|briefly|concisely|中文|英文|英语|简洁|简短";
    let is_personal = after_any(rule, "i prefer|call me|叫我").is_some()
        || has_any(rule, "answer|reply|respond|speak|回答|回复|交流") && has_any(rule, manner);
    is_personal && !has_any(rule, THE_PROJECT)
}

/// "I prefer pnpm over npm" is said in one project, and only the user knows whether it holds in the others.
pub fn may_be_of_one_project(text: &str) -> bool {
    has_any(text, THE_PROJECT) || has_any(text, "prefer|prefers|here|喜欢|偏好|倾向|这里")
}

/// A name such as `pnpm` keeps its letters.
fn capitalised(rule: &str) -> String {
    let is_word = is_order(rule) || after_any(rule, "we|i|in|for|this|don't|do|stop|always|never|the").is_some();
    let mut rule = rule.to_owned();
    if let Some(first) = rule.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    rule
}
