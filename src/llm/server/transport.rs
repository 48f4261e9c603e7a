//! One HTTP exchange with a model server, and whether its failure is worth another.

use std::time::{Duration, SystemTime};

use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use reqwest::header::{AUTHORIZATION, HeaderMap, RETRY_AFTER};

use crate::text::{MEGABYTE, TextError};

/// Several times the longest answer of any model. Parsing and evaluating a reply takes many times its size.
const MAX_REPLY_BYTES: usize = 2 * MEGABYTE;
/// As much of an error as is looked at.
const MAX_ERROR_BYTES: usize = 64 << 10;

/// An answer that reports an error, kept as it came: the client's own reading loses the status of odd bodies.
#[derive(Debug, thiserror::Error)]
#[error("status {status}")]
pub(super) struct ErrorReply {
    pub(super) status: u16,
    pub(super) body: String,
    retry_after: Option<Duration>,
}

impl ErrorReply {
    pub(super) fn new(status: u16, body: &[u8]) -> Self {
        let body = String::from_utf8_lossy(&body[..body.len().min(MAX_ERROR_BYTES)]).into_owned();
        Self { status, body, retry_after: None }
    }
}

impl From<ErrorReply> for OpenAIError {
    fn from(reply: ErrorReply) -> Self {
        Self::Boxed(Box::new(reply))
    }
}

pub(super) async fn send(
    http: reqwest::Client,
    factory: HttpRequestFactory,
    keyless: bool,
    query: Option<String>,
) -> Result<reqwest::Response, OpenAIError> {
    let mut request = factory.build().await?;
    request.url_mut().set_query(query.as_deref());
    if keyless && request.headers().get(AUTHORIZATION).is_some_and(|value| value.as_bytes().trim_ascii() == b"Bearer") {
        request.headers_mut().remove(AUTHORIZATION);
    }
    let mut response = http.execute(request).await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(OpenAIError::Boxed(TextError::TooLarge(MAX_REPLY_BYTES).into()));
        }
    }
    if response.status().is_success() {
        return Ok(http::Response::new(body).into());
    }
    let retry_after = retry_after(response.headers());
    Err(ErrorReply { retry_after, ..ErrorReply::new(response.status().as_u16(), &body) }.into())
}

/// How long to wait before the next try; nothing, if that would fail in the same way.
pub(super) fn pause_after(error: &OpenAIError, usual: Duration) -> Option<Duration> {
    match error {
        // The connection was made, and then dropped.
        OpenAIError::Reqwest(error) => (!error.is_connect() && !error.is_builder()).then_some(usual),
        OpenAIError::Boxed(error) => {
            let reply = error.downcast_ref::<ErrorReply>()?;
            matches!(reply.status, 408 | 429 | 500 | 502..=599).then(|| reply.retry_after.unwrap_or(usual))
        }
        _ => None,
    }
}

/// The pause that a `Retry-After` header asks for, in seconds or until a date.
pub(in crate::llm) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause(value: &str) -> Option<Duration> {
        retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]))
    }

    #[test]
    fn a_pause_is_seconds_or_a_date() {
        assert_eq!(pause("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(pause("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(pause("Fri, 31 Dec 9999 23:59:59 GMT") > Some(Duration::from_secs(86_400)));
        assert_eq!([pause("soon"), pause("-1"), pause("1e99")], [None; 3]);
    }
}
