//! Removes packages from a user's own site that Python would import in place of the system's.

use super::install::PipInstall;
use super::{Environment, Torch};
use crate::plan::{Answers, Change, Planned, Probe, Resource, Verdict};

pub struct Shadows {
    pub torch: Torch,
    pub users: Vec<String>,
    /// The packages that must not be in a user's site at all. A numpy may stay if its version
    /// works.
    pub names: Vec<&'static str>,
}

impl Shadows {
    fn sites(&self) -> impl Iterator<Item = Environment> {
        self.users.iter().map(|user| Environment::of_user(user))
    }

    fn asked(&self) -> (Vec<String>, Vec<&str>) {
        let numpy = self.torch.numpy.iter().map(|bound| format!("numpy{bound}"));
        (numpy.collect(), [&self.names[..], &["numpy"]].concat())
    }
}

impl Resource for Shadows {
    fn id(&self) -> String {
        "pytorch:user-site".to_owned()
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        let (requirements, names) = self.asked();
        let probe = |site: Environment| Probe::Script(site.probe(&requirements, &names));
        self.sites().map(probe).collect()
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        let (requirements, names) = self.asked();
        let mut all = Change::new("remove packages that would be imported instead of the recipe's");
        for site in self.sites() {
            let Some(survey) = site.survey(&requirements, &names, answers)? else {
                continue;
            };
            let mut install = PipInstall::default();
            for name in &names {
                let is_harmless = *name == "numpy" && survey.unmet.is_empty();
                let Some(found) = survey.packages.get(*name).filter(|_| !is_harmless) else {
                    continue;
                };
                if *name == "torch" {
                    self.torch.refuse_in_container(found)?;
                }
                let (version, place) = (&found.version, &found.place);
                all.details.push(format!("{name} {version} in {place}"));
                install.remove.push((*name).to_owned());
            }
            if !install.remove.is_empty() || survey.was_cut_off {
                all.absorb(install.change(&site, String::new(), answers)?);
            }
        }
        Ok(Some(all).filter(|all| !all.ops.is_empty()).into())
    }
}
