//! Reading what a server answers: JSON-RPC messages, alone or as events, or a refusal.

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use http::header::CONTENT_TYPE;
use reqwest::Response;
use rmcp::model::{CustomResult, RequestId, ServerJsonRpcMessage, ServerResult};
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use crate::Failure;
use crate::network::{Caller, header};

pub const EVENT_STREAM: &str = "text/event-stream";

pub type Events = BoxStream<'static, Result<Sse, Failure>>;

pub fn has_type(response: &Response, media_type: &str) -> bool {
    let stated = header(response, CONTENT_TYPE).and_then(|value| value.split(';').next());
    stated.is_some_and(|stated| stated.trim().eq_ignore_ascii_case(media_type))
}

pub fn events(caller: &Caller, response: Response) -> Events {
    let failure = |error| match error {
        sse_stream::Error::Body(error) => Failure::of_connection(&*error),
        other => Failure::NotMcp(format!("its event stream is malformed ({other})")),
    };
    SseStream::from_bytes_stream(caller.chunks(response)).map_err(failure).boxed()
}

pub fn json(bytes: &[u8]) -> Result<Value, Failure> {
    serde_json::from_slice(bytes).map_err(|error| Failure::NotMcp(format!("it is not JSON ({error})")))
}

/// Passes on a response that may hold MCP.
pub async fn accepted(caller: &Caller, response: Response) -> Result<Response, Failure> {
    let status = response.status().as_u16();
    match status {
        200..300 if has_type(&response, "text/html") => Err(Failure::WebPage),
        200..300 => Ok(response),
        404 | 405 | 410 => Err(Failure::WrongPath(status)),
        _ => {
            let body = json(&caller.body(response).await?).unwrap_or_default();
            let message = body["error"]["message"].as_str();
            Err(message.map_or(Failure::Status(status), |message| Failure::ServerError(caller.secrets.quoted(message))))
        }
    }
}

/// The reply to `request` as rmcp takes it. A list stays raw: rmcp's own type drops fields and refuses loose tools.
pub fn typed(request: &Value, mut reply: Value) -> Result<ServerJsonRpcMessage, Failure> {
    let malformed = |_| Failure::NotMcp("it is not a JSON-RPC reply".into());
    if request["method"] == "tools/list" && reply["result"].is_object() {
        let id: RequestId = serde_json::from_value(request["id"].clone()).map_err(malformed)?;
        return Ok(ServerJsonRpcMessage::response(
            ServerResult::CustomResult(CustomResult(reply["result"].take())),
            id,
        ));
    }
    // An error may lack the id, and rmcp would wait on after anything that is no reply.
    if let Some(reply) = reply.as_object_mut() {
        reply.remove("method");
        reply.insert("id".into(), request["id"].clone());
    }
    serde_json::from_value(reply).map_err(malformed)
}
