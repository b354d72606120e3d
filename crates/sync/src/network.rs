//! Every request leaves through here, and is held to the rules on addresses, tokens, redirects and size.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt};
use http::header::{AUTHORIZATION, LOCATION, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use reqwest::{Client, Response, redirect};
use url::Url;

use crate::addresses::{Guard, check_confidential};
use crate::secrets::Secrets;
use crate::{Failure, MAX_MEBIBYTES, MAX_REDIRECTS, Options};

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// Each client is made on first use, since loading the system's certificates takes longer than a list on loopback.
pub struct Network {
    pub options: Options,
    plain: OnceLock<Result<Client, Failure>>,
    secure: OnceLock<Result<Client, Failure>>,
}

impl Network {
    pub fn new(options: Options) -> Self {
        // This fails only if a provider is installed already.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds on every platform")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self { options, plain: OnceLock::new(), secure: OnceLock::new() }
    }

    pub fn guard(&self) -> Guard {
        Guard { allows_private: self.options.allows_private }
    }

    fn client(&self, url: &Url) -> Result<Client, Failure> {
        let is_secure = url.scheme() == "https";
        let build = || {
            let builder = Client::builder()
                .user_agent(concat!("mcpform/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .dns_resolver(self.guard());
            // A proxy would read plain HTTP, and resolves names where the guard cannot judge them.
            let builder = if is_secure && self.options.allows_private { builder } else { builder.no_proxy() };
            // Without a handshake to save, a new connection is quicker: a used one may wait 40 ms for a delayed ACK.
            let builder = if is_secure { builder } else { builder.tls_certs_only([]).pool_max_idle_per_host(0) };
            builder.build().map_err(|error| Failure::of_connection(&error))
        };
        if is_secure { &self.secure } else { &self.plain }.get_or_init(build).clone()
    }
}

/// The requests that are made for one server.
pub struct Caller {
    pub network: Arc<Network>,
    pub url: Url,
    pub secrets: Secrets,
    token: Option<String>,
    bytes_read: Arc<AtomicUsize>,
}

impl Caller {
    pub fn new(network: &Arc<Network>, url: &Url, token: Option<&str>, secrets: &Secrets) -> Self {
        Self {
            network: network.clone(),
            url: url.clone(),
            secrets: secrets.clone().and(token),
            token: token.map(str::to_owned),
            bytes_read: Arc::default(),
        }
    }

    /// Sends one request, and follows no redirect.
    pub async fn send_once(&self, request: Request) -> Result<Response, Failure> {
        let Request { method, url, headers, body } = request;
        self.network.guard().check(&url)?;
        if headers.contains_key(AUTHORIZATION) || !url.username().is_empty() || url.password().is_some() {
            check_confidential(&url)?;
        }
        let request = self.network.client(&url)?.request(method, url).headers(headers).body(body);
        request.send().await.map_err(|error| Failure::of_connection(&error.without_url()))
    }

    /// Follows redirects with the same method and body, and without any credential.
    pub async fn send_following(&self, mut request: Request) -> Result<Response, Failure> {
        for _ in 0..=MAX_REDIRECTS {
            let Request { method, url, headers, body } = &request;
            let hop =
                Request { method: method.clone(), url: url.clone(), headers: headers.clone(), body: body.clone() };
            let response = self.send_once(hop).await?;
            let Some(location) = header(&response, LOCATION).filter(|_| response.status().is_redirection()) else {
                return Ok(response);
            };
            let target = resolved(url, location)?;
            if url.scheme() == "https" && target.scheme() == "http" {
                return Err(Failure::Downgrade);
            }
            request.url = target;
            request.headers.remove(AUTHORIZATION);
        }
        Err(Failure::TooManyRedirects)
    }

    /// A request to the MCP server. The token goes with it only if it is for the server's own URL.
    pub async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        let asked = request.url.clone();
        let is_trusted =
            asked == self.url || (self.network.options.trusts_sse_endpoint && asked.origin() == self.url.origin());
        if let Some(token) = self.token.as_ref().filter(|_| is_trusted) {
            let mut value = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| Failure::BadToken)?;
            value.set_sensitive(true);
            request.headers.insert(AUTHORIZATION, value);
        }
        let response = self.send_following(request).await?;
        let status = response.status().as_u16();
        if !matches!(status, 401 | 403) {
            return Ok(response);
        }
        let challenges: Vec<&str> =
            response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok()).collect();
        let challenge = (!challenges.is_empty()).then(|| challenges.join(", "));
        let answered = response.url();
        Err(if *answered != resolved(&asked, "")? {
            let place = format!("{}{}", answered.origin().ascii_serialization(), answered.path());
            Failure::CredentialAfterRedirect(self.secrets.quoted(&place))
        } else if self.token.is_none() {
            Failure::NeedsCredential { status, challenge }
        } else if is_trusted {
            Failure::TokenRefused { status, challenge }
        } else {
            Failure::CredentialAtEndpoint
        })
    }

    /// The body, which fails once this server has sent too much in all.
    pub fn chunks(&self, response: Response) -> impl Stream<Item = Result<Bytes, Failure>> + Send + use<> {
        let bytes_read = self.bytes_read.clone();
        response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| Failure::of_connection(&error.without_url()))?;
            let total = bytes_read.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len();
            if total > MAX_MEBIBYTES << 20 { Err(Failure::TooLarge) } else { Ok(chunk) }
        })
    }

    pub async fn body(&self, response: Response) -> Result<Vec<u8>, Failure> {
        self.chunks(response).map_ok(Vec::from).try_concat().await
    }
}

pub fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// A URL that a server points to. It does not inherit the login of `base`.
pub fn resolved(base: &Url, reference: &str) -> Result<Url, Failure> {
    let mut url = base.join(reference).map_err(|_| Failure::BadUrl)?;
    url.set_fragment(None);
    url.set_username("").and_then(|()| url.set_password(None)).map_err(|()| Failure::BadUrl)?;
    Ok(url)
}
