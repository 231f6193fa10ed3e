//! A small renderer gateway: Chromium, whose every request goes through a proxy that applies the URL guard.

use std::time::Duration;

use serde_json::{Value, json};
use sitely_fetch::AllowedHosts;
use tempfile::TempDir;
use xtask::server::client;
use xtask::shell::{command, output};

use crate::deployment::encode;
use crate::origin::{Origin, Reply, Visit};

pub const TOKEN: &str = "Bearer the renderer's token";

pub struct Renderer {
    /// Takes the POSTs, as Cloudflare's `/content` does.
    pub endpoint: String,
    /// Has seen all that the browser asked for.
    pub proxy: Origin,
}

impl Renderer {
    /// The only sites that it can reach are those of `sites`.
    pub fn start(sites: &Origin) -> Self {
        let (api, proxy, via) = (Origin::start(), Origin::start(), sites.via.clone());
        proxy.serve_under_with("http://", move |visit| forward(visit, &via));
        let (endpoint, address) = (format!("http://{}/content", api.address), proxy.address);
        api.serve_with(&endpoint, move |visit| match visit.headers.get("authorization") {
            Some(token) if token == TOKEN => {
                render(&serde_json::from_str(&visit.body).unwrap(), &address.to_string())
            }
            _ => Reply::status(401),
        });
        Self { endpoint, proxy }
    }
}

fn forward(visit: &Visit, via: &str) -> Reply {
    if AllowedHosts::default().judge(&visit.url.parse().unwrap()).is_err() {
        return Reply::status(403).body("<title>Refused</title>");
    }
    let request = client(Duration::from_secs(10)).get(via.replace("{url}", &encode(&visit.url)));
    let (head, mut body) = request
        .header("user-agent", &visit.headers["user-agent"])
        .config()
        .max_redirects(0)
        .build()
        .call()
        .unwrap()
        .into_parts();
    let reply = Reply::status(head.status.as_u16()).body(body.read_to_vec().unwrap());
    let kept = ["content-type", "location"]
        .into_iter()
        .filter_map(|name| Some((name, head.headers.get(name)?.to_str().ok()?)));
    kept.fold(reply, |reply, (name, value)| reply.header(name, value))
}

fn render(order: &Value, proxy: &str) -> Reply {
    let (profile, mut chromium) = (TempDir::new().unwrap(), command("chromium"));
    chromium
        .args(crate::browser::flags(profile.path()))
        .args(["--dump-dom", "--virtual-time-budget=3000"]);
    // By default Chromium goes round its proxy for loopback.
    chromium.arg(format!("--proxy-server=http://{proxy}")).arg("--proxy-bypass-list=<-loopback>");
    chromium
        .arg(format!("--user-agent={}", order["userAgent"].as_str().unwrap()))
        .arg(order["url"].as_str().unwrap());
    Reply::json(json!({"success": true, "result": output(&mut chromium).unwrap()}))
}
