//! The wizard, which takes an address and a password, writes a recipe, applies it and runs its
//! proofs.

mod advice;
mod boards;
mod draft;
mod extras;
mod goals;
mod login;
mod questions;

use std::path::PathBuf;

use super::Status;
use super::prompts::{Prompts, has_terminal};
use super::target_flags::path_argument;
use super::targets::{FleetOptions, Intent, ProofArgs, TargetArgs};
use crate::base::disk::absolute;
use crate::base::error::{Error, Result};
use crate::command::workflow::{self, FirstLook, Proofs};
use crate::input::target::{Address, Target};
use crate::recipe;
use crate::report::Terminal;
use crate::report::document::{Role, TargetReport};
use crate::report::provenance::Provenance;
use crate::report::style::{Block, Tone};
use advice::Suggestions;
pub use advice::welcome;
use draft::Draft;
use extras::{Extra, Extras};
use goals::Goal;
use login::is_worth_another_try;
use questions::Questions;

/// Set up a board for the first time, by answering a few questions
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  jsetup init\n  jsetup init -t nvidia@orin.local --accept-new-host-keys --profile cuda --yes"
)]
pub struct Args {
    #[command(flatten)]
    answers: WizardFlags,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    targets: TargetArgs,
}

#[derive(clap::Args)]
struct WizardFlags {
    /// What to profile, separated by commas [default: all but pytorch]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    profile: Vec<Goal>,
    /// What else to set up, separated by commas [default: nothing]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true, num_args = 0..=1)]
    set_up: Option<Vec<Extra>>,
    /// After a login by password, install your key; one is made if there is none
    #[arg(long, conflicts_with = "no_key")]
    install_key: bool,
    /// Make and install no key
    #[arg(long)]
    no_key: bool,
    /// The board was reflashed: replace its old host key
    #[arg(long)]
    reflashed: bool,
    /// The recipe to write
    #[arg(
        long,
        visible_alias = "output",
        value_name = "FILE",
        default_value = "jetson.yaml"
    )]
    recipe: PathBuf,
    /// Replace that recipe if it exists
    #[arg(long)]
    force: bool,
    /// Build on this recipe, such as a lab's own with its mirrors
    #[arg(long, value_name = "RECIPE")]
    extends: Option<PathBuf>,
    /// Write the recipe and stop
    #[arg(long)]
    no_apply: bool,
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        let Self {
            answers,
            proofs,
            mut targets,
        } = self;
        if !has_terminal() && !targets.yes {
            return Err(
                Error::invalid("the wizard asks questions, and there is no terminal")
                    .help("pass --target USER@HOST, and --yes to take the defaults"),
            );
        }
        let extends = answers.base()?;
        let ask = Questions {
            terminal,
            prompts: Prompts::new(terminal),
            yes: targets.yes,
        };
        let listed_in = targets.ssh_config.clone().or_else(usual_ssh_config);
        // ssh finds its own through the passwd entry, which HOME may not match.
        targets.ssh_config =
            (targets.ssh_config.take()).or(listed_in.clone().filter(|_| home_has_moved()));
        let suggestions = Suggestions {
            ssh_flags: targets.ssh_flags(),
            has_terminal: has_terminal(),
        };
        let is_taken = answers.recipe.symlink_metadata().is_ok();
        let (file, may_replace) = match is_taken && !answers.force {
            true => ask.place_beside(&answers.recipe, &suggestions).await?,
            false => (answers.recipe.clone(), answers.force),
        };

        let is_asked = !targets.names_targets();
        if is_asked {
            let target = ask.board(listed_in.as_deref()).await?;
            targets.target.push(target.address.to_string());
        }
        let mut selected = targets.find(None, Intent::SetUp, terminal).await?;
        if selected.targets.len() != 1 {
            return Err(Error::invalid("the wizard sets up one board").help(format!(
                "name one; its recipe then serves many, through `jsetup apply {} --inventory FILE`",
                path_argument(&file)
            )));
        }
        let FirstLook {
            facts,
            login,
            equipment,
        } = loop {
            match answers.log_in(&selected, &ask).await {
                // A slip in the address or the user's name should not cost a new start.
                Err(error) if is_asked && !ask.yes && is_worth_another_try(&error) => {
                    terminal.tell(Block::default().error("", &error));
                    selected = selected.with_target(ask.board(listed_in.as_deref()).await?);
                }
                outcome => break outcome?,
            }
        };
        ask.say(Tone::Good, "Found", &facts.headline());
        let found = &selected.targets[0];
        let named = found.identity.clone().or(selected.args.identity.clone());
        // A machine with nothing to offer gets no key either.
        goals::choices(&facts).map_err(|error| match error.help {
            Some(_) => error,
            None => error.help(suggestions.without_wizard(&found.address, named.as_deref())),
        })?;

        let by_password = login.key_fingerprint.is_none() && found.address != Address::Local;
        let key = match by_password && !facts.container {
            true => answers.key(&selected, named.clone(), &facts).await?,
            false => None,
        };
        // The recipe names the key, since ssh looks for none under a HOME that has moved.
        let identity = key.as_ref().map(|pair| pair.private.clone()).or(named);
        let target = Target {
            identity: identity.map(|path| absolute(&path)),
            ..found.clone()
        };
        let choices = &ask.goals(&answers.profile, &facts).await?;
        let extras = Extras {
            facts: &facts,
            equipment: &equipment,
        };
        let picked = ask.extras(answers.set_up.as_deref(), extras).await?;
        let draft = Draft {
            target: &target,
            facts: &facts,
            choices,
            extras: &picked,
            steps: &extras.steps(&picked)?,
            extends: extends.as_deref(),
            new_key: key.as_ref().map(|pair| absolute(&pair.public_path())),
            has_key: key.is_some() || login.key_fingerprint.is_some(),
        };
        draft::save(&file, &draft.text(), may_replace)?;
        ask.say(Tone::Good, "Wrote", &file.to_string_lossy());
        let recipe = recipe::load(&file)?;

        if answers.no_apply {
            let mut report = TargetReport::new(&target.name, Role::Board);
            report.facts = Some(facts);
            let next = suggestions.after_writing(&file);
            return Ok(Status::conclude_with(vec![report], None, next, terminal));
        }
        let fleet = (selected.with_target(target)).into_fleet(FleetOptions::default());
        let proofs = Proofs {
            options: proofs.into(),
            skip: false,
            required: false,
        };
        let record = Provenance::begin("init", &recipe, false)?;
        let reports = workflow::apply(&fleet, &recipe, &proofs).await;
        let next = suggestions.after_applying(&file, &reports);
        Ok(Status::conclude_recorded(
            reports,
            record,
            &proofs.options,
            next,
            terminal,
        ))
    }
}

impl WizardFlags {
    /// Returns the recipe that `--extends` names, as a path or built-in name that works from any
    /// folder. It fails if that recipe does not load, or is the file that the wizard is to write.
    fn base(&self) -> Result<Option<PathBuf>> {
        let Some(name) = &self.extends else {
            return Ok(None);
        };
        let base = recipe::load(name)?;
        let own = self.recipe.canonicalize().ok();
        if own.is_some() && base.path().and_then(|path| path.canonicalize().ok()) == own {
            return Err(
                Error::invalid("the new recipe would replace the one that it extends")
                    .help("name another with --recipe FILE"),
            );
        }
        Ok(Some(base.path().unwrap_or(base.name().as_ref()).to_owned()))
    }
}

fn usual_ssh_config() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".ssh/config")).filter(|file| file.is_file())
}

fn home_has_moved() -> bool {
    let account = nix::unistd::User::from_uid(nix::unistd::getuid());
    account.ok().flatten().map(|user| user.dir) != std::env::home_dir()
}
