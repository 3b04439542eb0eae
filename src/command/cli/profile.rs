use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use super::Status;
use super::targets::{FleetOptions, Intent, ProofArgs, RecipeTargetArgs, at_least_one};
use crate::base::cause::Cause;
use crate::base::disk::blocking;
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::command::workflow;
use crate::jetpack::catalog::Tool;
use crate::profile::tools::dialect::Window;
use crate::profile::tools::invocation::flag_name;
use crate::profile::workload::upload::Upload;
use crate::profile::workload::{
    Container, Model, Request, Source, Workload, is_plain, is_variable_name, refuse_clients,
};
use crate::report::{Next, Terminal};

const DEFAULT_REPEATS: u32 = 3;
/// A service never ends, and must not stay under a profiler because `--duration` was forgotten.
const SERVICE_SECONDS: u64 = 30;
const LONGEST_LABEL: usize = 100;
const NO_MODEL: [&str; 3] = ["command", "container", "service"];

/// Profile your own model, program, container or service on the board, and say what slows it
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("work").required(true).multiple(true),
    override_usage = "jsetup profile [OPTIONS] (--onnx FILE | --engine FILE | --service UNIT)\n       jsetup profile [OPTIONS] [--container IMAGE] -- COMMAND...",
    after_help = "Examples:\n  jsetup profile -t nvidia@orin.local --onnx model.onnx --fp16 --label fp16\n  jsetup profile --recipe jetson.yaml --upload train.py -- python3 train.py\n  jsetup profile -t nvidia@orin.local --service cam --delay 20 --duration 10"
)]
pub struct Args {
    /// An ONNX model on this machine, which TensorRT builds and runs on the board
    #[arg(long, value_name = "FILE", group = "work", conflicts_with_all = NO_MODEL)]
    onnx: Option<PathBuf>,
    /// A TensorRT engine, on this machine or else on the board
    #[arg(long, value_name = "FILE", group = "work", conflicts_with_all = NO_MODEL, conflicts_with = "onnx")]
    engine: Option<PathBuf>,
    /// Run the command, or the image's own, in a container of this image
    #[arg(long, value_name = "IMAGE", group = "work")]
    container: Option<String>,
    /// Restart this systemd service under the profiler, and then put it back
    #[arg(long, value_name = "UNIT", group = "work", conflicts_with_all = ["command", "container"])]
    service: Option<String>,
    /// A program on the board and its arguments; no shell reads them
    #[arg(last = true, group = "work")]
    command: Vec<String>,
    /// The name of the record and the report [default: the workload's]
    #[arg(long, value_name = "NAME", value_parser = label)]
    label: Option<String>,
    /// The profiler [default: nsys]
    #[arg(long, ignore_case = true)]
    tool: Option<Profiler>,
    /// Profile only the kernels whose names match, in depth, with ncu
    #[arg(long, value_name = "REGEX")]
    kernel: Option<String>,
    /// End the program after this many seconds of profiling; for a model, how long each timed run lasts
    #[arg(long, value_name = "S", value_parser = at_least_one::<NonZero<u32>>)]
    duration: Option<NonZero<u32>>,
    /// Start profiling after this many seconds; for a model, how long it warms up
    #[arg(long, value_name = "S")]
    delay: Option<u32>,
    /// The folder on the board to run in [default: the user's home]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Copy a file or folder into --cwd first, without the .ssh, .git, .env or jsetup-out inside it;
    /// may be repeated
    #[arg(long, value_name = "PATH")]
    upload: Vec<PathBuf>,
    /// Leave out what matches from inside an uploaded folder, such as '*.pt'; may be repeated
    #[arg(long, value_name = "GLOB", requires = "upload")]
    exclude: Vec<String>,
    /// Bring back a file that the run wrote on the board; may be repeated
    #[arg(long, value_name = "PATH")]
    download: Vec<String>,
    /// How many kernel launches ncu profiles [default: 20]
    #[arg(long, value_name = "N", value_parser = at_least_one::<NonZero<u32>>)]
    launches: Option<NonZero<u32>>,
    /// One more argument for the profiler; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    tool_arg: Vec<String>,
    /// One more argument for docker run; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    docker_arg: Vec<String>,
    /// Set a variable, or let one of the user's through; the report will hold it
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Run as root even with nsys, as its GPU metrics and the memory's clock need
    #[arg(long)]
    root: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    proofs: ProofArgs,
    #[command(flatten)]
    targets: RecipeTargetArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
struct ModelArgs {
    /// Let TensorRT use FP16
    #[arg(long, conflicts_with_all = NO_MODEL, conflicts_with = "engine")]
    fp16: bool,
    /// Let TensorRT use INT8, which needs a Xavier or later
    #[arg(long, conflicts_with_all = NO_MODEL, conflicts_with = "engine")]
    int8: bool,
    /// The shapes of dynamic inputs, such as images:1x3x640x640
    #[arg(long, value_name = "S", value_parser = shapes, conflicts_with_all = NO_MODEL)]
    shapes: Option<String>,
    /// How many times the model is timed [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000), conflicts_with_all = NO_MODEL)]
    repeat: Option<u32>,
    /// One more argument for trtexec; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, conflicts_with_all = NO_MODEL)]
    trtexec_arg: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Profiler {
    Nsys,
    Ncu,
    Nvprof,
}

fn label(text: &str) -> Result<String, String> {
    let fits = (1..=LONGEST_LABEL).contains(&text.len()) && !text.starts_with(['.', '-']);
    (fits && text.chars().all(is_plain)).then(|| text.to_owned()).ok_or(format!(
        "a label names files, so it has up to {LONGEST_LABEL} letters, digits and `._-+`, and starts with no dot or dash"
    ))
}

fn shapes(text: &str) -> Result<String, &'static str> {
    let is_size = |size: &str| size == "scalar" || size.parse::<u64>().is_ok();
    let is_shape = |input: &str| {
        let parts = input.rsplit_once(':');
        parts.is_some_and(|(name, shape)| !name.is_empty() && shape.split('x').all(is_size))
    };
    (text.split(',').all(is_shape).then(|| text.to_owned()))
        .ok_or("give each input's name and shape, as in images:1x3x640x640,sizes:1x2")
}

impl ModelArgs {
    /// Returns the model with its flags for trtexec, of which a `--trtexec-arg` has the last word.
    fn into_model(self, source: Source, window: Window) -> Model {
        let own = [
            self.fp16.then(|| "--fp16".to_owned()),
            self.int8.then(|| "--int8".to_owned()),
            self.shapes.map(|shapes| format!("--shapes={shapes}")),
        ];
        let mut flags = Vec::from_iter(own.into_iter().flatten());
        flags.retain(|flag| !(self.trtexec_arg.iter()).any(|it| flag_name(it) == flag_name(flag)));
        flags.extend(self.trtexec_arg);
        Model {
            source,
            flags,
            needs_int8: self.int8,
            repeats: self.repeat.unwrap_or(DEFAULT_REPEATS),
            window,
        }
    }
}

impl Args {
    pub async fn run(self, terminal: &Terminal) -> Result<Status> {
        self.check()?;
        let options = workflow::ProofOptions::from(self.proofs);
        let (delay, duration) = (self.delay.unwrap_or(0), self.duration.map(NonZero::get));
        let mut window = window(delay, duration, self.service.is_some(), options.timeout)?;
        let source = match (self.onnx, self.engine) {
            (Some(path), _) => Some(blocking(move || Source::onnx(&path)).await?),
            (_, Some(path)) => Some(blocking(move || Source::engine(&path)).await?),
            _ => None,
        };
        let workload = match (source, self.container, self.service) {
            // A model's window is that of its timed runs, and the profiler's run ends by itself.
            (Some(source), ..) => {
                Workload::Model(self.model.into_model(source, std::mem::take(&mut window)))
            }
            (_, Some(image), _) => {
                Workload::Container(Container::new(image, self.docker_arg, self.command)?)
            }
            (.., Some(unit)) => Workload::Service(unit),
            _ => refuse_clients(&self.command).map(|()| Workload::Command(self.command))?,
        };
        let (excludes, reports) = (self.exclude, options.out.clone());
        let upload = match self.upload {
            paths if paths.is_empty() => None,
            paths => Some(blocking(move || Upload::read(&paths, &excludes, &reports)).await?),
        };
        let tool = self.tool.or(self.kernel.as_ref().map(|_| Profiler::Ncu));
        let request = Request {
            workload,
            label: self.label,
            tool: tool.map(|tool| match tool {
                Profiler::Nsys => Tool::Nsys,
                Profiler::Ncu => Tool::Ncu,
                Profiler::Nvprof => Tool::Nvprof,
            }),
            as_root: self.root,
            cwd: self.cwd,
            upload,
            downloads: self.download,
            env: self.env,
            launches: self.launches.map(NonZero::get),
            kernel: self.kernel,
            window,
            tool_args: self.tool_arg,
        };
        let targets = self.targets.select(Intent::Look, terminal).await?;
        let fleet = targets.into_fleet(FleetOptions {
            shows_every_table: true,
            ..FleetOptions::default()
        });
        let reports = workflow::profile(&fleet, &request, &options).await;
        let stopped =
            interrupt::is_pending().then(|| Error::new(Cause::Interrupted, "interrupted"));
        Ok(Status::conclude_with(
            reports,
            stopped,
            Next::default(),
            terminal,
        ))
    }

    fn check(&self) -> Result<()> {
        let refuse = |message: &str, help: &str| Err(Error::invalid(message).help(help));
        let among = |words: &[String], flags: &[&str]| {
            let mut names = words.iter().map(|word| flag_name(word));
            names.find(|name| flags.contains(name)).map(str::to_owned)
        };
        let paths = ["--onnx", "--saveEngine", "--loadEngine"];
        if let Some(flag) = among(&self.model.trtexec_arg, &paths) {
            let message = format!("jsetup sets trtexec's {flag} itself");
            return refuse(&message, "give an engine of your own as --engine");
        }
        let is_ncu = self.tool == Some(Profiler::Ncu) || self.kernel.is_some();
        let outputs = [
            "-o",
            if is_ncu { "--export" } else { "--output" },
            "--export-profile",
        ];
        if let Some(flag) = among(&self.tool_arg, &outputs) {
            let message = format!("jsetup sets the profiler's {flag} itself");
            return refuse(&message, "choose where the report goes with --out");
        }
        if !(self.env.iter()).all(|word| is_variable_name(flag_name(word))) {
            let help = "a name has letters, digits and `_`";
            return refuse("--env takes NAME or NAME=VALUE", help);
        }
        if self.kernel.is_some() && self.tool.is_some_and(|tool| tool != Profiler::Ncu) {
            return refuse("only ncu can profile one --kernel", "leave out --tool");
        }
        if !self.docker_arg.is_empty() && self.container.is_none() {
            return refuse("--docker-arg is for a container", "add --container IMAGE");
        }
        let names = [&self.container, &self.service, &self.kernel];
        let mut names = names.into_iter().flatten().chain(&self.download);
        if names.any(|name| name.trim().is_empty()) {
            let message = "--container, --service, --kernel and --download each need a value";
            return refuse(message, "check that the shell's variable is set");
        }
        Ok(())
    }
}

/// Returns the part of the run to record, which must end before `--timeout` stops the run.
fn window(
    delay: u32,
    duration: Option<u32>,
    is_service: bool,
    timeout: Duration,
) -> Result<Window> {
    let left = timeout.as_secs().saturating_sub(delay.into());
    let for_service = is_service.then(|| (left / 2).clamp(1, SERVICE_SECONDS) as u32);
    let duration = duration.or(for_service);
    if u64::from(duration.unwrap_or(0)) >= left {
        let seconds = timeout.as_secs();
        let message = format!("--delay and --duration take all of the --timeout of {seconds} s");
        return Err(Error::invalid(message).help("raise --timeout"));
    }
    Ok(Window { delay, duration })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_ends_before_the_timeout_and_a_service_always_has_one() {
        let end = |delay, duration, is_service, timeout| {
            let window = window(delay, duration, is_service, Duration::from_secs(timeout));
            window.ok().map(Window::end)
        };
        assert_eq!(end(0, None, false, 1), Some(None));
        assert_eq!(end(5, None, true, 600), Some(Some(35)));
        assert_eq!(end(0, None, true, 20), Some(Some(10)));
        assert_eq!(end(300, Some(300), false, 600), None);
        assert_eq!(end(u32::MAX, None, true, 600), None);
    }

    #[test]
    fn labels_and_shapes_are_checked() {
        assert!(label("fp16_b8.v2").is_ok() && shapes("a:1x3,'b:0':8").is_ok());
        assert!(
            ["", "../a", "a/b", ".a", "a b"]
                .iter()
                .all(|it| label(it).is_err())
        );
        assert!(
            ["1x3x8", "a:1,3", "a:-1x3"]
                .iter()
                .all(|it| shapes(it).is_err())
        );
    }
}
