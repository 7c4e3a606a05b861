//! `assay serve`, through its API and in browsers.

mod api;
#[cfg(unix)]
mod browsers;
mod results;

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::{Owned, Sandbox};

struct Lab {
    server: Owned,
    /// `127.0.0.1:PORT`.
    host: String,
}

impl Lab {
    fn start(mut command: Command) -> Lab {
        let mut server = Owned(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Lab { server, host: line.split('/').nth(2).unwrap().into() }
    }

    fn new(sandbox: &Sandbox) -> Lab {
        Lab::start(sandbox.assay("serve --port 0"))
    }

    /// The status and the body of `METHOD PATH`.
    fn open(&self, line: &str, headers: &[[&str; 2]], body: &[u8]) -> (u16, impl Read + use<>) {
        let (method, path) = line.split_once(' ').unwrap();
        let request = ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.host));
        let request = headers.iter().fold(request, |request, [name, value]| request.header(*name, *value));
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .build()
            .new_agent();
        let response =
            if method == "GET" { agent.run(request.body(()).unwrap()) } else { agent.run(request.body(body).unwrap()) }
                .unwrap();
        (response.status().as_u16(), response.into_body().into_reader())
    }

    fn ask(&self, line: &str, body: &str) -> (u16, String) {
        let (status, body) = self.open(line, &[], body.as_bytes());
        (status, std::io::read_to_string(body).unwrap())
    }

    #[track_caller]
    fn json(&self, line: &str, body: &str) -> Value {
        let (status, text) = self.ask(line, body);
        assert_eq!(status, 200, "{line}: {text}");
        serde_json::from_str(&text).unwrap()
    }

    /// Starts a run, and gives its name and its open stream.
    fn begin(&self, config: &str) -> (String, impl Read + use<>) {
        let mut stream = BufReader::new(self.open("POST /api/tournament", &[], config.as_bytes()).1);
        let first: Value =
            serde_json::from_str(&(&mut stream).lines().nth(1).unwrap().unwrap()["data:".len()..]).unwrap();
        (first["id"].as_str().unwrap().into(), stream)
    }

    fn state(&self, id: &str) -> Value {
        self.json(&format!("GET /api/runs/{id}"), "")["state"].clone()
    }

    fn children(&self) -> usize {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.server.0.id())).into_iter().flatten().flatten();
        threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
            .map(|list| list.split_whitespace().count())
            .sum()
    }
}
