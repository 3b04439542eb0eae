//! Checks that the kernel has what the installed Docker needs for its networks.

use super::{CheckContext, CheckResult, Problem, Remedy};
use crate::base::cause::Cause;
use crate::plan::Planned;
use crate::resource::docker::network::Network;

pub(super) fn network(context: &CheckContext) -> Planned<CheckResult> {
    if context.facts.container || context.l4t().is_none() {
        return Ok(CheckResult::DoesNotApply);
    }
    let network = Network::observe(context.answers)?;
    let Some(version) = &network.version else {
        return Ok(CheckResult::DoesNotApply);
    };
    if !network.uses_iptables {
        return CheckResult::ok("Docker is set not to use iptables");
    }
    if !network.is_known {
        let why = "the running kernel has no list of its modules";
        return Ok(CheckResult::Unchecked(why.to_owned()));
    }
    if network.lacks_nft {
        let summary =
            "iptables uses nftables, which this kernel cannot serve, so Docker does not start";
        return CheckResult::problem(Problem::warning(Cause::DockerIptables, summary).fixed_by(
            Remedy::docker(),
            "run `sudo update-alternatives --set iptables /usr/sbin/iptables-legacy`, the same for ip6tables, and restart Docker",
        ));
    }
    if let Some(finding) = network.beyond_help() {
        let remedy = None;
        return CheckResult::problem(Problem { finding, remedy });
    }
    if network.misses_raw() && !network.is_raw_off {
        let summary = format!(
            "Docker {version} needs the iptables `raw` table, which this kernel lacks, so containers get no bridge network"
        );
        return CheckResult::problem(Problem::warning(Cause::DockerIptables, summary).fixed_by(
            Remedy::docker(),
            "go back to Docker 27.5.1 and `apt-mark hold` it, or move to JetPack 6.2.1 or later; until then, use `--network host`",
        ));
    }
    CheckResult::ok(format!("the kernel has what Docker {version} needs"))
}
