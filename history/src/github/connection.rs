//! One GET at a time. The only module that knows octocrab, hyper and tokio.
//!
//! Octocrab's typed calls drop the headers that rate limits need, and its usual stack knows no
//! proxy. So it gets a bare client, which neither retries nor follows a redirect.

use std::error::Error;
use std::time::Duration;

use http::{HeaderMap, Response, Uri};
use http_body_util::{BodyExt, Limited};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use octocrab::{AuthState, Octocrab, OctocrabBuilder};
use tokio::runtime::Runtime;
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(super) type Reply = Response<Vec<u8>>;

type Failure = Box<dyn Error + Send + Sync>;

pub(super) struct Connection {
    client: Octocrab,
    runtime: Runtime,
    pub(super) headers: HeaderMap,
    /// Without its user name and password.
    proxy: Option<Uri>,
}

impl Connection {
    /// Only `https` goes through a proxy, which then cannot read the token in `headers`.
    pub(super) fn open(address: &Url, headers: HeaderMap) -> Result<Self, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _inside = runtime.enter();
        #[allow(
            deprecated,
            reason = "its successor is a large C library to build on every install"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = HttpsConnectorBuilder::new().with_provider_and_native_roots(provider)?;
        let tls = tls.https_or_http().enable_http1();
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let proxy = Matcher::from_env().intercept(&address.as_str().parse()?);
        let proxy = proxy.filter(|_| address.scheme() == "https");
        let client = match &proxy {
            None => client(tls.wrap_connector(tcp)),
            Some(proxy) if proxy.uri().scheme_str() == Some("http") => {
                let tunnel = Tunnel::new(proxy.uri().clone(), tcp);
                let login = proxy.basic_auth().cloned();
                client(tls.wrap_connector(login.into_iter().fold(tunnel, Tunnel::with_auth)))
            }
            Some(proxy) => return Err(format!("the proxy {} is not http://", proxy.uri()).into()),
        };
        Ok(Self { client, runtime, headers, proxy: proxy.map(|proxy| proxy.uri().clone()) })
    }

    /// The reply, whatever its status, or why none came.
    pub(super) fn get(&self, url: &Url) -> Result<Reply, String> {
        let exchange = async {
            let headers = Some(self.headers.clone());
            let reply = self.client._get_with_headers(url.as_str(), headers).await?;
            let (head, body) = reply.into_parts();
            let body = Limited::new(body, MAX_REPLY_BYTES).collect().await?.to_bytes();
            Ok(Reply::from_parts(head, body.into()))
        };
        let outcome: Result<Reply, Failure> =
            self.runtime.block_on(async { tokio::time::timeout(REQUEST_TIMEOUT, exchange).await? });
        outcome.map_err(|error| match &self.proxy {
            Some(proxy) => format!("{}, through the proxy {proxy}", root_cause(&*error)),
            None => root_cause(&*error),
        })
    }
}

fn client(connector: impl Connect + Clone + Send + Sync + 'static) -> Octocrab {
    let service = Client::builder(TokioExecutor::new()).build(connector);
    let Ok(client) =
        OctocrabBuilder::new_empty().with_service(service).with_auth(AuthState::None).build();
    client
}

/// The outer errors only say that a service failed, and may carry a backtrace.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
