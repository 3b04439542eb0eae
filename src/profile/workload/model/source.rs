//! The files of `--onnx` and `--engine`: what they really are, and their hashes.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::digest::{hash_file, sha256_hex};
use crate::base::disk::failed;
use crate::base::error::{Error, Result};

/// The suffixes that ONNX exporters add to a large model's file name to name its separate file of
/// weights.
const WEIGHTS: [&str; 2] = [".data", "_data"];
const START_BYTES: u64 = 512;

/// A source is the place from which a run gets its engine.
pub enum Source {
    Onnx(LocalFiles),
    Engine(LocalFiles),
    /// The path of an engine on the board, where engines are built.
    EngineOnBoard(String),
}

/// A model or an engine on the controller.
pub struct LocalFiles {
    pub path: PathBuf,
    /// The files of weights beside it.
    pub weights: Vec<PathBuf>,
    /// The file's sha256. With separate weights, it is the sha256 of all the files' hashes.
    pub sha256: String,
}

/// The kinds of file that people mistake for a model or an engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Onnx,
    Engine,
    /// An engine behind this many bytes of Ultralytics' metadata.
    UltralyticsEngine(u64),
    PyTorch,
    TensorFlow,
    GitLfsPointer,
    Empty,
    Unknown,
}

impl Source {
    /// Reads the file of `--onnx`. A file of an unknown kind is left for TensorRT to judge.
    pub fn onnx(path: &Path) -> Result<Self> {
        if !(path.is_file() && std::fs::File::open(path).is_ok()) {
            let message = format!("--onnx names {}, which is no readable file", path.display());
            return Err(Error::invalid(message).help("give the path of a model on this machine"));
        }
        check_kind("--onnx", path, Kind::Onnx)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let weights = WEIGHTS.map(|ending| path.with_file_name(format!("{name}{ending}")));
        let weights = weights.into_iter().filter(|file| file.is_file());
        LocalFiles::read(path, weights.collect()).map(Self::Onnx)
    }

    /// Reads the file of `--engine`. If this machine has no such file, it is looked for on the board.
    pub fn engine(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::EngineOnBoard(path.to_string_lossy().into_owned()));
        }
        check_kind("--engine", path, Kind::Engine)?;
        LocalFiles::read(path, Vec::new()).map(Self::Engine)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Onnx(files) | Self::Engine(files) => &files.path,
            Self::EngineOnBoard(path) => Path::new(path),
        }
    }
}

impl LocalFiles {
    fn read(path: &Path, weights: Vec<PathBuf>) -> Result<Self> {
        let mut sha256 = hash_file(path)?.0;
        for file in &weights {
            sha256 = sha256_hex(format!("{sha256}{}", hash_file(file)?.0).as_bytes());
        }
        Ok(Self {
            path: path.to_owned(),
            weights,
            sha256,
        })
    }

    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }
}

fn check_kind(flag: &str, path: &Path, wanted: Kind) -> Result<()> {
    let mut start = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
        .map_err(failed("read", path))?;
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let (what, help) = match kind_of(&start, &extension.to_lowercase()) {
        Kind::Unknown => return Ok(()),
        kind if kind == wanted => return Ok(()),
        Kind::Onnx => ("an ONNX model", "give it as --onnx".to_owned()),
        Kind::Engine => ("a TensorRT engine", "give it as --engine".to_owned()),
        Kind::UltralyticsEngine(skipped) => (
            "a TensorRT engine behind Ultralytics' metadata, which trtexec cannot load",
            format!(
                "cut that off with `tail -c +{} FILE > plain.engine`, and give the result as --engine",
                skipped + 1
            ),
        ),
        Kind::PyTorch => (
            "a PyTorch checkpoint",
            "export it with `torch.onnx.export`, or `yolo export format=onnx`; or profile the script that runs it, with `-- python3 SCRIPT`".to_owned(),
        ),
        Kind::TensorFlow => (
            "a TensorFlow or Keras model",
            "convert it with `python -m tf2onnx.convert`".to_owned(),
        ),
        Kind::GitLfsPointer => (
            "only a Git LFS pointer",
            "fetch the real file with `git lfs pull`".to_owned(),
        ),
        Kind::Empty => ("empty", "export or copy it again".to_owned()),
    };
    Err(Error::invalid(format!("{flag} names {}, which is {what}", path.display())).help(help))
}

/// Tells a file's kind by its first bytes, and failing that by its extension.
fn kind_of(start: &[u8], extension: &str) -> Kind {
    let has = |text: &[u8]| memchr::memmem::find(start, text).is_some();
    match start {
        [] => Kind::Empty,
        [b'p' | b'f', b't', b'r', b't', ..] => Kind::Engine,
        [a, b, 0, 0, b'{', b'"', ..] => {
            Kind::UltralyticsEngine(u64::from(u16::from_le_bytes([*a, *b])) + 4)
        }
        [_, _, _, _, b'T', b'F', b'L', b'3', ..] | [0x89, b'H', b'D', b'F', ..] => Kind::TensorFlow,
        // These are a zip archive of `torch.save`, and its older bare pickle.
        [b'P', b'K', 3, 4, ..] if has(b".pkl") || has(b"/data/") => Kind::PyTorch,
        [0x80, 2..=5, ..] => Kind::PyTorch,
        _ if start.starts_with(b"version https://git-lfs") => Kind::GitLfsPointer,
        // A model starts with its field `ir_version`.
        [0x08, 1..=0x1f, ..] if extension != "pb" => Kind::Onnx,
        _ => match extension {
            "pt" | "pth" | "ckpt" | "torchscript" | "safetensors" => Kind::PyTorch,
            "engine" | "plan" | "trt" => Kind::Engine,
            "keras" | "tflite" => Kind::TensorFlow,
            _ => Kind::Unknown,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::tools::trtexec::OWN_MODEL;

    #[test]
    fn content_counts_before_the_name() {
        let cases: [(&[u8], &str, Kind); 10] = [
            (OWN_MODEL, "pt", Kind::Onnx),
            (b"PK\x03\x04\0\0best/data.pkl", "onnx", Kind::PyTorch),
            (b"\x80\x02\x8a\x0al\xfc", "onnx", Kind::PyTorch),
            (b"ptrt\0\0", "onnx", Kind::Engine),
            (b"ftrt\0\0", "", Kind::Engine),
            (
                b"\x10\x01\0\0{\"a\"",
                "engine",
                Kind::UltralyticsEngine(276),
            ),
            (b"version https://git-lfs.g", "pt", Kind::GitLfsPointer),
            (b"", "onnx", Kind::Empty),
            (b"unheard of", "pth", Kind::PyTorch),
            (b"unheard of", "onnx", Kind::Unknown),
        ];
        for (start, extension, kind) in cases {
            assert_eq!(kind_of(start, extension), kind, "{extension}");
        }
    }

    #[test]
    fn other_weights_make_another_model() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.onnx");
        std::fs::write(&path, OWN_MODEL).unwrap();
        let hash = || match Source::onnx(&path).unwrap() {
            Source::Onnx(files) => files.sha256,
            _ => unreachable!(),
        };
        let alone = hash();
        assert_eq!(alone, sha256_hex(OWN_MODEL));
        std::fs::write(folder.path().join("a.onnx.data"), "1").unwrap();
        let first = hash();
        std::fs::write(folder.path().join("a.onnx.data"), "2").unwrap();
        assert!(first != alone && first != hash());
        let error = Source::engine(&path).err().unwrap();
        assert!(error.message.ends_with("which is an ONNX model"));
    }
}
