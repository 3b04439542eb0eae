use std::path::PathBuf;

use super::Status;
use super::targets::{FleetOptions, Intent, ProofArgs, TargetArgs};
use crate::base::error::{Error, Result};
use crate::command::workflow::{self, ProofOptions, Proofs};
use crate::report::provenance::Provenance;
use crate::report::{Next, Terminal};

/// Run a recipe's proofs alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jsetup verify orin-dev.yaml --target nvidia@orin.local")]
pub struct Args {
    /// A recipe file, or the name of a built-in one such as orin-dev.yaml
    recipe: PathBuf,
    /// Fail unless a proof sees GPU kernels on every board
    #[arg(long, help_heading = "Proofs")]
    require_proof: bool,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    targets: TargetArgs,
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        let options = ProofOptions::from(self.proofs);
        Provenance::remove_earlier(&options.out);
        let recipe = crate::recipe::load(&self.recipe)?.without_secrets();
        if !recipe.has_proofs() {
            return Err(
                Error::invalid(format!("{} has no proof to run", recipe.name()))
                    .help("add `verify: [cuda]`, `verify: [mnist]` or `verify: [torch]`"),
            );
        }
        options.check_out()?;
        let targets = self.targets.select(&recipe, Intent::Look, terminal).await?;
        let same_targets = targets.flags(&recipe, &self.recipe);
        let fleet = targets.into_fleet(FleetOptions::default());
        let proofs = Proofs {
            options,
            skip: false,
            required: self.require_proof,
        };
        let record = Provenance::begin("verify", &recipe, false)?;
        let reports = workflow::verify(&fleet, &recipe, &proofs).await;
        let next = Next::after_run(&reports, &same_targets);
        Ok(Status::conclude_recorded(
            reports,
            record,
            &proofs.options,
            next,
            terminal,
        ))
    }
}
