//! A web server on this machine, which misbehaves on demand.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone)]
pub(crate) enum Answer {
    Whole,
    /// In small parts, with a pause after each.
    Slow,
    CutOff,
    /// Half of the file, and then nothing until the client gives up.
    Stalled,
    Status(u16),
    Redirect(String),
}

/// It serves its files below `/scene/`.
pub(crate) struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets each file's name, and how often it has been asked for before.
    pub(crate) fn new(
        files: BTreeMap<String, Vec<u8>>,
        answer: impl Fn(&str, usize) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { origin: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        let serve = Arc::new(move |stream: TcpStream| {
            // What begins a TLS handshake would never end a line.
            let mut first = [0];
            if stream.peek(&mut first).is_ok() && first != *b"G" {
                return drop(respond(stream, Some(&vec![0; 64]), Answer::Stalled));
            }
            let head =
                Vec::from_iter(BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()));
            let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
            let name = path.strip_prefix("/scene/").unwrap_or(path);
            let before = {
                let mut requests = requests.lock().unwrap();
                requests.push(name.into());
                requests.iter().filter(|other| *other == name).count() - 1
            };
            // The client may have gone.
            _ = respond(stream, files.get(name), answer(name, before));
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = Arc::clone(&serve);
                std::thread::spawn(move || serve(stream));
            }
        });
        server
    }

    pub(crate) fn url(&self) -> PathBuf {
        format!("{}/scene/lod-meta.json", self.origin).into()
    }

    /// How many requests there have been for names that start so.
    pub(crate) fn count(&self, start: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|name| name.starts_with(start)).count()
    }
}

fn respond(mut stream: TcpStream, file: Option<&Vec<u8>>, answer: Answer) -> std::io::Result<()> {
    let (status, location, body) = match (&answer, file) {
        (Answer::Redirect(location), _) => (302, format!("Location: {location}\r\n"), &[][..]),
        (&Answer::Status(status), _) => (status, String::new(), &[][..]),
        (_, None) => (404, String::new(), &[][..]),
        (_, Some(file)) => (200, String::new(), &file[..]),
    };
    write!(stream, "HTTP/1.1 {status} X\r\n{location}Content-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    match answer {
        Answer::Slow => body.chunks(body.len() / 8 + 1).try_for_each(|part| {
            std::thread::sleep(Duration::from_millis(10));
            stream.write_all(part)
        }),
        Answer::CutOff => stream.write_all(&body[..body.len() / 2]),
        Answer::Stalled => stream.write_all(&body[..body.len() / 2]).and_then(|()| stream.read_exact(&mut [0])),
        _ => stream.write_all(body),
    }
}
