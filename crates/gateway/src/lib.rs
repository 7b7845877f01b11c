//! Chat bots for Feishu and QQ.
//!
//! A [`Bot`] stands between a [`wire::Wire`], which speaks one service's protocol, and a [`Host`], which runs
//! sessions. All that it must remember is in its [`Record`].

mod bot;
mod command;
mod feishu;
mod following;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
mod guests;
mod host;
mod link;
mod outbox;
mod pairing;
mod qq;
mod record;
mod requests;
mod sessions;
mod text;
pub mod wire;
mod words;

use reins_process::Environment;
use reins_protocol::{BotService, BotSettings, Result};

pub use crate::bot::Bot;
pub use crate::host::{Act, Host, News};
pub use crate::record::{Record, RecordFile};
use crate::wire::{Account, Wire};

/// Those of the service's API, and of QQ's tokens.
pub fn addresses(settings: &BotSettings) -> (&str, &str) {
    let own = match settings.service {
        BotService::Feishu => "https://open.feishu.cn",
        BotService::Lark => "https://open.larksuite.com",
        BotService::Qq => "https://api.sgroup.qq.com",
    };
    let token_url = settings.token_url.as_deref().unwrap_or("https://bots.qq.com/app/getAppAccessToken");
    (settings.base_url.as_deref().unwrap_or(own), token_url)
}

/// It makes no request yet.
pub fn wire_for(settings: &BotSettings, secret: String, environment: Environment) -> Result<Box<dyn Wire>> {
    let (service, (base_url, token_url)) = (settings.service, addresses(settings));
    let (app_id, base_url, token_url) = (settings.app_id.clone(), base_url.to_owned(), token_url.to_owned());
    let account = Account { app_id, secret, base_url, token_url, environment };
    Ok(match service {
        BotService::Feishu | BotService::Lark => Box::new(feishu::Feishu::new(account)?),
        BotService::Qq => Box::new(qq::Qq::new(account)?),
    })
}
