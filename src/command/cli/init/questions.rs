//! The wizard's questions. Each is asked only where no flag answers it.

use std::path::{Path, PathBuf};

use super::advice::Suggestions;
use super::boards::{Surroundings, read_answer};
use super::draft::free_name;
use super::extras::{Extra, Extras};
use super::goals::{Choice, Goal, choices, not_offered};
use crate::base::error::{Error, Result};
use crate::base::operator::Prompter;
use crate::base::text::printable;
use crate::command::cli::prompts::Prompts;
use crate::input::target::{Address, Target};
use crate::jetpack::facts::Facts;
use crate::report::Terminal;
use crate::report::style::{Block, Tone};
use crate::transport::ChangedKey;

pub struct Questions<'a> {
    pub terminal: &'a Terminal,
    pub prompts: Prompts,
    /// Whether to take each harmless default without asking.
    pub yes: bool,
}

fn unanswered(flag: &str) -> Error {
    Error::invalid("a question of the wizard got no answer").help(format!("pass {flag}"))
}

impl Questions<'_> {
    pub fn say(&self, tone: Tone, verb: &str, text: &str) {
        self.terminal
            .tell(Block::default().status(tone, verb, text));
    }

    /// Lists the boards that it can find, and asks which to set up until the answer is valid. With
    /// `--yes` on a Jetson, it picks this machine without asking.
    pub async fn board(&self, ssh_config: Option<&Path>) -> Result<Target> {
        let surroundings = Surroundings::look(ssh_config);
        if self.yes && surroundings.is_jetson {
            return Ok(Target::at(Address::Local));
        }
        if !crate::command::cli::prompts::has_terminal() {
            return Err(unanswered("--target USER@HOST"));
        }
        let offers = surroundings.offers();
        for (index, offer) in offers.iter().enumerate() {
            let text = format!("{} ({})", offer.target, offer.origin);
            self.say(Tone::Plain, &(index + 1).to_string(), &text);
        }
        let prompt = match offers.is_empty() {
            true => "Which board? (user@host)",
            false => "Which board? (a number, user@number or user@host)",
        };
        let has_default = surroundings.has_favourite();
        loop {
            let answer = self.prompts.ask(move || {
                let input = dialoguer::Input::<String>::new().with_prompt(prompt);
                match has_default {
                    true => input.default("1".to_owned()).interact_text(),
                    false => input.interact_text(),
                }
            });
            let answer = answer
                .await
                .ok_or_else(|| unanswered("--target USER@HOST"))?;
            match read_answer(&answer, &offers) {
                Ok(target) => return Ok(target),
                Err(error) => self.terminal.tell(Block::default().error("", &error)),
            }
        }
    }

    /// Asks whether a changed host key is due to a reflash. `--yes` never trusts a changed key.
    pub async fn was_reflashed(&self, key: &ChangedKey) -> bool {
        let warning = format!(
            "the host key of {} has changed, to {}. A reflash does that; so does another machine that poses as the board",
            key.host, key.fingerprint
        );
        self.say(Tone::Warning, "Warning", &warning);
        let question = "Was the board reflashed, so that its new key can be trusted?";
        !self.yes && self.prompts.confirm(question, false).await == Some(true)
    }

    pub async fn goals(&self, given: &[Goal], facts: &Facts) -> Result<Vec<Choice>> {
        let offered = choices(facts)?;
        if !given.is_empty() {
            return given.iter().map(|goal| goal.on(facts)).collect();
        }
        for reason in not_offered(facts) {
            self.say(Tone::Plain, "Not offered", &reason);
        }
        if self.yes {
            return Ok(offered.into_iter().filter(Choice::is_default).collect());
        }
        loop {
            let items = offered.iter().map(|c| (c.label.clone(), c.is_default()));
            let items: Vec<_> = items.collect();
            let picked = self.prompts.ask(move || {
                dialoguer::MultiSelect::new()
                    .with_prompt("What do you want to profile? (Space picks, Enter goes on)")
                    .items_checked(items)
                    .report(false)
                    .interact()
            });
            let picked = picked.await.ok_or_else(|| unanswered("--profile"))?;
            let picked: Vec<_> = picked.iter().map(|&at| offered[at].clone()).collect();
            for choice in &picked {
                self.say(Tone::Good, "Chosen", &choice.label);
            }
            if !picked.is_empty() {
                return Ok(picked);
            }
            self.say(Tone::Warning, "Warning", "pick at least one; Ctrl-C leaves");
        }
    }

    /// Asks which extras to set up, if any applies. None is picked at first, or by `--yes`.
    pub async fn extras(&self, given: Option<&[Extra]>, board: Extras<'_>) -> Result<Vec<Extra>> {
        let offered = board.offered();
        if given.is_some() || self.yes || offered.is_empty() {
            return Ok(given.unwrap_or_default().to_vec());
        }
        loop {
            let labels = Vec::from_iter(offered.iter().map(|(_, label)| printable(label)));
            let picked = self.prompts.ask(move || {
                dialoguer::MultiSelect::new()
                    .with_prompt("Set up anything else? (Space picks, Enter goes on)")
                    .items(labels)
                    .report(false)
                    .interact()
            });
            let picked = picked.await.ok_or_else(|| unanswered("--set-up"))?;
            let extras = Vec::from_iter(picked.iter().map(|&at| offered[at].0));
            if let Err(error) = board.steps(&extras) {
                self.terminal.tell(Block::default().error("", &error));
                continue;
            }
            for at in picked {
                self.say(Tone::Good, "Chosen", &offered[at].1);
            }
            return Ok(extras);
        }
    }

    /// Asks whether to replace the existing `file`, and returns the path to write and whether it
    /// may be overwritten. A no gives an unused name beside it. It fails with `--yes` or without a
    /// terminal.
    pub async fn place_beside(
        &self,
        file: &Path,
        suggestions: &Suggestions,
    ) -> Result<(PathBuf, bool)> {
        let other = free_name(file);
        let question = format!(
            "{} exists. Replace it? (if not, this one is {})",
            file.display(),
            other.display()
        );
        let answer = match self.yes {
            true => None,
            false => self.prompts.confirm(&printable(&question), false).await,
        };
        match answer {
            Some(true) => Ok((file.to_owned(), true)),
            Some(false) => Ok((other, false)),
            None => Err(
                Error::invalid(format!("{} exists already", file.display())).help(format!(
                    "--recipe FILE writes another, and --force replaces it; to apply it, run:\n{}",
                    suggestions.apply(file)
                )),
            ),
        }
    }
}
