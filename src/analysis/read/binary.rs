//! Reads a binary report through an installed nsys or ncu, which alone know its format.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::{ncu, nsys_sqlite};
use crate::analysis::record::Record;
use crate::base::disk::failed;
use crate::base::error::{Error, Result};

const NSYS_EXPORT: [&str; 4] = ["export", "--type", "sqlite", "--output"];
const NCU_PAGE: [&str; 6] = [
    "--csv",
    "--page",
    "raw",
    "--print-units",
    "base",
    "--import",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Nsys,
    Ncu,
}

impl Report {
    /// Tells a report by its first bytes.
    pub fn starting_with(start: &[u8]) -> Option<Self> {
        if start.starts_with(b"NVIDIA Tegra Profiler Report") {
            Some(Self::Nsys)
        } else {
            (start.starts_with(b"NVR\0") || start.starts_with(b"NVP\0")).then_some(Self::Ncu)
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Nsys => "nsys",
            Self::Ncu => "ncu",
        }
    }

    /// Finds the program on the PATH, or else the newest where NVIDIA's packages put it.
    fn installed(self) -> Option<PathBuf> {
        let name = self.program();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let on_path = std::env::split_paths(&path).filter(|it| it.is_absolute());
        let places = [
            "/opt/nvidia/nsight-*/*",
            "/opt/nvidia/nsight-*/*/bin",
            "/usr/local/cuda/bin",
        ];
        let packaged = places
            .iter()
            .filter_map(|it| glob::glob(&format!("{it}/{name}")).ok());
        let packaged = packaged.filter_map(|found| found.flatten().last());
        on_path
            .map(|it| it.join(name))
            .chain(packaged)
            .find(|it| it.is_file())
    }

    pub fn read(self, path: &Path) -> Result<Record> {
        let name = self.program();
        let refusal = |why: String| Error::invalid(why).help(self.by_hand(path));
        let program = self.installed();
        let program = program.ok_or_else(|| {
            refusal(format!(
                "only {name} can read this report, and it is not installed here"
            ))
        })?;
        // nsys writes beside a report that it converts, so the tools get a copy.
        let folder =
            tempfile::tempdir().map_err(|error| Error::io("make a temporary folder", &error))?;
        let suffix = match (self, path.extension().and_then(|it| it.to_str())) {
            (_, Some(old @ ("qdrep" | "nsight-cuprof-report"))) => old,
            (Self::Nsys, _) => "nsys-rep",
            (Self::Ncu, _) => "ncu-rep",
        };
        let copy = folder.path().join(format!("report.{suffix}"));
        std::fs::copy(path, &copy).map_err(failed("copy", path))?;
        let export = folder.path().join("export.sqlite");
        let mut command = Command::new(&program);
        match self {
            Self::Nsys => command.args(NSYS_EXPORT).arg(&export),
            Self::Ncu => command.args(NCU_PAGE),
        };
        command
            .arg(&copy)
            .current_dir(folder.path())
            .stdin(Stdio::null());
        command.env("LC_ALL", "C").env("TMPDIR", folder.path());
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().map_err(failed("run", &program))?;
        let stdout = String::from_utf8_lossy(&stdout);
        let record = match self {
            _ if !status.success() => None,
            Self::Nsys => nsys_sqlite::read(&export).ok(),
            Self::Ncu => Some(ncu::read(&stdout)).filter(|it| !it.kernel_metrics.is_empty()),
        };
        record.ok_or_else(|| {
            let why = format!(
                "{} could not export it; it may be cut off, or from another version",
                program.display()
            );
            let printed = format!("{stdout}{}", String::from_utf8_lossy(&stderr));
            refusal(why).output(crate::base::text::without_redraws(&printed))
        })
    }

    fn by_hand(self, path: &Path) -> String {
        let quoted = |path: &Path| {
            let path = path.to_string_lossy();
            shlex::try_quote(&path).map_or_else(|_| path.to_string(), Into::into)
        };
        let report = quoted(path);
        let command = match self {
            Self::Nsys => format!(
                "nsys {} {} {report}",
                NSYS_EXPORT.join(" "),
                quoted(&path.with_extension("sqlite"))
            ),
            Self::Ncu => format!(
                "ncu {} {report} > {}",
                NCU_PAGE.join(" "),
                quoted(&path.with_extension("csv"))
            ),
        };
        format!(
            "export it where it was made, such as on the board, and analyze the export:\n{command}"
        )
    }
}
