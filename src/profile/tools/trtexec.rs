//! TensorRT's `trtexec`, the workload of the mnist proof. It stops at any flag it does not know.

use super::invocation::words;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::profile::scratch::locate;
use crate::transport::{Session, shell};

pub const PLACES: [&str; 2] = ["/usr/src/tensorrt/bin/trtexec", "trtexec"];
pub const NO_GRAPH: &str = "--noCudaGraph";
const PRECISIONS: [&str; 7] = [
    "--fp16", "--bf16", "--fp8", "--int8", "--int4", "--best", "--calib",
];

/// The trtexec program on a board.
#[derive(Debug, Clone)]
pub struct Trtexec {
    pub program: String,
    /// TensorRT's version. If it is unknown, a recent one is assumed.
    pub version: Option<Version>,
}

impl Trtexec {
    /// Finds trtexec on the board, and asks for TensorRT's version.
    pub async fn find(session: &mut Session) -> Result<Self> {
        let program = locate(session, &PLACES).await?.ok_or_else(|| {
        let message = "TensorRT's trtexec, which runs the model, is not on the board";
        Error::new(Cause::TrtexecNotFound, message).help(
            "run `jsetup apply` with `toolchain: auto` in the recipe, or on the board `sudo apt install libnvinfer-bin`",
        )
    })?;
        let told = session.run(&shell!("proof/tensorrt.sh")).await?;
        let version = version_in(&told.text());
        Ok(Self { program, version })
    }

    /// Returns the command that builds an engine. It must run without a profiler, which would show the
    /// builder's trial kernels instead of the model's.
    pub fn build(&self, model: &str, engine: &str) -> Vec<String> {
        let mut command = self.command(&[
            &format!("--onnx={model}"),
            &format!("--saveEngine={engine}"),
        ]);
        // Only 7.0 needs this for ONNX, and 10 refuses it.
        let is_7_0 = |version: &Version| version.starts_with(&Version::new(&[7, 0]));
        if self.version.as_ref().is_some_and(is_7_0) {
            command.push("--explicitBatch".to_owned());
        }
        command.extend(self.only(1));
        command
    }

    /// Returns the command that runs an engine `iterations` times.
    pub fn run(&self, engine: &str, iterations: u32) -> Vec<String> {
        let mut command = self.command(&[&format!("--loadEngine={engine}"), "--avgRuns=1"]);
        command.extend(self.only(iterations));
        // 11 launches through a CUDA graph by default, and not every profiler looks inside one.
        if self.is_11_or_later() {
            command.push(NO_GRAPH.to_owned());
        }
        command
    }

    /// Fails if `flags` has a precision flag such as `--fp16` and TensorRT is 11 or later, which
    /// removed them. Dropping the flag silently would profile a precision that the user did not ask
    /// for.
    pub fn check_flags(&self, flags: &[String]) -> Result<()> {
        let is_removed =
            |flag: &&String| PRECISIONS.contains(&flag.split('=').next().unwrap_or(flag));
        match flags.iter().find(is_removed).filter(|_| self.is_11_or_later()) {
            None => Ok(()),
            Some(flag) => Err(Error::invalid(format!(
                "trtexec has no {flag} from TensorRT 11 on, which takes the precision from the model"
            ))
            .help("leave the flag out, and convert the model first, such as with `python -m modelopt.onnx.autocast --onnx_path MODEL` for FP16")),
        }
    }

    /// Whether TensorRT is known to be 11 or later. An unknown version counts as older, because 10
    /// refuses the flags that 11 adds.
    pub fn is_11_or_later(&self) -> bool {
        self.version.as_ref().is_some_and(|v| v.major() >= 11)
    }

    /// Whether trtexec can export the times of inferences and of layers.
    pub fn exports_times(&self) -> bool {
        self.version.as_ref().is_none_or(|v| v.major() >= 7)
    }

    /// Whether trtexec has `--profilingVerbosity` and `--exportLayerInfo`.
    pub fn describes_layers(&self) -> bool {
        (self.version.as_ref()).is_none_or(|v| (v.major(), v.part(1)) >= (8, 2))
    }

    fn command(&self, flags: &[&str]) -> Vec<String> {
        words(&[&[self.program.as_str()], flags].concat())
    }

    /// Returns the flags that run exactly this many iterations. From TensorRT 6 on, `--iterations` is
    /// only a minimum unless the time limits are zero.
    fn only(&self, iterations: u32) -> Vec<String> {
        let mut flags = vec![format!("--iterations={iterations}")];
        if self.version.as_ref().is_none_or(|v| v.major() >= 6) {
            flags.extend(words(&["--warmUp=0", "--duration=0"]));
        }
        flags
    }
}

/// Finds the version in the first line that has one. A line is a package's version (`8.4.1-1+cuda11.4`)
/// or a library's name (`libnvinfer.so.8.4.1`).
pub fn version_in(lines: &str) -> Option<Version> {
    lines.lines().find_map(|line| {
        let text = line.rsplit(".so.").next()?;
        text.split(['-', '+']).next()?.parse().ok()
    })
}

/// The mnist model for boards whose TensorRT ships none; `models/make_mnist.py` writes it.
pub const OWN_MODEL: &[u8] = include_bytes!("../../../models/mnist.onnx");

#[cfg(test)]
mod tests {
    use super::*;

    fn trtexec(version: &str) -> Trtexec {
        Trtexec {
            program: "trtexec".to_owned(),
            version: version_in(version),
        }
    }

    #[test]
    fn flags_follow_the_version() {
        assert_eq!(
            trtexec("5.1.6-1+cuda10.0").run("e", 3).join(" "),
            "trtexec --loadEngine=e --avgRuns=1 --iterations=3"
        );
        for version in ["7.1.3-1", "\n/usr/lib/a-b/libnvinfer.so.10.3.0", ""] {
            assert_eq!(
                trtexec(version).build("m", "e").join(" "),
                "trtexec --onnx=m --saveEngine=e --iterations=1 --warmUp=0 --duration=0"
            );
        }
        let old = trtexec("/usr/lib/a-b/libnvinfer.so.7.0.0").build("m", "e");
        assert!(old.contains(&"--explicitBatch".to_owned()));
    }

    #[test]
    fn tensorrt_11_runs_without_a_graph_and_has_no_precision_flags() {
        let flags = words(&["--verbose", "--fp16"]);
        for (version, is_11) in [
            ("11.0.0.114-1+cuda13.2", true),
            ("10.16.1.11-1", false),
            ("", false),
        ] {
            let trtexec = trtexec(version);
            let run = trtexec.run("e", 3);
            assert_eq!(run.contains(&NO_GRAPH.to_owned()), is_11, "{version}");
            assert_eq!(trtexec.check_flags(&flags).is_err(), is_11, "{version}");
            assert_eq!(trtexec.check_flags(&flags[..1]), Ok(()));
        }
    }
}
