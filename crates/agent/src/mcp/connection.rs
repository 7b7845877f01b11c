//! One connection to a server, over any transport.

use std::time::Duration;

use reins_process::{Child, Environment, Launch, MAX_LINE, StderrTail, http};
use reins_redact::redact;
use reqwest::header::HeaderMap;
use rmcp::model::{ClientCapabilities, ClientConfig, ClientRequest, ErrorCode, Implementation};
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use url::Url;

use super::sse::Sse;
use super::target::{Target, Way};

/// `npx` may have to download the server first.
pub const START_TIMEOUT: Duration = Duration::from_secs(30);
/// For the older transport, when nothing says that the server speaks it.
const GUESS_TIMEOUT: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(5);
const EXIT_PATIENCE: Duration = Duration::from_millis(500);
pub const WANTS_AUTHORIZATION: &str = "it wants authorization; give it a token in `headers`";

/// Dropping it ends the server's process, if it has one.
pub struct Connection {
    pub client: RunningService<RoleClient, ClientConfig>,
    pub stderr: StderrTail,
    child: Option<Child>,
}

impl Connection {
    pub async fn open(target: &Target) -> Result<Self, String> {
        let stderr = StderrTail::default();
        let opening = async {
            match &target.way {
                Way::Stdio(launch) => Self::over_stdio(launch, &stderr).await,
                Way::Http { url, sse, headers, user } => Self::over_http(url, *sse, headers, user).await,
            }
        };
        let opened = tokio::time::timeout(START_TIMEOUT, opening).await;
        let opened = opened.unwrap_or_else(|_| Err(format!("it did not answer in {} s", START_TIMEOUT.as_secs())));
        opened.map_err(|why| target.scrub(with_last_words(&why, &stderr)))
    }

    async fn over_stdio(launch: &Launch, stderr: &StderrTail) -> Result<Self, String> {
        let mut child = launch.spawn(stderr).map_err(|error| error.to_string())?;
        let (read, write) = child.stdout.take().zip(child.stdin.take()).ok_or("it has no pipes")?;
        match introduction().serve(AsyncRwTransport::new_client(read, write).with_max_line_length(MAX_LINE)).await {
            Ok(client) => Ok(Self { client, stderr: stderr.clone(), child: Some(child) }),
            Err(error) => match tokio::time::timeout(EXIT_PATIENCE, child.wait()).await {
                Ok(Ok(status)) => Err(format!("it ended ({status})")),
                _ => Err(describe(&error)),
            },
        }
    }

    async fn over_http(url: &Url, sse: bool, headers: &HeaderMap, user: &Environment) -> Result<Self, String> {
        let (is_local, user) = (is_plain_loopback(url), user.clone());
        let building = tokio::task::spawn_blocking(move || {
            let builder = if is_local { http::loopback() } else { http::remote(&user)? };
            // A redirect would take the headers to another host.
            builder.redirect(reqwest::redirect::Policy::none()).connect_timeout(Duration::from_secs(10)).build()
        });
        let http = building.await.map_err(|error| describe(&error))?.map_err(|error| describe(&error))?;
        let older = async {
            let transport = Sse::open(http.clone(), url, headers.clone()).await?;
            introduction().serve(transport).await.map_err(|error| describe(&error))
        };
        let client = if sse {
            older.await?
        } else {
            let headers = headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(headers)
                .max_sse_event_size(MAX_LINE);
            match introduction().serve(StreamableHttpClientTransport::with_client(http.clone(), config)).await {
                Ok(client) => client,
                Err(error) if error.is_authorization_required() => return Err(WANTS_AUTHORIZATION.to_owned()),
                // Many harnesses' files do not say which transport a URL speaks.
                Err(error) => {
                    let guess = tokio::time::timeout(GUESS_TIMEOUT, older).await;
                    guess.ok().and_then(Result::ok).ok_or_else(|| describe(&error))?
                }
            }
        };
        Ok(Self { client, stderr: StderrTail::default(), child: None })
    }

    /// An HTTP server may have gone, or forgotten the session, without a sign; so it is asked.
    pub async fn is_alive(&self) -> bool {
        if self.client.is_transport_closed() {
            return false;
        }
        if self.child.is_some() {
            return true;
        }
        let ping = self.client.send_request(ClientRequest::PingRequest(Default::default()));
        match tokio::time::timeout(PING_TIMEOUT, ping).await {
            Ok(Err(ServiceError::McpError(error))) => error.code == ErrorCode::METHOD_NOT_FOUND,
            answer => matches!(answer, Ok(Ok(_))),
        }
    }
}

fn introduction() -> ClientConfig {
    ClientConfig::new(ClientCapabilities::default(), Implementation::new("reins", env!("CARGO_PKG_VERSION")))
}

fn is_plain_loopback(url: &Url) -> bool {
    url.scheme() == "http" && reins_process::http::is_loopback(url)
}

/// The innermost cause, since rmcp's own words name its Rust types.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let text = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    let text = text.rsplit_once("] error: ").map_or(text.as_str(), |(_, cause)| cause);
    let text = text.split_once("; raise it with ").map_or(text, |(cause, _)| cause);
    redact(text).chars().take(500).collect()
}

pub fn with_last_words(why: &str, stderr: &StderrTail) -> String {
    let text = redact(&stderr.text()).into_owned();
    let lines: Vec<_> = text.trim().lines().collect();
    [&[why], &lines[lines.len().saturating_sub(12)..]].concat().join("\n")
}
