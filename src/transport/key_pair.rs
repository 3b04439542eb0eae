//! Finds or generates the controller's own ssh key.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::secret;

#[derive(Debug, Clone)]
pub struct KeyPair {
    pub private: PathBuf,
    /// The public key, as a line for an authorized_keys file.
    pub public: String,
}

fn folder() -> PathBuf {
    std::env::home_dir().unwrap_or_default().join(".ssh")
}

fn public_beside(private: &Path) -> PathBuf {
    let mut path = private.as_os_str().to_owned();
    path.push(".pub");
    path.into()
}

impl KeyPair {
    /// Returns the path at which [`Self::generate`] puts a key. ssh tries that name by default.
    pub fn new_path() -> PathBuf {
        folder().join("id_ed25519")
    }

    /// Returns the first of ssh's default keys that exists.
    pub fn usual() -> Option<Self> {
        ["id_ed25519", "id_ecdsa", "id_rsa"]
            .into_iter()
            .find_map(|name| Self::read(folder().join(name)))
    }

    pub fn public_path(&self) -> PathBuf {
        public_beside(&self.private)
    }

    pub fn read(private: PathBuf) -> Option<Self> {
        let public = std::fs::read_to_string(public_beside(&private))
            .ok()
            .filter(|_| private.exists())?;
        Some(Self {
            private,
            public: public.trim().to_owned(),
        })
    }

    /// Generates a key without a passphrase. ssh-keygen gets no input, so it overwrites nothing.
    pub async fn generate() -> Result<Self> {
        let path = Self::new_path();
        let failed = |error| Error::io(format_args!("make {}", path.display()), &error);
        std::fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder())
            .map_err(failed)?;
        let mut keygen = tokio::process::Command::from(secret::command("ssh-keygen"));
        keygen
            .args(["-q", "-t", "ed25519", "-N", "", "-f"])
            .arg(&path)
            .stdin(std::process::Stdio::null());
        let output = keygen.output().await.map_err(failed)?;
        Self::read(path.clone())
            .filter(|_| output.status.success())
            .ok_or_else(|| {
                Error::new(
                    Cause::LocalIo,
                    format!("ssh-keygen did not make {}", path.display()),
                )
                .help("make a key yourself with ssh-keygen, and try again")
                .output(String::from_utf8_lossy(
                    &[output.stdout, output.stderr].concat(),
                ))
            })
    }
}
