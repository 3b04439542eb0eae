//! Implements `--container`: runs the board's profiler inside a container of the user's image.

use serde::Deserialize;

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::profile::tools::invocation::{flag_name, words};
use crate::transport::{Script, Session, nonce, shell};

/// The place in the container of the folder that the profiler writes in.
pub const SHARED: &str = "/jsetup-profile";
/// These options are for a terminal, which a profiled program does not have, or are set anyway.
const IGNORED: [&str; 7] = ["-i", "-t", "-it", "-ti", "--interactive", "--tty", "--rm"];
/// With these options, the container would outlive the run.
const OUTLIVING: [&str; 3] = ["--detach", "--restart", "--rm=false"];

/// The container that the user asked for.
pub struct Container {
    pub image: String,
    /// The user's options for `docker run`, but for `--entrypoint`.
    pub options: Vec<String>,
    entrypoint: Option<String>,
    /// The command, which may be empty to use the image's.
    pub command: Vec<String>,
}

/// The parts of `docker image inspect` that decide how a container starts.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Image {
    id: String,
    config: Option<ImageConfig>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct ImageConfig {
    entrypoint: Option<Vec<String>>,
    cmd: Option<Vec<String>>,
    env: Option<Vec<String>>,
    user: Option<String>,
}

/// What the rest of the command line means for a container.
pub struct Surroundings<'a> {
    /// The path of the profiler's program on the board.
    pub profiler: &'a str,
    /// The folder on the board that becomes [`SHARED`].
    pub shared: String,
    /// The folder on the board to mount and to run in, if the user has files there.
    pub folder: Option<&'a str>,
    /// The login user, who gets the files that root makes in that folder.
    pub user: &'a str,
    /// The values of `--env`.
    pub env: &'a [String],
    pub as_root: bool,
}

/// A `docker run` that is ready but for the profiler's arguments.
pub struct DockerRun {
    /// The command up to the image.
    pub start: Vec<String>,
    /// The command that the container would run without a profiler.
    pub program: Vec<String>,
    pub clean_up: Script,
    /// The profiler's folder on the board.
    pub profiler_folder: String,
}

impl Container {
    pub fn new(image: String, given: Vec<String>, command: Vec<String>) -> Result<Self> {
        let (mut options, mut entrypoint) = (Vec::new(), None);
        let mut given = given.into_iter();
        while let Some(word) = given.next() {
            let name = flag_name(&word);
            // Docker joins short switches in any order, as in `-td`.
            let detaches = (name.strip_prefix('-'))
                .is_some_and(|it| it.contains('d') && it.chars().all(|c| "ditPq".contains(c)));
            if detaches || OUTLIVING.contains(&name) || OUTLIVING.contains(&word.as_str()) {
                let message = format!("with docker's {word}, the container would outlive the run");
                return Err(Error::invalid(message).help("leave it out; --duration ends the run"));
            } else if name == "--entrypoint" {
                let value = word.split_once('=').map(|(_, value)| value.to_owned());
                entrypoint = value.or_else(|| given.next());
            } else if word.starts_with('-') && name.contains(' ') {
                return Err(
                    Error::invalid("each --docker-arg is one word of `docker run`").help(
                        "join an option to its value, as in --docker-arg=--volume=/data:/data",
                    ),
                );
            } else if !IGNORED.contains(&word.as_str()) {
                options.push(word);
            }
        }
        Ok(Self {
            image,
            options,
            entrypoint,
            command,
        })
    }

    /// Whether the user of `session` may not use docker's daemon.
    pub async fn needs_root(session: &mut Session) -> Result<bool> {
        let denied = shell!("proof/profile/container-denied.sh");
        Ok(session.run(&denied).await?.status == 0)
    }

    /// Checks docker and the image, and works out the command.
    pub async fn prepare(
        &self,
        session: &mut Session,
        around: Surroundings<'_>,
    ) -> Result<DockerRun> {
        let check = shell!("lib/fail.sh", "proof/profile/container-check.sh");
        let checked = session
            .run(&check.args([&self.image, around.profiler]))
            .await?;
        let checked = checked.check("look at the image")?.text();
        let mut lines = checked.lines();
        let [docker, profiler, groups, runtimes, image] =
            std::array::from_fn(|_| lines.next().unwrap_or_default());
        let image: Image = serde_json::from_str(image).map_err(|error| {
            let message = format!("cannot read docker's description of the image: {error}");
            Error::new(Cause::ContainerRuntime, message)
        })?;
        let config = image.config.unwrap_or_default();
        let (label, folder) = (format!("jsetup.profile={}", nonce()), folder_of(profiler)?);

        // The daemon removes such a container itself when it next starts after a power cut.
        let mut start = words(&[docker, "run", "--rm", "--init", "--label", &label]);
        start.extend(self.runtime(runtimes)?);
        start.extend([
            "--cap-add=SYS_ADMIN".to_owned(),
            format!("--volume={folder}:{folder}:ro"),
            format!("--volume={}:{SHARED}", around.shared),
        ]);
        start.extend((groups.split_whitespace()).map(|gid| format!("--group-add={gid}")));
        let is_root =
            around.as_root || matches!(config.user.as_deref(), None | Some("" | "0" | "root"));
        // Only root can give files away.
        let handed_back = (around.folder).filter(|_| is_root && session.login.is_root);
        if handed_back.is_some() {
            let group = Script::new(r#"id -g -- "$1""#).arg(around.user);
            let group = session
                .run(&group)
                .await?
                .check("look up the user's group")?;
            start.push(format!("--user=0:{}", group.text().trim()));
        } else if around.as_root {
            start.push("--user=0".to_owned());
        }
        if let Some(folder) = around.folder {
            start.extend([
                format!("--volume={folder}:{folder}"),
                format!("--workdir={folder}"),
            ]);
        }
        // A bare name takes its value from docker's environment, and so keeps it out of `ps`.
        let asked = around.env.iter().map(|word| flag_name(word));
        let variables = default_variables(&config).chain(asked);
        start.extend(variables.map(|variable| format!("--env={variable}")));
        start.extend(self.options.iter().cloned());
        // Docker never pulls an image that is named by its id.
        start.extend([format!("--entrypoint={profiler}"), image.id]);
        Ok(DockerRun {
            start,
            program: self.program(config)?,
            clean_up: shell!(
                "lib/fail.sh",
                "lib/hand-back.sh",
                "proof/profile/container-remove.sh"
            )
            .args([docker, &label])
            .args(
                handed_back
                    .into_iter()
                    .flat_map(|folder| [around.user, folder]),
            ),
            profiler_folder: folder.to_owned(),
        })
    }

    /// Returns the option for NVIDIA's runtime, unless the user has chosen how to reach the GPU.
    fn runtime(&self, runtimes: &str) -> Result<Option<String>> {
        let chooses = |word: &String| ["--runtime", "--gpus"].contains(&flag_name(word));
        if self.options.iter().any(chooses) {
            Ok(None)
        } else if runtimes.split_whitespace().any(|name| name == "nvidia") {
            Ok(Some("--runtime=nvidia".to_owned()))
        } else {
            let message = "docker has no runtime `nvidia`, so a container would not see the GPU";
            Err(Error::new(Cause::ContainerRuntime, message)
                .help("put the step `docker: true` in a recipe, and run `jsetup apply`"))
        }
    }

    /// Returns the entry point and its arguments, as `docker run` would join them.
    fn program(&self, config: ImageConfig) -> Result<Vec<String>> {
        let (mut program, default) = match &self.entrypoint {
            Some(own) => (Vec::from_iter((!own.is_empty()).then(|| own.clone())), None),
            None => (config.entrypoint.unwrap_or_default(), config.cmd),
        };
        match self.command.is_empty() {
            true => program.extend(default.unwrap_or_default()),
            false => program.extend(self.command.iter().cloned()),
        }
        if program.is_empty() {
            let message = format!("the image {} has no command of its own", self.image);
            return Err(Error::invalid(message).help("give one after `--`"));
        }
        Ok(program)
    }
}

/// Returns the variables that a profiled container needs, but for those that its image sets.
fn default_variables(config: &ImageConfig) -> impl Iterator<Item = &str> {
    let needed = [
        "NVIDIA_VISIBLE_DEVICES=all",
        "NVIDIA_DRIVER_CAPABILITIES=all",
        "PYTHONUNBUFFERED=1",
        "PYTHONDONTWRITEBYTECODE=1",
        // Docker's init then passes Ctrl-C on to every process, as a terminal would.
        "TINI_KILL_PROCESS_GROUP=1",
    ];
    let has = |name: &str| (config.env.iter().flatten()).any(|own| flag_name(own) == name);
    needed.into_iter().filter(move |it| !has(flag_name(it)))
}

/// Returns the folder that a profiler was installed in, given the real path of its program.
fn folder_of(program: &str) -> Result<&str> {
    let end = ["/target-linux", "/target/", "/bin/", "/"].map(|part| program.rfind(part));
    let folder = &program[..end.into_iter().flatten().next().unwrap_or(0)];
    if folder == "/usr/local" || folder.matches('/').count() < 2 {
        let message = format!("{program} has no folder of its own to mount into a container");
        return Err(Error::new(Cause::ProfilerNotFound, message)
            .help("run `jsetup apply` with `toolchain: auto` in the recipe"));
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container(options: &[&str], command: &[&str]) -> Result<Container> {
        Container::new("image".to_owned(), words(options), words(command))
    }

    #[test]
    fn the_program_is_what_docker_would_start() {
        let program = |options, command| {
            let config = r#"{"Entrypoint": ["/ros_entrypoint.sh"], "Cmd": ["bash"], "Env": null}"#;
            let config = serde_json::from_str(config).unwrap();
            let program = container(options, command).unwrap().program(config);
            program.map(|words| words.join(" ")).ok()
        };
        assert_eq!(program(&[], &[]).unwrap(), "/ros_entrypoint.sh bash");
        assert_eq!(program(&[], &["a"]).unwrap(), "/ros_entrypoint.sh a");
        assert_eq!(program(&["--entrypoint", "b"], &[]).unwrap(), "b");
        assert_eq!(program(&["--entrypoint="], &["a"]).unwrap(), "a");
        assert_eq!(program(&["--entrypoint="], &[]), None);
    }

    #[test]
    fn no_option_makes_the_container_outlive_the_run() {
        for option in [
            "-d",
            "-td",
            "-dit",
            "--detach=true",
            "--restart=always",
            "--rm=false",
            "-v a:b",
        ] {
            assert!(container(&[option], &[]).is_err(), "{option}");
        }
        let kept = container(&["-it", "--rm", "-v", "a b:/c", "--env=A=b c"], &[]);
        assert_eq!(kept.unwrap().options, ["-v", "a b:/c", "--env=A=b c"]);
    }

    #[test]
    fn the_whole_installation_is_mounted_and_never_the_system() {
        for (folder, rest) in [
            (
                "/opt/nvidia/nsight-systems/2024.5.4",
                "target-linux-tegra-armv8/nsys",
            ),
            ("/opt/nvidia/nsight-compute/2024.3.1", "ncu"),
            (
                "/opt/nvidia/nsight-compute/2022.2.1",
                "target/linux-v4l_l4t-t210-a64/ncu",
            ),
            ("/usr/local/cuda-10.2", "bin/nvprof"),
        ] {
            assert_eq!(folder_of(&format!("{folder}/{rest}")), Ok(folder));
        }
        assert!(folder_of("/usr/bin/nsys").is_err() && folder_of("/usr/local/bin/nsys").is_err());
    }
}
