//! Reading a model's published files, from a hub or from a folder. Writes nothing.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::{ETAG, LAST_MODIFIED, RANGE};

use crate::llm::embedded::{Hub, Publisher};
use crate::llm::error::{Fault, root_cause};
use crate::llm::server::retry_after;
use crate::text::{self, MEGABYTE};

/// The largest tokenizers have some 30 MB.
const MAX_TEXT_BYTES: usize = 64 * MEGABYTE;
/// How often in a row a transfer may break off with nothing gained.
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

pub(super) enum ModelFiles<'a> {
    Hub(Download<'a>),
    Folder(&'a std::path::Path),
}

/// One model on the hub.
pub(super) struct Download<'a> {
    hub: &'a Hub,
    name: &'a str,
    client: Client,
    patience: Duration,
    /// The commit of the first file. All others are taken from it, though the model may be updated meanwhile.
    revision: OnceCell<String>,
}

impl Download<'_> {
    /// Asks for a file from `start` on, and waits as long as a busy hub says.
    fn get(&self, file: &str, start: u64) -> Result<Response, Fault> {
        let mut response = self.send(file, start)?;
        for _ in 0..RETRIES {
            let Some(pause) = retry_after(response.headers()).filter(|_| !response.status().is_success()) else {
                break;
            };
            if pause > self.patience {
                return Err(Fault::Busy(pause.as_secs()));
            }
            std::thread::sleep(pause);
            response = self.send(file, start)?;
        }
        let commit = response.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
        match commit.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            Some(commit) if self.revision.get_or_init(|| commit.to_owned()) != commit => Err(replaced(file)),
            _ => Ok(response),
        }
    }

    fn send(&self, file: &str, start: u64) -> Result<Response, Fault> {
        let (endpoint, name) = (self.hub.endpoint.trim_end_matches('/'), self.name);
        let revision = self.revision.get().map_or("main", String::as_str);
        let mut request = self.client.get(format!("{endpoint}/{name}/resolve/{revision}/{file}"));
        if let Some(token) = &self.hub.token {
            request = request.bearer_auth(token);
        }
        if start > 0 {
            request = request.header(RANGE, format!("bytes={start}-"));
        }
        request.send().map_err(|error| Fault::Download(root_cause(&error.without_url())))
    }
}

fn replaced(file: &str) -> Fault {
    Fault::Download(format!("{file} was replaced on the hub meanwhile"))
}

/// The rest of a file, and something that changes when the file does.
type OpenFile = (Box<dyn Read>, String);

impl<'a> ModelFiles<'a> {
    /// A hub may be silent for as long as `patience`; the whole download takes what it takes.
    pub(super) fn new(publisher: &'a Publisher, patience: Duration) -> Result<Self, Fault> {
        Ok(match publisher {
            Publisher::Folder(folder) => Self::Folder(folder),
            Publisher::Hub { hub, .. } if hub.is_offline => return Err(Fault::Offline),
            Publisher::Hub { hub, name } => {
                let client = Client::builder().timeout(patience).user_agent("agents").build();
                let client = client.map_err(|error| Fault::Download(root_cause(&error)))?;
                Self::Hub(Download { hub, name, client, patience, revision: OnceCell::new() })
            }
        })
    }

    pub(super) fn text(&self, file: &str) -> Result<String, Fault> {
        let (body, _) = retrying(|| self.open(file, 0))?;
        let bytes = text::read_bytes(body, MAX_TEXT_BYTES).map_err(|error| match error {
            text::TextError::Io(error) => self.broken(file, &error),
            error => Fault::invalid(file, error),
        })?;
        Ok(text::normalize(&text::decode(&bytes).map_err(|error| Fault::invalid(file, error))?).into_owned())
    }

    pub(super) fn stream(&'a self, file: &str) -> Result<Stream<'a>, Fault> {
        let (body, version) = retrying(|| self.open(file, 0))?;
        Ok(Stream { source: self, file: file.to_owned(), version, body: Some((0, body)) })
    }

    fn open(&self, file: &str, start: u64) -> Result<OpenFile, Fault> {
        let mut response = match self {
            Self::Hub(download) => download.get(file, start)?,
            Self::Folder(folder) => {
                let opened = File::open(folder.join(file)).and_then(|mut opened| {
                    opened.seek(SeekFrom::Start(start))?;
                    Ok((Box::new(opened) as Box<dyn Read>, String::new()))
                });
                return opened.map_err(|error| self.broken(file, &error));
            }
        };
        let version = [ETAG, LAST_MODIFIED].iter().find_map(|name| response.headers().get(name));
        let version = version.map(|tag| String::from_utf8_lossy(tag.as_bytes()).into_owned());
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            // A mirror that knows no ranges sends the whole file.
            StatusCode::OK => {
                io::copy(&mut (&mut response).take(start), &mut io::sink())
                    .map_err(|error| self.broken(file, &error))?;
            }
            StatusCode::NOT_FOUND => return Err(Fault::Missing(file.to_owned())),
            StatusCode::RANGE_NOT_SATISFIABLE => return Err(Fault::invalid(file, "it ends too early")),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => return Err(Fault::Refused(status.as_u16())),
            status => return Err(Fault::Download(format!("the hub answered {status} for {file}"))),
        }
        Ok((Box::new(response), version.unwrap_or_default()))
    }

    fn broken(&self, file: &str, error: &io::Error) -> Fault {
        match self {
            Self::Hub(_) => Fault::Download(format!("{file} broke off: {}", root_cause(error))),
            Self::Folder(_) if error.kind() == ErrorKind::NotFound => Fault::Missing(file.to_owned()),
            Self::Folder(_) => Fault::invalid(file, error),
        }
    }
}

fn retrying<T>(mut step: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
    for failures in 0..RETRIES {
        match step() {
            Err(Fault::Download(_)) => std::thread::sleep(FIRST_PAUSE * 4u32.pow(failures)),
            outcome => return outcome,
        }
    }
    step()
}

/// A large file. Reading it in order takes one request, and one more after each break.
pub(super) struct Stream<'a> {
    source: &'a ModelFiles<'a>,
    pub(super) file: String,
    pub(super) version: String,
    /// An open transfer, and where in the file it stands.
    body: Option<(u64, Box<dyn Read>)>,
}

impl Stream<'_> {
    /// Reads `length` bytes from `start` on, and tells `gained` of each piece.
    pub(super) fn read(&mut self, start: u64, length: usize, gained: &mut dyn FnMut(u64)) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let (position, wanted) = (start.saturating_add(bytes.len() as u64), MEGABYTE.min(length - bytes.len()));
            bytes.extend_from_slice(&retrying(|| self.piece(position, wanted))?);
            gained(wanted as u64);
        }
        Ok(bytes)
    }

    fn piece(&mut self, position: u64, length: usize) -> Result<Vec<u8>, Fault> {
        let mut body = match self.body.take() {
            Some((reached, body)) if reached == position => body,
            _ => match self.source.open(&self.file, position)? {
                (body, version) if version == self.version => body,
                _ => return Err(replaced(&self.file)),
            },
        };
        let mut piece = vec![0; length];
        body.read_exact(&mut piece).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof if error.get_ref().is_none() => Fault::invalid(&self.file, "it ends too early"),
            _ => self.source.broken(&self.file, &error),
        })?;
        self.body = Some((position + length as u64, body));
        Ok(piece)
    }
}
