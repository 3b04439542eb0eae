//! The wizard's first login. It handles a changed host key, and offers an SSH key for later logins.

use std::path::PathBuf;

use super::WizardFlags;
use super::questions::Questions;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::command::cli::targets::{FleetOptions, SelectedTargets};
use crate::command::workflow;
use crate::jetpack::facts::Facts;
use crate::report::style::Tone;
use crate::transport::{ChangedKey, KeyPair};

impl WizardFlags {
    pub(super) async fn log_in(
        &self,
        selected: &SelectedTargets,
        ask: &Questions<'_>,
    ) -> Result<workflow::FirstLook> {
        let look = async |accept_new_host_keys| {
            let fleet = selected.clone().into_fleet(FleetOptions {
                accept_new_host_keys,
                ..FleetOptions::default()
            });
            workflow::first_look(&fleet, &fleet.targets[0]).await
        };
        let error = match look(false).await {
            Err(error) if error.cause == Cause::SshHostKey => error,
            outcome => return outcome,
        };
        let Some(changed) = ChangedKey::in_warning(&error.output) else {
            return Err(error);
        };
        if !self.reflashed && !ask.was_reflashed(&changed).await {
            return Err(error.help("if the board was reflashed, run this again with --reflashed"));
        }
        changed.forget().await?;
        let removed = format!("the old host key of {} from {}", changed.host, changed.file);
        ask.say(Tone::Good, "Removed", &removed);
        let outcome = look(true).await;
        match (outcome.as_ref().err()).and_then(|error| changed.under_address(&error.output)) {
            Some(address) => {
                address.forget().await?;
                look(true).await
            }
            None => outcome,
        }
    }

    /// Offers to install an ssh key for the login user, and returns it if accepted. The key is the
    /// `named` one, or else the default one, or else a new one. `--yes`, `--install-key` and
    /// `--no-key` answer without a prompt.
    pub(super) async fn key(
        &self,
        selected: &SelectedTargets,
        named: Option<PathBuf>,
        facts: &Facts,
    ) -> Result<Option<KeyPair>> {
        let user = facts.user.as_deref().unwrap_or("the login user");
        let answer = (self.no_key || self.install_key || selected.args.yes).then_some(!self.no_key);
        let known = named.and_then(KeyPair::read).or_else(KeyPair::usual);
        (selected.controller.passwords)
            .offer_this_key(user, known, answer)
            .await
    }
}

pub fn is_worth_another_try(error: &Error) -> bool {
    [Cause::SshUnreachable, Cause::SshLoginRefused].contains(&error.cause)
}
