//! Tests jsetup's command lines and parsers against real x86-64 builds of the profilers, which need
//! no GPU to check flags or read a report. It also runs the mnist model in onnxruntime.

mod nsys;

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::dialect::{Capture, Detail, Dialect, Summary, Window, version_in};
use super::invocation::{Invocation, flag_name, words};
use super::ncu::Ncu;
use super::nvprof::Nvprof;
use super::summary::SQLITE_READER;
use super::trtexec::OWN_MODEL;
use crate::analysis::read::rows::brief;
use crate::base::version::Version;

const CLOSED_PORT: &str = "http://127.0.0.1:9";
const NCU_REFUSES: &[&[&str]] = &[
    &["--unheard-of"],
    &["--target-processes", "some"],
    &["--launch-count", "many"],
];

pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {errors}");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

pub fn unpack(what: &[&str]) -> PathBuf {
    succeed(Command::new(source("tests/tools/real-tools.sh")).args(what)).into()
}

struct Suite {
    ncu: PathBuf,
    nsys: PathBuf,
    /// A sample report with one launch of `addConstDouble`.
    sample: PathBuf,
}

fn suites() -> Vec<Suite> {
    let sample = "uncoalescedGlobalAccesses/addConstDouble.ncu-rep";
    let debian = unpack(&["debian"]).join("usr");
    let mut suites = vec![Suite {
        ncu: debian.join("bin/ncu"),
        nsys: debian.join("bin/nsys"),
        sample: debian
            .join("share/doc/nsight-compute/examples")
            .join(sample),
    }];
    for (version, build) in [("2023.2.2", 3), ("2025.3.1", 4)] {
        let folder = unpack(&["conda", &format!("{version}.{build}")])
            .join(format!("env/nsight-compute-{version}"));
        suites.push(Suite {
            ncu: folder.join("ncu"),
            nsys: folder.join("host/target-linux-x64/nsys"),
            sample: folder.join("extras/samples").join(sample),
        });
    }
    suites
}

struct RealTool {
    program: PathBuf,
    dialect: &'static dyn Dialect,
    home: TempDir,
}

impl RealTool {
    fn new(program: PathBuf, dialect: &'static dyn Dialect) -> Self {
        let home = TempDir::new().unwrap();
        Self {
            program,
            dialect,
            home,
        }
    }

    /// Runs the tool, and returns both of its streams. Its exit status means little.
    fn run(&self, arguments: &[String]) -> String {
        let mut command = Command::new("timeout");
        // As root, nsys can copy the environment of any process that it sees into its report.
        let isolated = [
            "unshare",
            "--map-root-user",
            "--net",
            "--pid",
            "--kill-child",
            "--mount-proc",
        ];
        command.args(["--signal=KILL", "120"]).args(isolated);
        // It keeps its sessions in /dev/shm by process id, and those repeat between namespaces.
        let script = r#"ip link set lo up && mount -t tmpfs tmpfs /dev/shm && "$0" "$@"; :"#;
        command.args(["sh", "-c", script]).arg(&self.program);
        command.args(arguments).current_dir(&self.home).env_clear();
        command.envs([("HOME", self.home.path()), ("TMPDIR", self.home.path())]);
        command.envs([("LC_ALL", "C"), ("PATH", "/usr/bin:/bin")]);
        command.envs([("http_proxy", CLOSED_PORT), ("https_proxy", CLOSED_PORT)]);
        let mut folders = self.program.ancestors();
        if let Some(usr) = folders.find(|folder| folder.ends_with("usr")) {
            command.env("LD_LIBRARY_PATH", usr.join("lib/x86_64-linux-gnu"));
        }
        let output = command.output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }

    fn version(&self) -> Version {
        let told = self.run(&words(&["--version"]));
        version_in(&told).unwrap_or_else(|| panic!("{:?}: {told}", self.program))
    }

    fn path(&self, name: &str) -> String {
        self.home.path().join(name).display().to_string()
    }

    /// Profiles a shell command that creates a file, and asserts that the tool accepted the flags:
    /// it started the command, or stopped only for lack of a driver. Returns the tool's output.
    fn launches(&self, flags: impl FnOnce(&[String]) -> Vec<String>) -> String {
        let mark = self.path("launched");
        // nsys 2020 aborts if the program ends at once.
        let script = format!(": >{mark}; sleep 1");
        let printed = self.run(&flags(&words(&["/bin/sh", "-c", &script])));
        // ncu 2023 and later stop before the launch for want of a driver.
        let launched = std::fs::remove_file(mark).is_ok();
        assert!(
            launched || printed.contains("failed to connect to the CUDA driver"),
            "{:?}: {printed}",
            self.program
        );
        printed
    }

    fn invocation(&self, detail: Detail, tool_args: &[&str], command: &[String]) -> Invocation {
        let capture = Capture {
            stem: &self.path("r"),
            detail,
            launches: 3,
            kernel: None,
            window: Window::default(),
            tool_args: &words(tool_args),
            command,
        };
        self.dialect.capture(&self.help(), &capture)
    }

    fn help(&self) -> String {
        self.run(&words(&["--help"]))
    }

    fn capture(&self, detail: Detail, tool_args: &[&str]) -> String {
        self.launches(|command| self.invocation(detail, tool_args, command).arguments())
    }

    /// Asserts that the tool's refusal of each of `flags` is recognized when jsetup added the flag
    /// as optional, and is ignored when the user gave it.
    fn refuses(&self, flags: &[&[&str]]) {
        let command = words(&["/bin/true"]);
        for flag in flags {
            let mut ours = self.invocation(Detail::Times, &[], &command);
            ours.optional.clear();
            ours.add_optional(flag, "");
            let printed = self.run(&ours.arguments());
            assert_eq!(
                ours.refused(&printed).as_ref(),
                ours.optional.first(),
                "{printed}"
            );
            let mut users = self.invocation(Detail::Times, flag, &command);
            users
                .optional
                .retain(|flag| flag.name() != "--cuda-graph-trace");
            let printed = self.run(&users.arguments());
            assert_eq!(users.refused(&printed), None, "{printed}");
        }
    }

    fn by_hand(&self) {
        let flags: Vec<_> = self.dialect.by_hand().split(' ').collect();
        self.launches(|command| [&words(&flags), command].concat());
    }

    /// Returns the output of each way of reading `report`, in the order in which they are tried.
    fn summaries(&self, report: &str) -> Vec<String> {
        let read = |summary| match summary {
            Summary::Command(mut invocation) => {
                if report.ends_with(".sqlite") {
                    // An export cannot be exported again.
                    invocation
                        .optional
                        .retain(|flag| flag.name() != "--force-export");
                }
                self.run(&invocation.arguments())
            }
            Summary::Sqlite { export, path } => {
                if report != path {
                    let printed = self.run(&export.unwrap().arguments());
                    assert!(Path::new(&path).exists(), "{printed}");
                }
                succeed(Command::new("python3").args(["-I", "-c", SQLITE_READER, &path]))
            }
            Summary::File(path) => std::fs::read_to_string(path).unwrap(),
            Summary::Output => panic!("no build here is that old"),
        };
        let summaries = self
            .dialect
            .summaries(&self.help(), &self.path("r"), report);
        summaries.into_iter().map(read).collect()
    }
}

#[test]
#[ignore = "heavy tier"]
fn real_ncu_takes_our_flags_and_its_samples_parse() {
    for suite in suites() {
        let ncu = RealTool::new(suite.ncu, &Ncu);
        ncu.by_hand();
        assert!(ncu.version().major() >= 2022);
        ncu.refuses(NCU_REFUSES);
        for (detail, tool_args) in [
            (Detail::Times, &[][..]),
            (Detail::Full, &[]),
            (Detail::Full, &["--set", "full", "-c", "1"]),
            (Detail::Full, &["--metrics=sm__cycles_elapsed.sum"]),
        ] {
            assert_eq!(Ncu.kernels(&ncu.capture(detail, tool_args)), []);
        }

        let sample = suite.sample.display().to_string();
        let exact = Ncu.kernels(&ncu.summaries(&sample)[0]);
        let [(name, 1, duration)] = brief(&exact)[..] else {
            panic!("{sample}: {exact:?}");
        };
        assert!(name.starts_with("addConstDouble("), "{name}");
        // The scaled units that older versions give, and the details page with its two decimals.
        for page in ["raw", "details"] {
            let scaled = ncu.run(&words(&["--import", &sample, "--csv", "--page", page]));
            let ratio = Ncu.kernels(&scaled)[0].duration_ns as f64 / duration as f64;
            assert!((0.99..1.01).contains(&ratio), "{sample} {page}: {ratio}");
        }
    }
}

#[test]
#[ignore = "heavy tier"]
fn the_real_help_has_the_flags_for_a_window_and_for_one_kernel() {
    let capture = Capture {
        kernel: Some("at::add"),
        window: Window {
            delay: 1,
            duration: Some(2),
        },
        ..super::dialect::example(Detail::Full, &[], &[])
    };
    let has_required = |tool: RealTool, help: &[&str], count: usize| {
        let help = tool.run(&words(help));
        let required = tool.dialect.capture(&help, &capture).required;
        let flags = Vec::from_iter(required.iter().filter(|word| word.starts_with("--")));
        assert_eq!(flags.len(), count, "{flags:?}");
        for name in flags.into_iter().map(|flag| flag_name(flag)) {
            let is_listed = help.split([' ', '=', '\t', '\n']).any(|word| word == name);
            assert!(is_listed, "{:?} lacks {name}", tool.program);
        }
    };
    let oldest =
        "usr/lib/x86_64-linux-gnu/nsight-compute/target/linux-desktop-glibc_2_11_3-x64/ncu";
    let oldest = unpack(&["debian", "bullseye"]).join(oldest);
    has_required(RealTool::new(oldest, &Ncu), &["--help"], 7);
    for suite in suites() {
        has_required(RealTool::new(suite.ncu, &Ncu), &["--help"], 7);
        let nsys = RealTool::new(suite.nsys, &super::nsys::Nsys);
        has_required(nsys, &["profile", "--help"], 2);
    }
}

#[test]
#[ignore = "heavy tier"]
fn real_nvprof_takes_our_flags_and_gives_no_rows() {
    let program = unpack(&["debian"]).join("usr/lib/nvidia-cuda-toolkit/bin/nvprof");
    let nvprof = RealTool::new(program, &Nvprof);
    nvprof.by_hand();
    nvprof.refuses(&[&["--unheard-of"]]);
    for detail in [Detail::Times, Detail::Full] {
        let printed = nvprof.capture(detail, &[]);
        let all = printed + &nvprof.summaries(&nvprof.path("r.csv"))[0];
        assert!(all.contains("unable to locate cuda driver"), "{all}");
        assert_eq!(Nvprof.kernels(&all), []);
    }
}

#[test]
#[ignore = "heavy tier"]
fn the_model_is_its_generators_and_runs_in_onnxruntime() {
    let folder = TempDir::new().unwrap();
    let model = folder.path().join("mnist.onnx");
    succeed(
        Command::new("python3")
            .arg(source("models/make_mnist.py"))
            .arg(&model),
    );
    assert!(
        std::fs::read(&model).unwrap() == OWN_MODEL,
        "run models/make_mnist.py"
    );

    let python = unpack(&["onnx"]).join("venv/bin/python");
    let shape = succeed(
        Command::new(python)
            .arg(source("tests/tools/run_onnx.py"))
            .arg(&model),
    );
    assert_eq!(shape, "(1, 10)");
}
