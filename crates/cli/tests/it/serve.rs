//! Who `reins serve` lets in. The journeys cover what it serves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use reins_testkit::Lab;

use crate::support::{DEADLINE, Running, Terminal};

const SWITCHING_PROTOCOLS: u16 = 101;
const UNAUTHORIZED: u16 = 401;
const FORBIDDEN: u16 = 403;

struct Server {
    address: String,
    token: String,
    _running: Running,
}

impl Server {
    fn start(lab: &Lab) -> Self {
        let mut running = lab.start(&["serve", "--json"]);
        let first_line = running.next_json();
        let (origin, token) = first_line["url"].as_str().unwrap().split_once("/#token=").unwrap();
        let port = origin.strip_prefix("http://127.0.0.1:").unwrap();
        Self { address: format!("127.0.0.1:{port}"), token: token.to_owned(), _running: running }
    }

    /// Asks for the socket as a browser would, and returns the status.
    fn open_socket(&self, host: &str, origin: &str, token: &str) -> u16 {
        self.get(
            "/ws",
            &format!(
                "Host: {host}\r\nOrigin: {origin}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
                 Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
                 Sec-WebSocket-Protocol: reins, {token}\r\n"
            ),
        )
    }

    fn get(&self, path: &str, headers: &str) -> u16 {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        socket.write_all(format!("GET {path} HTTP/1.1\r\n{headers}\r\n").as_bytes()).unwrap();
        let status_line = BufReader::new(socket).lines().next().unwrap().unwrap();
        status_line.split(' ').nth(1).unwrap().parse().unwrap()
    }
}

#[test]
fn the_socket_needs_the_whole_token_of_this_launch() {
    let lab = Lab::new(&[]).unwrap();
    let (server, other) = (Server::start(&lab), Server::start(&lab));
    let status = |token: &str| server.open_socket(&server.address, &format!("http://{}", server.address), token);

    assert_eq!(status(&server.token), SWITCHING_PROTOCOLS);
    for token in ["", &server.token[..server.token.len() - 1], &format!("{}0", server.token), &other.token] {
        assert_eq!(status(token), UNAUTHORIZED, "{token:?}");
    }
}

#[test]
fn another_origin_is_refused_even_with_the_token() {
    let lab = Lab::new(&[]).unwrap();
    let server = Server::start(&lab);
    for origin in ["http://elsewhere.invalid", "http://127.0.0.1:1", "null"] {
        assert_eq!(server.open_socket(&server.address, origin, &server.token), FORBIDDEN, "{origin}");
    }
}

#[test]
fn another_host_is_refused_even_with_the_token() {
    let lab = Lab::new(&[]).unwrap();
    let server = Server::start(&lab);
    let status = |host: &str| server.open_socket(host, &format!("http://{host}"), &server.token);

    // An SSH tunnel changes the port.
    assert_eq!(status("localhost:8022"), SWITCHING_PROTOCOLS);
    for host in ["elsewhere.invalid", "localhost.elsewhere.invalid", "127.0.0.1.elsewhere.invalid"] {
        assert_eq!(status(host), FORBIDDEN, "{host}");
        assert_eq!(server.get("/", &format!("Host: {host}\r\n")), FORBIDDEN, "{host}");
    }
}

#[test]
fn a_port_in_use_is_an_error() {
    let lab = Lab::new(&[]).unwrap();
    let server = Server::start(&lab);
    let (_, port) = server.address.split_once(':').unwrap();
    assert_eq!(lab.reins(&["serve", "--json", "--port", port]).exited(1).error_code(), "invalid");
}
