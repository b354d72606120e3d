//! Signing in with OAuth through the user's browser. The token lives only as long as one listing.

use std::sync::{Arc, Mutex};

use http::Method;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, AuthorizationRequest, AuthorizationSession,
    OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRedirectPolicy, OAuthHttpRequest, WWWAuthenticateParams,
};
use tokio::time::timeout;
use url::Url;

use crate::addresses::check_confidential;
use crate::callback::{Callback, parameter};
use crate::network::{Caller, Network, Request, resolved};
use crate::secrets::Secrets;
use crate::{Failure, Listing, OAuthClient, SIGN_IN_TIME, listing};

/// How often the user is asked again when the server wants a wider scope.
const MAX_STEP_UPS: usize = 1;

pub async fn sign_in_and_list(
    network: &Arc<Network>,
    url: &Url,
    secrets: Secrets,
    client: Option<&OAuthClient>,
    open: &dyn Fn(&str),
) -> Listing {
    check_confidential(url)?;
    let secrets = secrets.and(client.and_then(|client| client.secret.as_deref()));
    let caller = |token: Option<&str>| Caller::new(network, url, token, &secrets);
    let challenge = match listing::list(caller(None)).await {
        Err(Failure::NeedsCredential { challenge, .. }) => Some(challenge.unwrap_or_default()),
        Err(failure) => return Err(failure),
        // It may show more to one who has signed in.
        Ok(_) => None,
    };
    let requests = Arc::new(OAuthRequests { caller: caller(None), failure: Mutex::default() });
    let callback = Callback::listen().await.map_err(|error| Failure::SignIn(error.to_string()))?;
    let session = begin(&requests, challenge.as_deref(), client, &callback.url).await?;
    let (mut address, mut step_ups) = (session.auth_url.clone(), 0);
    loop {
        let token = authorize(&session, &address, &callback, &requests, open).await?;
        let listing = listing::list(caller(Some(&token))).await;
        let Some(scope) = missing_scope(&listing, url).filter(|_| step_ups < MAX_STEP_UPS) else { return listing };
        address = session.auth_manager.request_scope_upgrade(&scope).await.map_err(|error| requests.explain(error))?;
        step_ups += 1;
    }
}

fn missing_scope(listing: &Listing, url: &Url) -> Option<String> {
    let Err(Failure::TokenRefused { challenge: Some(challenge), .. }) = listing else { return None };
    Some(WWWAuthenticateParams::parse(challenge, url)).filter(WWWAuthenticateParams::is_insufficient_scope)?.scope
}

/// Finds the sign-in server, and registers with it if there is no `client`.
async fn begin(
    requests: &Arc<OAuthRequests>,
    challenge: Option<&str>,
    client: Option<&OAuthClient>,
    redirect: &Url,
) -> Result<AuthorizationSession, Failure> {
    let explain = |error| requests.explain(error);
    let (caller, limit) = (&requests.caller, requests.caller.network.options.time_limit);
    let resource = resolved(&caller.url, "")?;
    let mut manager =
        AuthorizationManager::new_with_oauth_http_client(resource, requests.clone()).await.map_err(explain)?;
    let metadata = match manager.resolve_metadata_from_challenge(challenge).await {
        Ok(found) if challenge.is_none() && !found.source.is_discovered() => {
            return Err(Failure::SignIn("it offers no sign-in, and lists its tools without --login".into()));
        }
        Ok(found) => found.metadata,
        Err(error) => {
            timeout(limit, own_metadata(caller, &error)).await.ok().flatten().ok_or_else(|| explain(error))?
        }
    };
    if client.is_none() && metadata.registration_endpoint.is_none() {
        return Err(Failure::SignIn("its sign-in server takes only clients that were registered beforehand".into()));
    }
    manager.set_metadata(metadata);
    let mut request =
        AuthorizationRequest::new(redirect.as_str()).with_client_name("mcpform").with_initial_scope_selection();
    request.client_id = client.map(|client| client.id.clone());
    request.client_secret = client.and_then(|client| client.secret.clone());
    AuthorizationSession::new(manager, request).await.map_err(|(_, error)| explain(error))
}

/// A 2025-03-26 server keeps its metadata at its root, even if its issuer has a path. rmcp refuses any such mismatch, so
/// that no server can pose as another's issuer. One that names its own origin poses as nobody.
async fn own_metadata(caller: &Caller, error: &AuthError) -> Option<AuthorizationMetadata> {
    let AuthError::AuthorizationServerMismatch { expected_issuer, .. } = error else { return None };
    if Url::parse(expected_issuer).ok()? != resolved(&caller.url, "/").ok()? {
        return None;
    }
    let url = resolved(&caller.url, "/.well-known/oauth-authorization-server").ok()?;
    let request = Request { method: Method::GET, url, headers: Default::default(), body: Default::default() };
    let body = caller.body(caller.send_once(request).await.ok()?).await.ok()?;
    let metadata: AuthorizationMetadata = serde_json::from_slice(&body).ok()?;
    (Url::parse(metadata.issuer.as_deref()?).ok()?.origin() == caller.url.origin()).then_some(metadata)
}

/// Sends the user to `address`, and gives the token that comes of it.
async fn authorize(
    session: &AuthorizationSession,
    address: &str,
    callback: &Callback,
    requests: &OAuthRequests,
    open: &dyn Fn(&str),
) -> Result<String, Failure> {
    // The server chose this address, and the browser would go anywhere.
    let (address, guard) = (Url::parse(address).map_err(|_| Failure::BadUrl)?, requests.caller.network.guard());
    guard.check(&address)?;
    check_confidential(&address)?;
    if let Some(name) = address.domain().filter(|_| !guard.allows_private) {
        guard.look_up(name).await?;
    }
    open(address.as_str());
    let visit = timeout(SIGN_IN_TIME, callback.visit(parameter(&address, "state").as_deref()))
        .await
        .map_err(|_| Failure::SignIn(format!("the browser did not return within {} s", SIGN_IN_TIME.as_secs())))?
        .map_err(|error| Failure::SignIn(error.to_string()))?;
    if let Some(error) = parameter(&visit, "error") {
        let reason = parameter(&visit, "error_description").unwrap_or(error);
        return Err(Failure::SignIn(format!("it was refused: {}", requests.caller.secrets.quoted(&reason))));
    }
    let explain = |error| requests.explain(error);
    session.handle_callback_url(visit.as_str()).await.map_err(explain)?;
    session.auth_manager.get_access_token().await.map_err(explain)
}

/// Carries rmcp's discovery, registration and token requests, under the same rules as all others.
struct OAuthRequests {
    caller: Caller,
    /// Why the latest request failed. rmcp would hand it back as mere text.
    failure: Mutex<Option<Failure>>,
}

impl OAuthRequests {
    async fn send(&self, request: OAuthHttpRequest) -> Result<http::Response<Vec<u8>>, Failure> {
        let (parts, body) = request.request.into_parts();
        let url = Url::parse(&parts.uri.to_string()).map_err(|_| Failure::BadUrl)?;
        check_confidential(&url)?;
        // The body of a POST may hold a code or a secret.
        let follows = request.redirect_policy == OAuthHttpRedirectPolicy::Follow && parts.method == Method::GET;
        let request = Request { method: parts.method, url, headers: parts.headers, body: body.into() };
        let response =
            if follows { self.caller.send_following(request).await? } else { self.caller.send_once(request).await? };
        let mut reply = http::Response::new(Vec::new());
        (*reply.status_mut(), *reply.headers_mut()) = (response.status(), response.headers().clone());
        *reply.body_mut() = self.caller.body(response).await?;
        Ok(reply)
    }

    fn explain(&self, error: AuthError) -> Failure {
        let failure = self.failure.lock().ok().and_then(|mut failure| failure.take());
        failure.unwrap_or_else(|| Failure::SignIn(self.caller.secrets.quoted(&error.to_string())))
    }
}

impl OAuthHttpClient for OAuthRequests {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        let limit = self.caller.network.options.time_limit;
        Box::pin(async move {
            let result = timeout(limit, self.send(request)).await.unwrap_or(Err(Failure::TimedOut(limit.as_secs())));
            if let Ok(mut failure) = self.failure.lock() {
                *failure = result.as_ref().err().cloned();
            }
            Ok(result?)
        })
    }
}
