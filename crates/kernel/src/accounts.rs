//! Further logins of a harness. An account is a folder that the harness is told to call its home.

use std::path::{Path, PathBuf};

use reins_harness::catalog::Harness;
use reins_harness::login;
use reins_process::Environment;
use reins_protocol::{Account, ErrorCode, HarnessId, OWN_ACCOUNT, ReinsError, Result, Settings};

use crate::Kernel;

const MAX_NAME_CHARS: usize = 40;
pub const NAME_RULE: &str = "up to 40 letters, digits, hyphens and underscores, and not `default`";

/// A name becomes that of a folder.
pub fn is_account_name(name: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
    (1..=MAX_NAME_CHARS).contains(&name.chars().count())
        && name.chars().all(allowed)
        && !name.starts_with('-')
        && name != OWN_ACCOUNT
}

impl Kernel {
    pub async fn account_add(&self, id: HarnessId, name: String, folder: Option<String>) -> Result<Account> {
        let (row, name) = (self.harness(&id).await?, name.trim().to_lowercase());
        home_variable(&row)?;
        if !is_account_name(&name) {
            return Err(ReinsError::invalid(format!(
                "`{}` cannot be an account's name",
                reins_protocol::title_of(&name)
            ))
            .hint(format!("Use {NAME_RULE}.")));
        }
        if self.account(&row, &name).await.is_ok() {
            return Err(ReinsError::invalid(format!("{} already has an account `{name}`", row.name))
                .hint("Choose another name."));
        }
        let folder = match folder {
            Some(folder) => self.folder(&folder).await?,
            None => String::new(),
        };
        self.change_setting(key(&id, &["accounts", &name]), Some(folder.into())).await?;
        self.announce_reload().await;
        let account = self.account(&row, &name).await?;
        self.make_folder(&account).await?;
        Ok(account)
    }

    pub async fn account_remove(&self, id: HarnessId, name: String) -> Result<Account> {
        let account = self.account(&self.harness(&id).await?, &name.to_lowercase()).await?;
        let state = self.change_setting(key(&id, &["accounts", &account.name]), None).await?;
        if state.settings.harness.get(&id).is_some_and(|chosen| chosen.account.as_ref() == Some(&account.name)) {
            self.change_setting(key(&id, &["account"]), None).await?;
        }
        self.announce_reload().await;
        Ok(account)
    }

    /// None for a harness that cannot have accounts.
    pub(crate) fn accounts(&self, row: &Harness, settings: &Settings) -> Option<Vec<Account>> {
        let vendor = row.vendor.as_ref()?;
        let variable = vendor.home_variable?;
        let named = settings.harness.get(&row.id).into_iter().flat_map(|chosen| &chosen.accounts);
        let account = |(name, chosen): (&String, &Option<String>)| {
            let folder = self.account_folder(&row.id, name, chosen.as_deref()).to_string_lossy().into_owned();
            Account { name: name.clone(), login: login::command_for_account(vendor.login, variable, &folder), folder }
        };
        Some(named.map(account).collect())
    }

    pub(crate) async fn account(&self, row: &Harness, name: &str) -> Result<Account> {
        home_variable(row)?;
        let accounts = self.accounts(row, &self.settings().await).unwrap_or_default();
        accounts.iter().find(|account| account.name == name).cloned().ok_or_else(|| {
            let known: Vec<_> = [OWN_ACCOUNT].into_iter().chain(accounts.iter().map(|one| &*one.name)).collect();
            ReinsError::new(ErrorCode::NotFound, format!("{} has no account `{name}`", row.name))
                .hint(format!("Choose one of {}, or add it with `reins account add`.", known.join(", ")))
        })
    }

    pub(crate) async fn with_account(&self, env: Environment, row: &Harness, name: &str) -> Result<Environment> {
        let account = self.account(row, name).await?;
        self.make_folder(&account).await?;
        Ok(login::for_account(env, home_variable(row)?, Path::new(&account.folder)))
    }

    fn account_folder(&self, id: &HarnessId, name: &str, chosen: Option<&str>) -> PathBuf {
        let options = &self.shared.options;
        let Some(chosen) = chosen.map(Path::new) else {
            return options.home.join("accounts").join(id.as_str()).join(name);
        };
        match (chosen.strip_prefix("~"), options.environment.home()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => options.home.join(chosen),
        }
    }

    /// A harness may refuse to start without it. One outside Reins's home is the user's to make.
    async fn make_folder(&self, Account { folder, .. }: &Account) -> Result<()> {
        let made = match Path::new(folder).starts_with(&self.shared.options.home) {
            true => tokio::fs::create_dir_all(folder).await,
            false => tokio::fs::metadata(folder).await.map(drop),
        };
        made.map_err(|error| ReinsError::io(format_args!("use {folder} for the account"), &error))
    }
}

fn home_variable(row: &Harness) -> Result<&'static str> {
    row.vendor.as_ref().and_then(|vendor| vendor.home_variable).ok_or_else(|| {
        ReinsError::new(ErrorCode::Unsupported, format!("{} cannot have several accounts", row.name))
            .hint("It uses the login that it has outside Reins.")
    })
}

fn key(id: &HarnessId, rest: &[&str]) -> Vec<String> {
    ["harness", id.as_str()].iter().chain(rest).map(|word| (*word).to_owned()).collect()
}
