//! Finds out how a server speaks, and follows its list to the end.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    ClientConfig, ClientRequest, CustomResult, ErrorCode, Implementation, ListToolsRequest, PaginatedRequestParams,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::{RoleClient, ServiceError};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::channel::{Channel, ChannelTransport};
use crate::network::Caller;
use crate::{Failure, Listing, MAX_PAGES, MAX_TOOLS};

const FAREWELL_TIME: Duration = Duration::from_secs(1);

struct Session {
    service: RunningService<RoleClient, ClientConfig>,
    channel: Arc<Mutex<Channel>>,
}

pub async fn list(caller: Caller) -> Listing {
    let (limit, caller) = (caller.network.options.time_limit, Arc::new(caller));
    let work = async {
        let session = connect(&caller).await?;
        Ok((all_pages(&session, &caller).await, session))
    };
    let (listing, session) = timeout(limit, work).await.unwrap_or(Err(Failure::TimedOut(limit.as_secs())))?;
    let _ = timeout(FAREWELL_TIME, async { session.channel.lock().await.end().await }).await;
    listing
}

/// Whether an older way of asking might fare better.
fn may_be_older(failure: &Failure) -> bool {
    use Failure::*;
    matches!(failure, WrongPath(_) | WebPage | NotMcp(_) | Status(_) | ServerError(_))
}

/// Tries the era without a handshake, then the one with it, and then the old transport.
async fn connect(caller: &Arc<Caller>) -> Result<Session, Failure> {
    let probe_time = caller.network.options.time_limit / 3;
    let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
    // Some older servers never answer a method that they do not know, or drop the connection.
    match timeout(probe_time, start(Channel::streamable(caller), discover, caller)).await {
        Ok(Err(Failure::Connection(_))) | Err(_) => {}
        Ok(Err(failure)) if may_be_older(&failure) => {}
        Ok(settled) => return settled,
    }
    match start(Channel::streamable(caller), ClientLifecycleMode::Initialize, caller).await {
        Err(failure) if may_be_older(&failure) => {
            // A streamable server may open a stream too, and never name an endpoint on it.
            let channel = timeout(probe_time, Channel::old_sse(caller)).await.unwrap_or(Ok(None))?.ok_or(failure)?;
            start(channel, ClientLifecycleMode::Initialize, caller).await
        }
        settled => settled,
    }
}

async fn start(channel: Channel, mode: ClientLifecycleMode, caller: &Caller) -> Result<Session, Failure> {
    let config = ClientConfig::new(Default::default(), Implementation::new("mcpform", env!("CARGO_PKG_VERSION")))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let channel = Arc::new(Mutex::new(channel));
    let started = serve_client_with_lifecycle(config, ChannelTransport::new(channel.clone()), mode).await;
    let service = started.map_err(|error| match error {
        ClientInitializeError::TransportError { error, .. } => Failure::of_connection(&error),
        ClientInitializeError::JsonRpcError(error) => Failure::ServerError(caller.secrets.quoted(&error.message)),
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
            Failure::NotMcp("it speaks no revision that mcpform knows".into())
        }
        _ => Failure::NotMcp("it does not answer the handshake as a server would".into()),
    })?;
    Ok(Session { service, channel })
}

async fn all_pages(session: &Session, caller: &Caller) -> Listing {
    let offers_tools = session.service.peer_info().is_some_and(|server| server.capabilities.tools.is_some());
    let no_list = || Failure::NotMcp("its reply has no list of tools".into());
    let (mut tools, mut cursor) = (Vec::new(), None);
    for _ in 0..MAX_PAGES {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let mut page = match session.service.send_request(ClientRequest::ListToolsRequest(request)).await {
            Ok(ServerResult::CustomResult(CustomResult(page))) => page,
            Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND && !offers_tools => {
                return Ok(tools);
            }
            Err(ServiceError::McpError(error)) => {
                return Err(Failure::ServerError(caller.secrets.quoted(&error.message)));
            }
            Err(ServiceError::TransportSend(error)) => return Err(Failure::of_connection(&error)),
            _ => return Err(no_list()),
        };
        let Value::Array(listed) = page["tools"].take() else { return Err(no_list()) };
        if tools.len() + listed.len() > MAX_TOOLS {
            return Err(Failure::TooManyTools);
        }
        if !listed.iter().all(|tool| tool["name"].is_string()) {
            return Err(Failure::NotMcp("it lists a tool without a name".into()));
        }
        tools.extend(listed.into_iter().map(|tool| caller.secrets.masked_json(tool)));
        cursor = match page["nextCursor"].take() {
            Value::Null => return Ok(tools),
            Value::String(cursor) => Some(cursor),
            _ => return Err(Failure::NotMcp("its `nextCursor` is not a string".into())),
        };
    }
    Err(Failure::TooManyPages)
}
