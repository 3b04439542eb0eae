//! Defines the one error type, which has a cause id for programs and a message and a next step for
//! people.

use std::fmt;

use super::cause::Cause;
use super::secret::masked;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct Error {
    /// A stable id such as `ssh-unreachable`; `docs/json.md` lists them.
    #[schemars(with = "String")]
    pub cause: Cause,
    /// What went wrong, starting in lower case. Further lines may quote a source file.
    pub message: String,
    /// What to do next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// What the failed program printed; the report shows the lines that matter.
    #[serde(skip)]
    pub output: String,
}

impl Error {
    /// Makes an error. Its texts may quote a program or a file, so a recipe's secrets are masked.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause,
            message: masked(&message.into()),
            help: None,
            output: String::new(),
        }
    }

    /// Makes the error for a fault in the command line, the recipe or a file that the recipe names.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Cause::InvalidInput, message)
    }

    /// Makes the error for a file on the controller that could not be read or written.
    pub fn io(action: impl fmt::Display, error: &std::io::Error) -> Self {
        let cause = match error.kind() {
            std::io::ErrorKind::StorageFull => Cause::DiskFull,
            _ => Cause::LocalIo,
        };
        Self::new(cause, format!("cannot {action}: {error}"))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(masked(&help.into()));
        self
    }

    pub fn output(mut self, output: impl Into<String>) -> Self {
        self.output = masked(&output.into());
        self
    }

    /// Whether the cause is a generic one, such as a failed command or a timeout. The real reason
    /// must then be looked for in the program's output.
    pub fn is_vague(&self) -> bool {
        [
            Cause::CommandFailed,
            Cause::NoKernelsProfiled,
            Cause::Timeout,
        ]
        .contains(&self.cause)
    }

    pub fn is_invalid_input(&self) -> bool {
        self.cause == Cause::InvalidInput
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
