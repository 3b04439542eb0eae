//! Gets the engine for a run: from the board's cache, or else by uploading and building.

use super::cache::Entry;
use super::commands::Commands;
use super::source::{LocalFiles, Source};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::text::without_redraws;
use crate::profile::scratch::Scratch;
use crate::profile::workload::launcher::{Launcher, Watch, timeout_error};
use crate::transport::{Script, shell};

/// An engine on the board.
pub struct Engine {
    pub path: String,
    /// The sha256 of the model, or of the engine if the user gave that.
    pub sha256: String,
    /// The path of trtexec's log of the build, if jsetup built the engine.
    pub build_log: Option<String>,
}

impl Engine {
    pub async fn get(
        launcher: &Launcher<'_>,
        scratch: &mut Scratch<'_>,
        source: &Source,
        commands: &Commands<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (path, sha256) = match source {
            Source::Onnx(model) => return build(launcher, scratch, model, commands, notes).await,
            Source::Engine(file) => (upload(launcher, scratch, file).await?, file.sha256.clone()),
            Source::EngineOnBoard(path) => {
                let path = launcher.work_dir.path_of(path);
                let hash = shell!("lib/fail.sh", "proof/profile/engine-hash.sh")
                    .args([&launcher.work_dir.folder, &path]);
                let hashed = scratch.session.run(&hash.slow()).await?;
                let hashed = hashed.check("read the engine")?.text();
                (path, hashed.trim().to_owned())
            }
        };
        Ok(Self {
            path,
            sha256,
            build_log: None,
        })
    }
}

/// Builds the model's engine without a profiler, unless the cache has it.
async fn build(
    launcher: &Launcher<'_>,
    scratch: &mut Scratch<'_>,
    model: &LocalFiles,
    commands: &Commands<'_>,
    notes: &mut Vec<String>,
) -> Result<Engine> {
    let (name, work_dir, trtexec) = (model.name(), launcher.work_dir, commands.trtexec);
    let version = trtexec.version.as_ref().map(ToString::to_string);
    let (version, flags) = (version.unwrap_or_default(), commands.engine_flags());
    let description = format!("engine 1 {} {version} {flags:?}", model.sha256);
    let mut files = vec![trtexec.program.as_str()];
    files.extend(commands.input_files());
    let entry = Entry::find(scratch, work_dir, &description, &files).await?;
    let in_folder = |folder: &str| Engine {
        path: format!("{folder}/model.engine"),
        sha256: model.sha256.clone(),
        build_log: Some(format!("{folder}/build.log")),
    };
    if entry.is_kept {
        notes.push(format!("the engine of {name} came from the board's cache"));
        return Ok(in_folder(&entry.folder()));
    }

    let onnx = upload(launcher, scratch, model).await?;
    let folder = format!("{}/engine", scratch.path);
    let make = Script::new(r#"mkdir -p "$1""#).arg(&folder);
    scratch.session.run(&make).await?.check("make a folder")?;
    let title = format!("building the TensorRT engine for {name}");
    let command = commands.build(&onnx, &in_folder(&folder).path);
    let observer = scratch.observer;
    let built = (launcher.run(scratch, &title, &command, &Watch::default(), observer)).await?;
    if built.timed_out {
        return Err(timeout_error(&title, launcher.timeout, &built.output));
    }
    let (status, stem) = (built.output.status, format!("{folder}/model"));
    if status != 0 || scratch.written(&stem, &["engine"]).await?.is_none() {
        let message = format!(
            "trtexec built no engine for {name} (exit status {status}); no profiler had started yet"
        );
        let printed = without_redraws(&built.output.text());
        return Err(Error::new(Cause::CommandFailed, message).output(printed));
    }
    let save = Script::new(r#"cp "$1/job/log" "$2/build.log""#).args([&scratch.path, &folder]);
    let saved = scratch.session.run(&save).await?;
    saved.check("keep the log of the build")?;
    if entry.keep(scratch, work_dir, &folder).await? {
        return Ok(in_folder(&entry.folder()));
    }
    notes.push(format!(
        "the board's cache has no room for the engine of {name}, so the next run builds it again"
    ));
    Ok(in_folder(&folder))
}

/// Uploads a file with its weights, unless the cache has them, and returns its path on the board.
async fn upload(
    launcher: &Launcher<'_>,
    scratch: &mut Scratch<'_>,
    files: &LocalFiles,
) -> Result<String> {
    let (name, work_dir) = (files.name(), launcher.work_dir);
    let description = format!("upload 1 {} {name}", files.sha256);
    let entry = Entry::find(scratch, work_dir, &description, &[]).await?;
    if !entry.is_kept {
        let folder = format!("{}/model", scratch.path);
        scratch.observer.activity(&format!("uploading {name}"));
        for file in files.weights.iter().chain([&files.path]) {
            let save = shell!("lib/fail.sh", "proof/profile/receive-model.sh")
                .arg(&folder)
                .arg(file.file_name().unwrap_or_default().to_string_lossy());
            let saved = scratch.session.upload(file, &save, scratch.observer).await;
            saved?.check("upload the model")?;
        }
        if !entry.keep(scratch, work_dir, &folder).await? {
            return Ok(format!("{folder}/{name}"));
        }
    }
    Ok(format!("{}/{name}", entry.folder()))
}
