//! Streamable HTTP and the old SSE transport, for a client that asks one thing at a time.
//!
//! rmcp has no SSE transport, and its streamable one leaves tools out of a list and cannot hold a token to one URL.

use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use reqwest::Response;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};
use url::Url;

use crate::Failure;
use crate::network::{Caller, Request, resolved};
use crate::replies::{self, EVENT_STREAM, Events};

const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");
const DEFAULT_RETRY: Duration = Duration::from_secs(1);

pub struct Channel {
    caller: Arc<Caller>,
    /// Where messages are posted.
    endpoint: Url,
    /// The session and the protocol version, once the server has named them.
    agreed: HeaderMap,
    /// On the old transport, all replies arrive here.
    shared_stream: Option<Events>,
}

impl Channel {
    pub fn streamable(caller: &Arc<Caller>) -> Self {
        Self { caller: caller.clone(), endpoint: caller.url.clone(), agreed: HeaderMap::new(), shared_stream: None }
    }

    /// `None` if the URL has no event stream.
    pub async fn old_sse(caller: &Arc<Caller>) -> Result<Option<Self>, Failure> {
        let mut channel = Self::streamable(caller);
        let response = channel.get(None).await?;
        if !response.status().is_success() || !replies::has_type(&response, EVENT_STREAM) {
            return if response.status().is_success() && replies::has_type(&response, "text/html") {
                Err(Failure::WebPage)
            } else {
                Ok(None)
            };
        }
        let base = response.url().clone();
        let mut events = replies::events(caller, response);
        while let Some(event) = events.try_next().await? {
            if event.event.as_deref() == Some("endpoint") {
                let endpoint = resolved(&base, event.data.as_deref().unwrap_or_default())?;
                if endpoint.origin() != base.origin() {
                    return Err(Failure::ForeignEndpoint);
                }
                return Ok(Some(Self { endpoint, shared_stream: Some(events), ..channel }));
            }
        }
        Ok(None)
    }

    fn request(&self, method: Method, accept: &'static str) -> Request {
        let mut headers = self.agreed.clone();
        headers.insert(ACCEPT, HeaderValue::from_static(accept));
        Request { method, url: self.endpoint.clone(), headers, body: Default::default() }
    }

    async fn get(&mut self, last_event: Option<HeaderValue>) -> Result<Response, Failure> {
        let mut request = self.request(Method::GET, EVENT_STREAM);
        request.headers.extend(last_event.map(|id| (LAST_EVENT, id)));
        self.caller.send(request).await
    }

    async fn post(&mut self, message: &Value) -> Result<Response, Failure> {
        let mut request = self.request(Method::POST, "application/json, text/event-stream");
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        // With no handshake, each request states its version and method in headers too.
        if let Some(version) = header_value(&message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"]) {
            request.headers.insert(VERSION, version);
            request.headers.extend(header_value(&message["method"]).map(|method| (METHOD, method)));
        }
        request.body = message.to_string().into();
        self.caller.send(request).await
    }

    /// Gives the reply, if the message is a request.
    async fn exchange(&mut self, message: &Value) -> Result<Option<ServerJsonRpcMessage>, Failure> {
        let response = self.post(message).await?;
        let id = &message["id"];
        if response.status().is_success() && id.is_null() {
            return Ok(None);
        }
        let is_handshake = message["method"] == "initialize";
        if is_handshake {
            self.agreed.extend(response.headers().get(SESSION).map(|session| (SESSION, session.clone())));
        }
        let reply = match self.shared_stream.take() {
            Some(events) => {
                // Whatever its type, the body of a success is only a receipt.
                if !response.status().is_success() {
                    replies::accepted(&self.caller, response).await?;
                }
                let (reply, events) = self.reply_among(events, id).await?;
                self.shared_stream = Some(events);
                reply
            }
            None => {
                let response = replies::accepted(&self.caller, response).await?;
                if replies::has_type(&response, EVENT_STREAM) {
                    self.reply_among(replies::events(&self.caller, response), id).await?.0
                } else {
                    replies::json(&self.caller.body(response).await?)?
                }
            }
        };
        if is_handshake {
            self.agreed.extend(header_value(&reply["result"]["protocolVersion"]).map(|version| (VERSION, version)));
        }
        replies::typed(message, reply).map(Some)
    }

    /// Also gives the rest of the stream.
    async fn reply_among(&mut self, mut events: Events, id: &Value) -> Result<(Value, Events), Failure> {
        let (mut last_event, mut retry) = (None, DEFAULT_RETRY);
        loop {
            let Some(event) = events.try_next().await? else {
                let ended = Failure::NotMcp("its event stream ended without a reply".into());
                let last_event = last_event.clone().ok_or(ended)?;
                tokio::time::sleep(retry).await;
                let response = self.get(Some(last_event)).await?;
                events = replies::events(&self.caller, replies::accepted(&self.caller, response).await?);
                continue;
            };
            // Some servers of the old transport take a POST for a GET.
            if event.event.as_deref() == Some("endpoint") && self.endpoint == self.caller.url {
                return Err(Failure::NotMcp("it answers a message with the start of an SSE stream".into()));
            }
            last_event = event.id.and_then(|id| HeaderValue::try_from(id).ok()).or(last_event);
            retry = event.retry.map_or(retry, Duration::from_millis);
            let is_message = event.event.is_none_or(|name| name == "message");
            let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty()) else { continue };
            let message = replies::json(data.as_bytes())?;
            match (message["method"].as_str(), &message["id"]) {
                (None, answered) if answered == id || answered.is_null() => return Ok((message, events)),
                (Some(method), asked) if !asked.is_null() => _ = self.post(&answer(method, asked)).await?,
                _ => {}
            }
        }
    }

    /// Lets the server forget the session. It is free to refuse.
    pub async fn end(&mut self) {
        if self.agreed.contains_key(SESSION) {
            let _ = self.caller.send(self.request(Method::DELETE, "*/*")).await;
        }
    }
}

fn header_value(value: &Value) -> Option<HeaderValue> {
    HeaderValue::from_str(value.as_str()?).ok()
}

/// This client offers a server nothing but a sign of life.
fn answer(method: &str, id: &Value) -> Value {
    match method {
        "ping" => json!({ "jsonrpc": "2.0", "id": id, "result": {} }),
        _ => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Method not found" } }),
    }
}

/// A channel as rmcp drives it. Sending makes the whole exchange, so that it can fail with the real cause.
pub struct ChannelTransport {
    channel: Arc<Mutex<Channel>>,
    replies: (mpsc::UnboundedSender<ServerJsonRpcMessage>, mpsc::UnboundedReceiver<ServerJsonRpcMessage>),
}

impl ChannelTransport {
    pub fn new(channel: Arc<Mutex<Channel>>) -> Self {
        Self { channel, replies: mpsc::unbounded_channel() }
    }
}

impl Transport<RoleClient> for ChannelTransport {
    type Error = Failure;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Failure>> + Send + 'static {
        let (channel, replies) = (self.channel.clone(), self.replies.0.clone());
        async move {
            if let Some(reply) = channel.lock().await.exchange(&json!(message)).await? {
                let _ = replies.send(reply);
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.replies.1.recv().await
    }

    async fn close(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}
