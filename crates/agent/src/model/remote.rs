//! A model behind an API: sends a request, and reads the stream of its reply.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_harness::EventReader;
use reins_protocol::{Failure, FailureClass};
use reqwest::Response;
use serde_json::Value;

use super::draft::{Draft, Fault, Hear, Reader};
use super::service::{MAX_ERROR, Service};
use super::target::Target;
use super::{Delta, Dialect, Endpoint, Facts, Model, ModelError, ModelInfo, Protocol, Reply, Request};
use super::{chat, errors, messages, ollama, responses};

const MAX_STREAM: usize = 256 << 20;
/// Four million tokens or so. The text is held several times over, and the rest of a stream is not held at all.
const MAX_TEXT: usize = 16 << 20;
const MAX_BLOCKS: usize = 1_000;
/// A connection is used again only if its body was read to the end, which normally comes with the last event.
const END_PATIENCE: Duration = Duration::from_millis(100);

pub struct Remote {
    pub service: Service,
    protocol: Protocol,
    target: Target,
}

/// Sends nothing, but blocks while it reads the system's certificates.
pub fn connect(endpoint: Endpoint, model: ModelInfo) -> Result<Arc<dyn Model>, Failure> {
    Ok(Arc::new(Remote::new(Service::new(&endpoint)?, &endpoint, model)))
}

impl Protocol {
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Messages => "messages",
        }
    }

    pub(super) fn body(self, request: Request, target: &Target) -> Value {
        match self {
            Self::Chat => chat::body(request, target),
            Self::Responses => responses::body(request, target),
            Self::Messages => messages::body(request, target),
        }
    }

    pub(super) fn reader(self) -> Reader {
        match self {
            Self::Chat => chat::read,
            Self::Responses => responses::read,
            Self::Messages => messages::read,
        }
    }
}

impl Model for Remote {
    fn facts(&self) -> &Facts {
        &self.target.facts
    }

    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        hear: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let response = self.ask(request).await?;
            if self.target.dialect == Dialect::Ollama {
                ollama::require_fit(&self.service, &self.target.info.id, request).await?;
            }
            let mut draft = self.listen(response, hear).await?;
            // Only OpenRouter says which currency its figure is in.
            if let Some(tokens) = draft.tokens.as_mut().filter(|_| self.target.dialect != Dialect::OpenRouter) {
                tokens.cost = None;
            }
            Ok(draft.into_reply(self.target.info.price))
        })
    }
}

impl Remote {
    pub fn new(service: Service, endpoint: &Endpoint, model: ModelInfo) -> Self {
        Self { service, protocol: endpoint.protocol, target: Target::new(&endpoint.provider, endpoint.dialect, model) }
    }

    /// Each lesson is learnt only once, so this ends.
    async fn ask(&self, request: Request<'_>) -> Result<Response, ModelError> {
        loop {
            let post = self.service.post(self.protocol.path()).json(&self.protocol.body(request, &self.target));
            match self.service.send(post).await {
                // llama.cpp refuses an image with a 500.
                Err(ModelError::Final(failure) | ModelError::Passing { failure, .. })
                    if matches!(failure.class, FailureClass::Rejected | FailureClass::Service)
                        && self.target.learn(&failure.message, request.entries) =>
                {
                    tracing::info!(model = self.target.facts.id, "asking again in other words: {}", failure.message);
                }
                answer => return answer,
            }
        }
    }

    async fn listen(&self, mut response: Response, hear: &mut Hear<'_>) -> Result<Draft, ModelError> {
        let (mut draft, mut events) = (Draft::default(), EventReader::default());
        // What came before any event. Content types are too often wrong to tell a stream by.
        let mut start = Some(Vec::new());
        let mut size = 0;
        while !draft.closed {
            let chunk = match self.service.chunk(&mut response).await {
                Ok(Some(chunk)) => chunk,
                Err(error) if !draft.finished => return Err(error),
                Ok(None) | Err(_) => return self.end(draft, events, start, hear),
            };
            let chunk = chunk.as_ref();
            if let Some(start) = start.as_mut().filter(|start| start.len() < MAX_ERROR) {
                start.extend_from_slice(chunk);
            }
            size += chunk.len();
            for data in events.read(chunk).map_err(|_| self.too_long())? {
                start = None;
                self.read(&mut draft, &data, hear)?;
            }
            if size > MAX_STREAM {
                return Err(self.too_long());
            }
        }
        let _ = tokio::time::timeout(END_PATIENCE, response.chunk()).await;
        Ok(draft)
    }

    fn read(&self, draft: &mut Draft, data: &str, hear: &mut Hear) -> Result<(), ModelError> {
        if draft.closed || data.trim().is_empty() {
            return Ok(());
        }
        match self.protocol.reader()(draft, data, hear) {
            Ok(()) if draft.size() > MAX_BLOCKS || draft.text_bytes() > MAX_TEXT => Err(self.too_long()),
            Ok(()) => Ok(()),
            Err(Fault::Said(error)) => Err(self.service.said(&error)),
            Err(Fault::Unreadable(error)) => Err(self.service.broken(&format!("sent a broken event: {error}"))),
        }
    }

    /// The body is over, and its last event has not come.
    fn end(
        &self,
        mut draft: Draft,
        mut events: EventReader,
        start: Option<Vec<u8>>,
        hear: &mut Hear,
    ) -> Result<Draft, ModelError> {
        // It may lack only its blank line.
        for data in events.read(b"\n\n").unwrap_or_default() {
            if let Err(Fault::Said(error)) = self.protocol.reader()(&mut draft, &data, hear) {
                return Err(self.service.said(&error));
            }
        }
        if draft.finished {
            return Ok(draft);
        }
        let start = start.unwrap_or_default();
        if !matches!(start.trim_ascii_start().first(), Some(b'{' | b'[' | b'<')) {
            return Err(self.service.broken("ended its reply before it was complete"));
        }
        let what = match errors::parse_body(&start) {
            body if ["error", "msg"].iter().any(|name| !body[name].is_null()) => return Err(self.service.said(&body)),
            Value::String(page) => format!("did not stream a reply. {page}"),
            _ => "did not stream a reply. Check the provider's base URL and protocol".to_owned(),
        };
        Err(ModelError::Final(self.service.failure(FailureClass::Service, &what)))
    }

    fn too_long(&self) -> ModelError {
        let (stream, text) = (MAX_STREAM >> 20, MAX_TEXT >> 20);
        let what =
            format!("sent a reply past the limits of {text} MB of text, {stream} MB in all and {MAX_BLOCKS} parts");
        ModelError::Final(self.service.failure(FailureClass::Service, &what))
    }
}
