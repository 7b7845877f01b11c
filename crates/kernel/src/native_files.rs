//! A harness's own files, where the user's environment, the settings and its accounts put them.

use reins_harness::catalog::Harness;
use reins_harness::native::Files;

use crate::Kernel;
use crate::harnesses::environment_of;

impl Kernel {
    /// Those of its own login, then those of each account. Nothing is read or made.
    pub(crate) async fn native_files(&self, row: &Harness) -> Vec<(Option<String>, Files)> {
        let settings = self.settings().await;
        let env = environment_of(&row.id, &settings, self.user_environment().await);
        let mut found: Vec<_> = Files::of(&row.id, &env).map(|files| (None, files)).into_iter().collect();
        if let Some(variable) = row.vendor.as_ref().and_then(|vendor| vendor.home_variable) {
            for account in self.accounts(row, &settings).unwrap_or_default() {
                let files = Files::of(&row.id, &env.clone().with(variable, account.folder));
                found.extend(files.map(|files| (Some(account.name), files)));
            }
        }
        found
    }
}
