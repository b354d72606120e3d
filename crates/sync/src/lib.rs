//! Asks MCP servers for their tools. It knows nothing of files, and never calls a tool.

mod addresses;
mod callback;
mod channel;
mod failure;
mod listing;
mod login;
mod network;
mod replies;
mod secrets;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::Value;
use url::Url;

pub use failure::Failure;
use network::{Caller, Network};
use secrets::Secrets;

/// For all of one server's replies together, and so for any one of them or one event.
const MAX_MEBIBYTES: usize = 16;
const MAX_PAGES: usize = 500;
const MAX_TOOLS: usize = 10_000;
const MAX_REDIRECTS: usize = 5;
const SIGN_IN_TIME: Duration = Duration::from_mins(5);
const SERVERS_AT_ONCE: usize = 32;

pub struct Server {
    pub url: String,
    /// The secret parts of the URL, which are masked wherever the server repeats them.
    pub secrets: Vec<String>,
    pub credential: Credential,
}

#[derive(Clone)]
pub enum Credential {
    None,
    Token(String),
    /// Without a client, one is registered on the spot.
    SignIn(Option<OAuthClient>),
}

#[derive(Clone)]
pub struct OAuthClient {
    pub id: String,
    pub secret: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub allows_private: bool,
    /// Whether a token also goes to the address, on the same origin, at which an SSE server takes messages.
    pub trusts_sse_endpoint: bool,
    /// For one server's whole list.
    pub time_limit: Duration,
}

/// `server` is a position in the list of servers.
pub enum Event<'a> {
    /// The user must open this address in a browser. It repeats the server's URL, and `masked` lacks that URL's
    /// secrets. One sign-in ends before the next begins.
    SignIn {
        server: usize,
        address: &'a str,
        masked: &'a str,
    },
    Finished,
}

/// A server's tools, each as the server wrote it.
pub type Listing = Result<Vec<Value>, Failure>;

/// Gives a listing for each server, in their order.
pub fn list_tools(servers: &[Server], options: Options, on_event: &dyn Fn(Event)) -> io::Result<Vec<Listing>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (network, browser) = (&Arc::new(Network::new(options)), &tokio::sync::Mutex::new(()));
    let ask = async |(index, server): (usize, &Server)| {
        let open = |address: &str| {
            on_event(Event::SignIn { server: index, address, masked: &Secrets::of(&server.secrets).masked(address) })
        };
        let listing = list(server, network, browser, &open).await;
        on_event(Event::Finished);
        (index, listing)
    };
    let asking = stream::iter(servers.iter().enumerate()).map(&ask).buffer_unordered(SERVERS_AT_ONCE);
    let mut listings: Vec<_> = runtime.block_on(asking.collect());
    // A name lookup cannot be cancelled, and dropping the runtime would wait for it.
    runtime.shutdown_background();
    listings.sort_by_key(|(index, _)| *index);
    Ok(listings.into_iter().map(|(_, listing)| listing).collect())
}

async fn list(
    server: &Server,
    network: &Arc<Network>,
    browser: &tokio::sync::Mutex<()>,
    open: &dyn Fn(&str),
) -> Listing {
    let mut url = Url::parse(&server.url).map_err(|_| Failure::BadUrl)?;
    url.set_fragment(None);
    let secrets = Secrets::of(&server.secrets);
    match &server.credential {
        Credential::None => listing::list(Caller::new(network, &url, None, &secrets)).await,
        Credential::Token(token) => listing::list(Caller::new(network, &url, Some(token), &secrets)).await,
        Credential::SignIn(client) => {
            let _turn = browser.lock().await;
            login::sign_in_and_list(network, &url, secrets, client.as_ref(), open).await
        }
    }
}
