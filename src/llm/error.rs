//! Why a model gave no answer.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub(crate) enum LlmError {
    #[error("{0}")]
    Settings(String),
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("the model did not answer within {0} s")]
    Timeout(f64),
    #[error("the server answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the server's reply is not a chat completion: {0}")]
    Nonsense(String),
    #[error("the prompt is too long for the model: {0}")]
    PromptRefused(String),
    #[error("the server read only {0} tokens of a longer prompt")]
    PromptCut(u64),
    #[error("the model hit its token limit before it finished its answer")]
    TokenLimit,
    #[error("the server broke the answer off, with the reason `{0}`")]
    BrokenOff(String),
    #[error("the model refused: {0}")]
    Refusal(String),
    #[error("the model's reply is empty")]
    Empty,
    #[error("cannot run {model}: {fault}")]
    Embedded { model: String, fault: Fault },
    #[error("`{program}` {error}")]
    Program { program: &'static str, error: ProgramError },
}

impl LlmError {
    /// Whether a shorter prompt might be answered.
    pub(crate) fn is_too_long(&self) -> bool {
        matches!(self, Self::PromptRefused(_) | Self::PromptCut(_))
    }

    /// Whether only the user can mend it, so that another attempt would be wasted.
    pub(crate) fn needs_setup(&self) -> bool {
        matches!(
            self,
            Self::Status { status: 401 | 403, .. }
                | Self::Program { error: ProgramError::NotInstalled | ProgramError::NotLoggedIn(_), .. }
        )
    }
}

/// Whether an error message says that the prompt does not fit. No two servers share a code for that.
pub(super) fn says_too_long(message: &str) -> bool {
    let message = message.to_lowercase().replace('_', " ");
    let phrases = ["context length", "context size", "context window", "prompt is too long", "input token count"];
    phrases.iter().any(|phrase| message.contains(phrase))
}

/// The last of an error's causes: the ones before it only say that a request failed.
pub(super) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Why a coding agent's program gave no answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProgramError {
    #[error("is not installed, or not on PATH")]
    NotInstalled,
    #[error("is not logged in: {0}")]
    NotLoggedIn(String),
    #[error("failed: {0}")]
    Failed(String),
    #[error("cannot be run: {0}")]
    Io(#[from] std::io::Error),
    #[error("ran out of time")]
    Late,
}

/// Why the embedded model cannot run.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "local"), expect(dead_code, reason = "only the feature meets most of these"))]
pub(crate) enum Fault {
    #[error("this build of agents was made without the embedded model")]
    NotBuilt,
    #[error("it has no {0}")]
    Missing(String),
    #[error("the hub refused it with status {0}")]
    Refused(u16),
    #[error("it is not downloaded, and the hub is set to be offline")]
    Offline,
    #[error("the hub is busy, and asks for a pause of {0} s")]
    Busy(u64),
    #[error("the download failed: {0}")]
    Download(String),
    #[error("it is not a plain Llama chat model: {0}")]
    Unsupported(String),
    #[error("{file} cannot be used: {why}")]
    Invalid { file: String, why: String },
    #[error("it needs {} MB in {}, and {} MB are free", needed / 1_000_000, path.display(), free / 1_000_000)]
    NoRoom { path: PathBuf, needed: u64, free: u64 },
    #[error("cannot write to {}: {error}", path.display())]
    Cache { path: PathBuf, error: std::io::Error },
    #[error("its copy at {} is damaged: {why}", path.display())]
    Damaged { path: PathBuf, why: String },
    #[error("the conversation is longer than the {0} tokens that it can hold")]
    TooLong(usize),
    #[error("its weights give no token that could come next")]
    NoToken,
    #[error("{0}")]
    Arithmetic(String),
    #[error("it ran out of time")]
    Late,
}
