//! Why a server gave no list, and what to do about it.

use std::error::Error;
use std::net::IpAddr;
use std::{io, iter};

use crate::{MAX_MEBIBYTES, MAX_PAGES, MAX_REDIRECTS, MAX_TOOLS};

/// It displays as the cause. A server's words in it have their secrets masked, but may hold control characters.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("its address, or one that it points to, is not an http or https URL")]
    BadUrl,
    #[error("it leads to {0}, which is a loopback, private or link-local address")]
    Private(IpAddr),
    #[error("a credential would be sent over plain HTTP")]
    PlainHttp,
    #[error("its host name was not found")]
    UnknownHost,
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("TLS failed: {0}")]
    Tls(String),
    #[error("it did not finish within {0} s")]
    TimedOut(u64),
    #[error("its replies are larger than {MAX_MEBIBYTES} MiB")]
    TooLarge,
    #[error("its list did not end within {MAX_PAGES} pages")]
    TooManyPages,
    #[error("it lists more than {MAX_TOOLS} tools")]
    TooManyTools,
    #[error("it redirects more than {MAX_REDIRECTS} times")]
    TooManyRedirects,
    #[error("it redirects from https to plain HTTP")]
    Downgrade,
    /// `challenge` is the `WWW-Authenticate` header.
    #[error("it needs a credential (HTTP {status})")]
    NeedsCredential { status: u16, challenge: Option<String> },
    #[error("it refused the token (HTTP {status})")]
    TokenRefused { status: u16, challenge: Option<String> },
    #[error("the token has characters that a header cannot hold")]
    BadToken,
    #[error("it redirects to {0}, which needs a credential, and a token never follows a redirect")]
    CredentialAfterRedirect(String),
    #[error("it uses the old SSE transport, and wants the token at a second URL of its own")]
    CredentialAtEndpoint,
    #[error("it uses the old SSE transport, and asks for messages to be sent to another origin")]
    ForeignEndpoint,
    #[error("the path is wrong: no MCP server answers there (HTTP {0})")]
    WrongPath(u16),
    #[error("it answers with a web page, and not MCP")]
    WebPage,
    #[error("its answer is not MCP: {0}")]
    NotMcp(String),
    #[error("it answers with HTTP {0}")]
    Status(u16),
    #[error("it answers with an error: {0}")]
    ServerError(String),
    #[error("signing in failed: {0}")]
    SignIn(String),
}

impl Failure {
    /// `url` is the server's, as a word for a shell.
    pub fn cure(&self, url: &str) -> String {
        let cure = match self {
            Self::NeedsCredential { .. } => return format!("Add --login {url}, or --token-env {url}=VARIABLE."),
            Self::SignIn(_) => {
                return format!(
                    "Use a token with --token-env {url}=VARIABLE, or name a client that you registered with --client-id."
                );
            }
            Self::Private(_) => "If you trust the project's files and this server, add --allow-private.",
            Self::PlainHttp | Self::Downgrade => "Use https, for the server and for each URL that it points to.",
            Self::BadUrl | Self::TooManyRedirects | Self::WrongPath(_) | Self::WebPage | Self::NotMcp(_) => {
                "Compare the URL with the server's documentation. Most end in /mcp or /sse."
            }
            Self::UnknownHost | Self::Connection(_) => {
                "Check the host, the port and your network. HTTPS_PROXY is used only with --allow-private."
            }
            Self::Tls(_) => "Check that the port speaks https, and that this system trusts the certificate's issuer.",
            Self::TimedOut(_) => "Try again, or raise --timeout.",
            Self::TokenRefused { .. } => {
                "Check that the token is for this server, has not expired, and may list tools."
            }
            Self::BadToken => "Check the variable's value.",
            Self::CredentialAfterRedirect(_) => "If you trust that URL, use it in the agent and in the flag.",
            Self::CredentialAtEndpoint => "Use its streamable HTTP URL, or add --trust-sse-endpoint.",
            Self::TooLarge | Self::TooManyPages | Self::TooManyTools | Self::ForeignEndpoint => {
                "Tell the server's owner, or give a saved reply with --from SERVER=FILE."
            }
            Self::Status(_) | Self::ServerError(_) => "Try again later, or give a saved reply with --from SERVER=FILE.",
        };
        cure.to_owned()
    }

    /// The failure that `error` wraps, or else what its deepest cause says. The outer ones would name the URL.
    pub(crate) fn of_connection(error: &(dyn Error + 'static)) -> Self {
        let causes = iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
            // Its `source` skips the error that it wraps.
            Some(error) => error.get_ref().map(|inner| inner as _),
            None => error.source(),
        });
        let deepest = causes.last().unwrap_or(error);
        match deepest.downcast_ref::<Self>() {
            Some(failure) => failure.clone(),
            None if deepest.is::<rustls::Error>() => Self::Tls(deepest.to_string()),
            None => Self::Connection(deepest.to_string()),
        }
    }
}
