//! A real Redis on loopback, as the key-value store that several Spin processes share.

use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};

use xtask::server::free_port;
use xtask::shell::{command, output};

use crate::timing::wait_until;

pub fn obstacle() -> Option<&'static str> {
    output(command("redis-server").arg("--version"))
        .is_none()
        .then_some("redis-server is not on PATH")
}

/// It keeps nothing on disk, and stops when it is dropped.
pub struct Redis {
    process: Child,
    pub url: String,
}

impl Redis {
    pub fn start() -> Self {
        let port = free_port(None).unwrap();
        let mut server = command("redis-server");
        server.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
        let process = server.stdout(Stdio::null()).spawn().unwrap();
        let redis = Self { process, url: format!("redis://127.0.0.1:{port}") };
        wait_until(|| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok());
        redis
    }

    pub fn keys(&self) -> usize {
        output(command("redis-cli").args(["-u", &self.url, "dbsize"])).unwrap().parse().unwrap()
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
