//! A repository on GitHub, through a server of our own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::json;

use super::column;
use super::project::Project;
use super::server::{Server, reply};
use crate::sandbox::Outcome;

const TOKEN: &str = "not-a-real-token";
/// `x-access-token:not-a-real-token`, as git sends it.
const TOKEN_IN_BASE64: &str = "eC1hY2Nlc3MtdG9rZW46bm90LWEtcmVhbC10b2tlbg==";
const FIXES: [&str; 3] = ["acme/shop#1", "acme/shop#2", "acme/shop#5"];

struct Hosted {
    project: Project,
    server: Server,
}

impl Hosted {
    /// Five pull requests on three pages. The history alone shows only #1 to be a fix.
    fn new() -> Self {
        Self::of(Project::new())
    }

    fn of(project: Project) -> Self {
        let hosted = Self { server: Server::start(project.path()), project };
        hosted.pull(1, "Fix an empty cart", &[], Some(Project::merge));
        hosted.pull(2, "Round once", &["bug"], Some(Project::squash));
        hosted.pull(3, "Fix nothing", &[], None);
        hosted.pull(4, "Add coupons", &[], Some(Project::merge));
        hosted.pull(5, "Count twice", &["bug"], Some(Project::merge));
        hosted
    }

    /// A pull request that changes cart.py and price.py while main changes stock.py.
    fn pull(
        &self,
        number: u64,
        title: &str,
        labels: &[&str],
        land: Option<fn(&Project, u64, &str) -> String>,
    ) {
        let project = &self.project;
        let head = project.branch(number, || {
            project.change(&["cart.py"], "Begin");
            project.change(&["price.py"], "Finish");
        });
        let base = project.change(&["stock.py"], "Meanwhile");
        let landing = land.map(|land| land(project, number, title));
        let labels: Vec<_> = labels.iter().map(|name| json!({"name": name})).collect();
        self.server.state().pulls.push(json!({
            "number": number, "title": title, "body": "<!-- Write: fixes #12 -->", "labels": labels,
            "updated_at": project.now(), "merged_at": land.map(|_| project.now()),
            "merge_commit_sha": landing, "head": {"sha": head}, "base": {"sha": base},
        }));
    }

    fn command(&self, source: &str) -> Command {
        let api = format!("{}/api/v3", self.server.root);
        let arguments = ["fixes", "--json", source, "--api-url", &api, "--cache-dir", "cache"];
        let mut command = self.project.sandbox.command(&arguments);
        command.env("no_proxy", "127.0.0.1");
        command
    }

    fn run(&self, flags: &[&str]) -> Outcome {
        Outcome::of(self.command("acme/shop").args(flags))
    }

    fn run_with_token(&self, source: &str) -> Outcome {
        let outcome = Outcome::of(self.command(source).env("GH_TOKEN", TOKEN));
        assert!(!format!("{outcome:?}").contains(TOKEN));
        outcome
    }
}

#[track_caller]
fn assert_finds_all(outcome: Outcome) {
    let outcome = outcome.exits(0);
    assert_eq!(column(&outcome, "reference"), FIXES);
    assert_eq!(column(&outcome, "files"), [r#"["cart.py","price.py"]"#; 3]);
}

#[test]
fn a_pull_request_is_its_head_against_the_merge_base_with_or_without_a_landing_commit() {
    let hosted = Hosted::new();
    assert_finds_all(hosted.run(&[]));
    let today = hosted.project.git(&["rev-parse", "main"]);
    for pull in &mut hosted.server.state().pulls {
        pull.as_object_mut().unwrap().remove("merge_commit_sha");
        pull["base"]["sha"] = today.clone().into();
    }
    std::fs::remove_dir_all(hosted.project.sandbox.path("cache")).unwrap();
    assert_finds_all(hosted.run(&[]));
}

#[test]
fn the_pack_cites_pull_requests_and_holds_nothing_of_the_server() {
    let packs = [Hosted::new(), Hosted::new()].map(|hosted| {
        let api = format!("{}/api/v3", hosted.server.root);
        let mut mine = hosted.project.sandbox.command(&["mine", "acme/shop", "--cache-dir=cache"]);
        Outcome::of(mine.args(["--api-url", &api]).env("no_proxy", "127.0.0.1")).exits(0).stdout
    });
    assert!(packs[0].contains(r#"seen    "acme/shop#"#), "{}", packs[0]);
    assert_eq!(packs[0], packs[1]);
}

#[test]
fn a_second_run_fetches_only_what_is_new() {
    let hosted = Hosted::new();
    let recent = hosted.run(&["--since", "2024-01-20"]).exits(0);
    assert_eq!(column(&recent, "reference"), ["acme/shop#5"]);
    assert_eq!(hosted.server.take_pages(), [1]);
    assert_finds_all(hosted.run(&[]));
    assert_eq!(hosted.server.take_pages(), [1, 2, 3]);
    hosted.pull(6, "Fix the tax", &[], Some(Project::merge));
    hosted.pull(7, "Fix the tip", &[], Some(Project::merge));
    assert_eq!(column(&hosted.run(&[]), "reference")[3..], ["acme/shop#6", "acme/shop#7"]);
    assert_eq!(hosted.server.take_pages(), [1, 2]);
}

#[test]
fn faults_and_short_limits_are_sat_out() {
    let hosted = Hosted::new();
    hosted.server.state().faults.extend([
        (0, reply(502, &[], "<html>")),
        (2, reply(403, &[("retry-after", "1")], "")),
        (4, reply(429, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")], "")),
        (7, reply(500, &[], "")),
    ]);
    let outcome = hosted.run(&[]).says("502 Bad Gateway; trying again").says("rate limit; trying");
    assert_finds_all(outcome.says("git fetch failed; trying again"));
}

#[test]
fn a_long_limit_stops_the_run_and_the_next_resumes() {
    let hosted = Hosted::new();
    hosted.server.state().faults.insert(3, reply(403, &[("retry-after", "3000")], ""));
    hosted.run(&[]).exits(2).says("used up for the next 3000 s").says("set GITHUB_TOKEN");
    assert_eq!(hosted.server.take_pages(), [1, 2, 3]);
    assert_finds_all(hosted.run(&[]));
    assert_eq!(hosted.server.take_pages(), [1, 3]);
}

#[test]
fn what_a_killed_git_left_does_not_stop_the_next_run() {
    let hosted = Hosted::new();
    assert_finds_all(hosted.run(&[]));
    let mut cached = hosted.project.sandbox.path("cache").read_dir().unwrap();
    let clone = cached.next().unwrap().unwrap().path().join("clone.git");
    let leftovers = ["config.lock", "refs/heads/main.lock", "objects/pack/tmp_pack_a1"];
    leftovers.iter().for_each(|name| std::fs::write(clone.join(name), "").unwrap());
    hosted.pull(6, "Fix the tax", &[], Some(Project::merge));
    assert_eq!(column(&hosted.run(&[]).exits(0), "reference")[3..], ["acme/shop#6"]);
    assert!(!leftovers.iter().any(|name| clone.join(name).exists()));
}

#[test]
fn what_the_server_lacks_costs_only_the_fixes_that_need_it() {
    let hosted = Hosted::new();
    let project = &hosted.project;
    project.git(&["update-ref", "-d", "refs/pull/2/head"]);
    for file in ["main:cart.py", "main:price.py"].map(|name| project.object_file(name)) {
        std::fs::remove_file(file).unwrap();
    }
    let found = hosted.run(&[]).exits(0).says("1 missing from the clone");
    assert_eq!(column(&found, "reference"), FIXES[..2]);
}

#[test]
fn a_former_name_and_a_url_lead_to_the_same_repository() {
    let hosted = Hosted::new();
    let run = |source: &str| Outcome::of(&mut hosted.command(source));
    assert_finds_all(run("acme/store").says("acme/store: it is now called acme/shop"));
    assert_finds_all(run(&format!("{}/acme/shop", hosted.server.root)));
}

#[test]
fn a_private_repository_takes_a_token_which_is_not_stored() {
    let hosted = Hosted::new();
    hosted.server.state().logins =
        vec![format!("Bearer {TOKEN}"), format!("Basic {TOKEN_IN_BASE64}")];
    hosted.run(&[]).exits(2).says("knows no repository acme/shop").says("set GITHUB_TOKEN");
    assert_finds_all(hosted.run_with_token("acme/shop"));
    let cache =
        ignore::WalkBuilder::new(hosted.project.sandbox.path("cache")).hidden(false).build();
    for entry in cache.map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let text = String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).into_owned();
        assert!(!text.contains(TOKEN) && !text.contains(TOKEN_IN_BASE64), "{entry:?}");
    }
}

#[test]
fn the_token_goes_to_no_other_host() {
    let hosted = Hosted::new();
    let other = Server::start(hosted.project.path());
    let redirect = format!("{}/acme/shop.git/info/refs?service=git-upload-pack", other.root);
    hosted.server.state().faults.insert(4, reply(302, &[("location", &redirect)], ""));
    hosted.server.state().link_root = other.root.clone();
    hosted.run_with_token("acme/shop").exits(2).says("git cannot fetch");
    hosted.run_with_token("acme/store").exits(2).says("which is another host");
    let elsewhere = format!("{}/acme/shop", other.root.replace("127.0.0.1", "localhost"));
    hosted.run_with_token(&elsewhere).exits(2).says("add --api-url");
    assert_eq!(other.state().requests, []);

    hosted.server.state().clone_url = other.state().clone_url.clone();
    assert_finds_all(hosted.run_with_token("acme/shop"));
    assert!(other.state().requests.iter().all(|(_, login)| login.is_none()));
}

#[test]
fn refusals_name_their_cause_and_never_the_token() {
    let hosted = Hosted::new();
    hosted.server.state().faults.extend([
        (0, reply(401, &[], "")),
        (1, reply(403, &[], json!({"message": format!("{TOKEN} needs single sign-on")}))),
        (2, reply(200, &[], "<html>Please log in")),
    ]);
    for cause in ["does not accept the token", "[token] needs single sign-on", "not GitHub's JSON"]
    {
        hosted.run_with_token("acme/shop").exits(2).says(cause);
    }
    hosted.server.state().clone_url = format!("file://{}", hosted.project.path().display());
    hosted.run(&[]).exits(2).says("it is not a web address");
}

#[test]
fn a_proxy_is_asked_for_a_tunnel_and_never_sees_the_token() {
    let (hosted, proxy) = (Hosted::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let api = hosted.server.root.replace("http://", "");
    let address = proxy.local_addr().unwrap();
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in proxy.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            sender.send(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>()).unwrap();
            stream.write_all(b"HTTP/1.1 407 Log in\r\n\r\n").unwrap();
        }
    });
    let through = |proxy: String| {
        let mut command = hosted.project.sandbox.command(&["fixes", "acme/shop"]);
        command.env("GITHUB_API_URL", format!("https://{api}")).env("GH_TOKEN", TOKEN);
        Outcome::of(command.env("HTTPS_PROXY", proxy).env("NO_PROXY", "")).exits(2)
    };
    let refused = through(format!("http://me:secret@{address}"));
    let refused =
        refused.says(&format!("authorization required, through the proxy http://{address}"));
    assert!(!refused.stderr.contains("secret"));
    let request = requests.recv().unwrap();
    assert_eq!(request[0], format!("CONNECT {api} HTTP/1.1"));
    assert!(request.concat().contains("Basic bWU6c2VjcmV0") && !request.concat().contains(TOKEN));
    through(format!("socks5://{address}")).says("is not http://");
}

#[test]
fn no_network_is_an_error_that_names_the_address() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let arguments = ["fixes", "acme/shop", "--api-url", &format!("http://{closed}")];
    let outcome = crate::sandbox::Sandbox::new().run(&arguments).exits(2);
    outcome.says(&format!("no usable answer from http://{closed}/repos/acme/shop")).says("refused");
}

#[test]
fn a_named_pull_request_or_commit_counts_whatever_its_title() {
    let hosted = Hosted::new();
    let found = hosted.run(&["--pull=4", "--commit=HEAD"]).exits(0);
    assert_eq!(column(&found, "title"), ["Add coupons", "Count twice"]);
    hosted.run(&["--pull=3"]).exits(2).says("no merged pull request #3");
}

#[test]
fn with_pull_requests_turned_off_the_default_branch_is_read() {
    let hosted = Hosted::new();
    hosted.server.state().faults.insert(1, reply(404, &[], ""));
    let found = hosted.run(&[]).exits(0).says("pull requests are turned off");
    assert_eq!(column(&found, "reference"), FIXES[..1]);
}

#[test]
fn a_retired_api_version_is_no_longer_asked_for() {
    let hosted = Hosted::new();
    hosted.server.state().retired_version = Some("2022-11-28".into());
    assert_finds_all(hosted.run(&[]));
}

#[test]
fn a_sha_256_remote_is_fetched_and_its_cache_used_again() {
    let hosted = Hosted::of(Project::with(&["--object-format=sha256"], &[]));
    assert_finds_all(hosted.run(&[]));
    assert_finds_all(hosted.run(&[]));
}

#[test]
fn a_url_is_not_mined_from_a_namesake_on_another_host() {
    let hosted = Hosted::new();
    let refusal = |source| Outcome::of(&mut hosted.command(source)).exits(2);
    refusal("https://github.com/acme/shop").says("is on github.com").says("leave out --api-url");
    refusal("https://acme.ghe.com/acme/shop").says("--api-url https://api.acme.ghe.com;");
}

#[cfg(unix)]
#[test]
fn git_is_told_of_the_certificates_to_trust() {
    use std::os::unix::fs::PermissionsExt;

    let hosted = Hosted::new();
    let sandbox = &hosted.project.sandbox;
    let log = sandbox.path("log");
    let script =
        "#!/bin/sh\necho \"$GIT_SSL_CAINFO\" >> \"$LOG\"\nPATH=${PATH#*:} exec git \"$@\"\n";
    sandbox.write("bin/git", script);
    std::fs::set_permissions(sandbox.path("bin/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = hosted.command("acme/shop");
    command.env("PATH", path).env("LOG", log).env_remove("GIT_SSL_CAINFO");
    sandbox.write("trusted.pem", include_str!("certificate.pem"));
    assert_finds_all(Outcome::of(command.env("SSL_CERT_FILE", "trusted.pem")));
    assert!(sandbox.read("log").contains("/trusted.pem\n"));
}
