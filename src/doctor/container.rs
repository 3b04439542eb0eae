//! Checks that a container fits the board that it runs on, or that a board can start containers
//! with the GPU.

use super::{CheckContext, CheckResult, Problem, Remedy};
use crate::base::cause::Cause;
use crate::jetpack::catalog::catalog;
use crate::plan::Planned;
use crate::transport::Script;

pub(super) fn check(context: &CheckContext) -> Planned<CheckResult> {
    match context.facts.container {
        true => inside(context),
        false => runtime(context),
    }
}

fn inside(context: &CheckContext) -> Planned<CheckResult> {
    // Images hold empty files for the runtime to mount over.
    let find = Script::new(
        "for file in /usr/lib/*/tegra/libcuda.so* /usr/lib/*/nvidia/libcuda.so* /usr/lib/*/libcuda.so* \
         /opt/nvidia/l4t-gpu-libs/*/libcuda.so*; do [ ! -s \"$file\" ] || echo \"$file\"; done",
    );
    let driver = context.answers.output(&find, "look for the driver")?.text();
    let mut problems = Vec::new();
    if driver.is_empty() {
        problems.push(
            Problem::blocker(Cause::ContainerRuntime, "the host's CUDA driver is not mounted into this container")
                .fix("start it with `--runtime nvidia`; `jsetup doctor` on the host checks that the runtime is there"),
        );
    }

    // The release file may be the image's or the host's; the kernel is always the host's.
    let kernel = context.read("/proc/sys/kernel/osrelease")?;
    let mut hosts = catalog().releases_with_kernel(kernel.trim());
    let told = context.l4t().and_then(|l4t| catalog().release(l4t));
    if hosts.is_empty() || told.is_some_and(|told| hosts.iter().any(|host| host.l4t == told.l4t)) {
        hosts = Vec::from_iter(told);
    }
    let Some(host) = hosts.last() else {
        return match problems.is_empty() {
            true => Ok(CheckResult::Unchecked(
                "the host's release cannot be told from in here".to_owned(),
            )),
            false => Ok(CheckResult::Checked(String::new(), problems)),
        };
    };
    let series = host.l4t.major();
    let image = match (&context.facts.cuda, told) {
        (Some(cuda), _) if cuda.major() != host.cuda.major() => Some(format!("has CUDA {cuda}")),
        (_, Some(told)) if told.cuda.major() != host.cuda.major() => {
            Some(format!("is for L4T {}", told.l4t))
        }
        _ => None,
    };
    problems.extend(image.map(|image| {
        let summary = format!(
            "this image {image}, and its host runs L4T {series}, whose driver is for CUDA {}",
            host.cuda.major()
        );
        Problem::blocker(Cause::CudaVersionMismatch, summary).fix(format!(
            "use an image built for r{series}; `jsetup facts` on the host gives the exact release"
        ))
    }));
    CheckResult::ok_unless(
        problems,
        format!("the driver is mounted, and the image fits L4T {series}"),
    )
}

fn runtime(context: &CheckContext) -> Planned<CheckResult> {
    let found = context.glob(&[
        "/usr/bin/dockerd",
        "/usr/sbin/dockerd",
        "/usr/bin/nvidia-container-runtime",
    ])?;
    let has = |name| found.iter().any(|path| path.ends_with(name));
    if context.l4t().is_none() || !has("dockerd") {
        return Ok(CheckResult::DoesNotApply);
    }
    let register = "run `sudo nvidia-ctk runtime configure --runtime=docker`, and restart Docker";
    if !has("nvidia-container-runtime") {
        return CheckResult::problem(
            Problem::warning(
                Cause::ContainerRuntime,
                "Docker is installed without NVIDIA's runtime, so containers get no GPU",
            )
            .fixed_by(
                Remedy::docker(),
                format!("install nvidia-container-toolkit, {register}"),
            ),
        );
    }
    if !context.read("/etc/docker/daemon.json")?.contains("nvidia") {
        let summary = "/etc/docker/daemon.json does not name NVIDIA's runtime, so `--runtime nvidia` is refused";
        return CheckResult::problem(
            Problem::warning(Cause::ContainerRuntime, summary).fixed_by(Remedy::docker(), register),
        );
    }
    CheckResult::ok("Docker has NVIDIA's runtime")
}
