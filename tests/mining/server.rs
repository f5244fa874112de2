//! Serves a project on loopback as GitHub Enterprise would: REST under /api/v3, and git.

use std::collections::BTreeMap;
use std::io::{Cursor, Seek};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response};

type Reply = Response<Cursor<Vec<u8>>>;

/// Small, so that a few pull requests fill several pages.
const PAGE_SIZE: usize = 2;

pub(super) struct Server {
    pub(super) root: String,
    listener: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(super) struct State {
    /// Entries of the pull request list, least recently updated first.
    pub(super) pulls: Vec<Value>,
    /// What to say in place of the answer to the nth request in `requests`, from 0.
    pub(super) faults: BTreeMap<usize, Reply>,
    /// The repository is hidden from a request with none of these as its `Authorization`.
    pub(super) logins: Vec<String>,
    /// The API version that gets 410.
    pub(super) retired_version: Option<String>,
    pub(super) clone_url: String,
    pub(super) link_root: String,
    /// The path and the `Authorization` of each request so far.
    pub(super) requests: Vec<(String, Option<String>)>,
}

pub(super) fn reply(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Reply {
    let reply = Response::from_data(body.to_string()).with_status_code(status);
    headers.iter().fold(reply, |reply, &(name, value)| reply.with_header(header(name, value)))
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).unwrap()
}

impl Server {
    /// Serves the work tree as acme/shop, which used to be acme/store.
    pub(super) fn start(work_tree: PathBuf) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let root = format!("http://{}", listener.server_addr());
        let (clone_url, link_root) = (format!("{root}/acme/shop.git"), root.clone());
        let state = Arc::new(Mutex::new(State { clone_url, link_root, ..State::default() }));
        let server = Self { root, listener: listener.clone(), state: state.clone() };
        std::thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let reply = state.lock().unwrap().answer(&mut request, &work_tree);
                // A client that hangs up is its own test's business.
                let _ = request.respond(reply);
            }
        });
        server
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The pages of the list that were asked for since the last call.
    pub(super) fn take_pages(&self) -> Vec<usize> {
        let requests = std::mem::take(&mut self.state().requests);
        let lists = requests.iter().filter(|(url, _)| url.contains("/pulls?"));
        lists.map(|(url, _)| page_number(url)).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

fn page_number(url: &str) -> usize {
    url.split_once("&page=").map_or(1, |(_, number)| number.parse().unwrap())
}

fn header_of(request: &Request, name: &'static str) -> Option<String> {
    let found = request.headers().iter().find(|header| header.field.equiv(name));
    found.map(|header| header.value.to_string())
}

impl State {
    fn answer(&mut self, request: &mut Request, work_tree: &std::path::Path) -> Reply {
        let (url, login) = (request.url().to_owned(), header_of(request, "authorization"));
        let may_read =
            self.logins.is_empty() || self.logins.iter().any(|l| Some(l) == login.as_ref());
        let fault = self.faults.remove(&self.requests.len());
        self.requests.push((url.clone(), login));
        if let Some(fault) = fault {
            return fault;
        }
        if header_of(request, "x-github-api-version")
            .is_some_and(|version| Some(version) == self.retired_version)
        {
            return reply(410, &[], "");
        }
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        match (may_read, path, path.strip_prefix("/acme/shop.git")) {
            (true, _, Some(path)) => git(request, work_tree, path, query),
            (true, "/api/v3/repos/acme/store", _) => reply(
                301,
                &[("location", &format!("{}/api/v3/repositories/1", self.link_root))],
                "",
            ),
            (true, "/api/v3/repos/acme/shop" | "/api/v3/repositories/1", _) => {
                let repository = json!({
                    "id": 1, "full_name": "acme/shop", "default_branch": "main",
                    "html_url": "https://git.example.test/acme/shop", "clone_url": self.clone_url,
                });
                reply(200, &[], repository)
            }
            (true, "/api/v3/repos/acme/shop/pulls", _) => self.page(path, query),
            _ => reply(404, &[], json!({"message": "Not Found"})),
        }
    }

    fn page(&self, path: &str, query: &str) -> Reply {
        assert!(query.contains("sort=updated") && query.contains("direction=desc"));
        let number = page_number(query);
        let entries = self.pulls.iter().rev().skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE);
        let page = reply(200, &[], entries.cloned().collect::<Value>());
        if number * PAGE_SIZE >= self.pulls.len() {
            return page;
        }
        let list = format!("{}{path}?{}", self.link_root, query.split("&page=").next().unwrap());
        let links =
            format!(r#"<{list}&page=1>; rel="first", <{list}&page={}>; rel="next""#, number + 1);
        page.with_header(header("link", &links))
    }
}

/// Git's smart protocol, through its own CGI program.
fn git(request: &mut Request, work_tree: &std::path::Path, path: &str, query: &str) -> Reply {
    let mut body = tempfile::tempfile().unwrap();
    std::io::copy(request.as_reader(), &mut body).unwrap();
    body.rewind().unwrap();
    let mut backend = Command::new("git");
    backend.args(["-c", "uploadpack.allowFilter=true", "http-backend"]).stdin(body);
    backend.env("GIT_PROJECT_ROOT", work_tree.join(".git")).env("GIT_HTTP_EXPORT_ALL", "1");
    backend.env("PATH_INFO", path).env("QUERY_STRING", query);
    backend.env("REQUEST_METHOD", request.method().as_str());
    for (variable, name) in [
        ("CONTENT_TYPE", "content-type"),
        ("HTTP_CONTENT_ENCODING", "content-encoding"),
        ("GIT_PROTOCOL", "git-protocol"),
    ] {
        backend.envs(header_of(request, name).map(|value| (variable, value)));
    }
    let output = backend.output().unwrap().stdout;
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    let headers = str::from_utf8(&output[..end]).unwrap().lines().map(|line| line.parse().unwrap());
    headers.fold(Response::from_data(&output[end + 4..]), Reply::with_header::<Header>)
}
