//! The loopback address to which the browser returns after signing in.

use std::io;
use std::net::Ipv4Addr;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

const MAX_REQUEST_BYTES: u64 = 1 << 16;

pub struct Callback {
    listener: TcpListener,
    pub url: Url,
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl Callback {
    pub async fn listen() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = Url::parse(&format!("http://{}/callback", listener.local_addr()?)).map_err(io::Error::other)?;
        Ok(Self { listener, url })
    }

    /// The URL of the first visit that has this `state`. Browsers also open idle connections, and ask for icons.
    pub async fn visit(&self, state: Option<&str>) -> io::Result<Url> {
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => visits.push(self.answer(accepted?.0, state)),
                Some(visit) = visits.next() => if let Some(url) = visit { return Ok(url) },
            }
        }
    }

    async fn answer(&self, mut stream: TcpStream, state: Option<&str>) -> Option<Url> {
        let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
        let request = lines.next_line().await.ok()??;
        // Closing with headers unread would reset the connection before the browser has the page.
        while !lines.next_line().await.ok()??.is_empty() {}
        let url = self.url.join(request.split(' ').nth(1)?).ok();
        let url = url.filter(|url| parameter(url, "state").as_deref() == state);
        let (status, text) = match url {
            Some(_) => ("200 OK", "You can close this tab. mcpform shows the result in the terminal.\n"),
            None => ("404 Not Found", "This is not the sign-in that mcpform is waiting for.\n"),
        };
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}", text.len());
        let _ = stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{text}").as_bytes()).await;
        url
    }
}
