//! Reading a model's published files, from a hub or from a folder. Writes nothing.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::blocking::Client;
use reqwest::header::{ETAG, LAST_MODIFIED, RANGE};

use super::Fault;
use crate::llm::embedded::{Hub, Origin};
use crate::llm::server::root_cause;
use crate::text::{self, MEGABYTE};

/// The largest tokenizers have some 30 MB.
const MAX_TEXT_BYTES: usize = 64 * MEGABYTE;
/// How often in a row a transfer may break off with nothing gained.
const RETRIES: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

pub(super) enum Source<'a> {
    Hub { hub: &'a Hub, name: &'a str, client: Client },
    Folder(&'a std::path::Path),
}

/// The rest of a file, and something that changes when the file does.
type Opened = (Box<dyn Read>, String);

impl<'a> Source<'a> {
    /// A hub may be silent for as long as `patience`; the whole download takes what it takes.
    pub(super) fn new(origin: &'a Origin, patience: Duration) -> Result<Self, Fault> {
        Ok(match origin {
            Origin::Folder(folder) => Self::Folder(folder),
            Origin::Hub { hub, name } => {
                let client = Client::builder().timeout(patience).user_agent("agents").build();
                Self::Hub { hub, name, client: client.map_err(|error| Fault::Download(root_cause(&error)))? }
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

    fn open(&self, file: &str, start: u64) -> Result<Opened, Fault> {
        let (hub, name, client) = match self {
            Self::Hub { hub, name, client } => (hub, name, client),
            Self::Folder(folder) => {
                let opened = File::open(folder.join(file)).and_then(|mut opened| {
                    opened.seek(SeekFrom::Start(start))?;
                    Ok((Box::new(opened) as Box<dyn Read>, String::new()))
                });
                return opened.map_err(|error| self.broken(file, &error));
            }
        };
        let mut request = client.get(format!("{}/{name}/resolve/main/{file}", hub.endpoint.trim_end_matches('/')));
        if let Some(token) = &hub.token {
            request = request.bearer_auth(token);
        }
        if start > 0 {
            request = request.header(RANGE, format!("bytes={start}-"));
        }
        let mut response = request.send().map_err(|error| Fault::Download(root_cause(&error.without_url())))?;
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
            Self::Hub { .. } => Fault::Download(format!("{file} broke off: {}", root_cause(error))),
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
    source: &'a Source<'a>,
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
                _ => return Err(Fault::Download(format!("{} was replaced on the hub meanwhile", self.file))),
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
