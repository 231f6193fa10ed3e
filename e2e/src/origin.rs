//! Every target site at once, on loopback, behind `FETCH_VIA`. It writes HTTP by hand, so that it can misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// No reply goes on for longer, whatever the service does.
const MAX_REPLY_TIME: Duration = Duration::from_secs(40);

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Arc<Vec<u8>>,
    delay: Duration,
    delivery: Delivery,
}

#[derive(Clone, Copy)]
pub enum Delivery {
    Whole,
    /// Pieces of this size, with this pause after each.
    Paced(usize, Duration),
    /// The connection closes after this much of the announced body.
    CutAfter(usize),
    /// The same, with a TCP reset.
    ResetAfter(usize),
    /// The connection closes with no answer at all.
    Hangup,
}

impl Reply {
    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).header("content-type", "text/html; charset=utf-8").body(body)
    }

    pub fn json(body: impl ToString) -> Self {
        Self::status(200).header("content-type", "application/json").body(body.to_string())
    }

    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Arc::default(),
            delay: Duration::ZERO,
            delivery: Delivery::Whole,
        }
    }

    /// The start of a GIF, which is all that the service looks at.
    pub fn gif(width: u16, height: u16) -> Self {
        Self::status(200).body(
            [b"GIF89a".as_slice(), &width.to_le_bytes(), &height.to_le_bytes(), &[0; 20]].concat(),
        )
    }

    pub fn redirect(location: &str) -> Self {
        Self::status(302).header("location", location)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(own, _)| own != name || name == "set-cookie");
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Arc::new(body.into()), ..self }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn delivered(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    /// Counts the body's bytes in `sent` as they go.
    fn write(&self, connection: &mut TcpStream, mut sent: impl FnMut(usize)) -> io::Result<()> {
        thread::sleep(self.delay);
        let (body, piece, pause) = match self.delivery {
            Delivery::Whole => (&self.body[..], 64 * 1024, Duration::ZERO),
            Delivery::Paced(piece, pause) => (&self.body[..], piece, pause),
            Delivery::CutAfter(length) | Delivery::ResetAfter(length) => {
                (&self.body[..length], 64 * 1024, Duration::from_millis(50))
            }
            Delivery::Hangup => return Ok(()),
        };
        if let Delivery::ResetAfter(_) = self.delivery {
            socket2::SockRef::from(&*connection).set_linger(Some(Duration::ZERO))?;
        }
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "HTTP/1.1 {} -\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n",
            self.status,
            self.body.len()
        );
        connection.write_all(head.as_bytes())?;
        let started = Instant::now();
        for piece in body.chunks(piece).take_while(|_| started.elapsed() < MAX_REPLY_TIME) {
            connection.write_all(piece)?;
            sent(piece.len());
            thread::sleep(pause);
        }
        Ok(())
    }
}

/// One request that the origin saw.
#[derive(Debug, Clone)]
pub struct Visit {
    pub method: String,
    pub url: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
    pub started: Instant,
    pub ended: Option<Instant>,
    pub bytes_sent: usize,
}

type Handler = Arc<dyn Fn(&Visit) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    handlers: HashMap<String, Handler>,
    /// For any URL that starts with the text, and has no handler of its own.
    by_prefix: Vec<(String, Handler)>,
    visits: Vec<Visit>,
}

/// Answers 404 for any URL that it was not told about.
#[derive(Clone)]
pub struct Origin {
    state: Arc<Mutex<State>>,
    /// The value for `FETCH_VIA`.
    pub via: String,
    pub address: std::net::SocketAddr,
}

impl Origin {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = Self {
            state: Arc::default(),
            address: listener.local_addr().unwrap(),
            via: format!("http://{}/?url={{url}}", listener.local_addr().unwrap()),
        };
        let server = origin.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let server = server.clone();
                thread::spawn(move || server.answer(connection));
            }
        });
        origin
    }

    pub fn serve(&self, url: &str, reply: Reply) {
        self.serve_with(url, move |_| reply.clone());
    }

    pub fn serve_with(&self, url: &str, handler: impl Fn(&Visit) -> Reply + Send + Sync + 'static) {
        self.state.lock().unwrap().handlers.insert(url.to_owned(), Arc::new(handler));
    }

    /// Serves every URL that starts with `prefix`.
    pub fn serve_under(&self, prefix: &str, reply: Reply) {
        self.serve_under_with(prefix, move |_| reply.clone());
    }

    pub fn serve_under_with(
        &self,
        prefix: &str,
        handler: impl Fn(&Visit) -> Reply + Send + Sync + 'static,
    ) {
        self.state.lock().unwrap().by_prefix.insert(0, (prefix.to_owned(), Arc::new(handler)));
    }

    /// The requests so far for URLs that start with `prefix`.
    pub fn visits(&self, prefix: &str) -> Vec<Visit> {
        self.state
            .lock()
            .unwrap()
            .visits
            .iter()
            .filter(|visit| visit.url.starts_with(prefix))
            .cloned()
            .collect()
    }

    fn answer(&self, mut connection: TcpStream) -> Option<()> {
        connection
            .set_nodelay(true)
            .and(connection.set_write_timeout(Some(MAX_REPLY_TIME)))
            .ok()?;
        let mut reader = BufReader::new(&connection);
        let mut lines =
            (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let [method, target] = lines
            .next()?
            .split(' ')
            .take(2)
            .map(str::to_owned)
            .collect::<Vec<_>>()
            .try_into()
            .ok()?;
        let header = |line: String| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        };
        let mut headers = HashMap::<String, String>::new();
        for (name, value) in lines.filter_map(header) {
            headers.entry(name).and_modify(|first| first.extend([", ", &value])).or_insert(value);
        }
        let url = match target.strip_prefix("/?") {
            Some(query) => url::form_urlencoded::parse(query.as_bytes()).next()?.1.into_owned(),
            // A browser that takes this server for its proxy, or for the site itself.
            None if !target.starts_with('/') => target,
            None => format!("http://{}{target}", headers.get("host")?),
        };
        let length = headers.get("content-length").and_then(|length| length.parse().ok());
        let body = io::read_to_string(reader.take(length.unwrap_or(0))).ok()?;
        let visit = Visit {
            method,
            url,
            headers,
            body,
            started: Instant::now(),
            ended: None,
            bytes_sent: 0,
        };

        let (index, handler) = {
            let mut state = self.state.lock().unwrap();
            state.visits.push(visit.clone());
            let under = state.by_prefix.iter().find(|(prefix, _)| visit.url.starts_with(prefix));
            let handler = state.handlers.get(&visit.url).or(under.map(|(_, handler)| handler));
            (state.visits.len() - 1, handler.cloned())
        };
        let reply = handler.map_or(Reply::status(404), |handler| handler(&visit));
        // A write fails when the service has read enough.
        let _ = reply.write(&mut connection, |bytes| {
            self.state.lock().unwrap().visits[index].bytes_sent += bytes
        });
        self.state.lock().unwrap().visits[index].ended = Some(Instant::now());
        Some(())
    }
}
