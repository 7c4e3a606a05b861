//! The protocol fronts, over standard input and output or a socket.

mod genfens;
mod go;
mod link;
mod uci;
mod xboard;
mod xboard_clock;

use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use assay_common::protocol::Tokens;
use link::Link;

use crate::search::STACK_BYTES;

/// The most clients that a socket serves at once.
const MAX_CLIENTS: usize = 16;

/// Serves one client on a thread with room for the search, in the protocol that its first command belongs to.
fn spawn_session(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    ticket: Arc<()>,
) -> io::Result<std::thread::JoinHandle<()>> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ticket = ticket;
        let mut link = Link::new(BufReader::new(Box::new(input)), Box::new(output));
        // A web page can make a browser talk to a local port. It gets no engine.
        let mut greeting = link.next_line().filter(|first| !first.contains(" HTTP/1."));
        // Arena tries one protocol after the other.
        while let Some(line) = greeting {
            let is_xboard = matches!(Tokens::new(&line).next(), Some("xboard" | "protover"));
            link.put_first(line);
            greeting = if is_xboard { xboard::serve(&mut link) } else { uci::serve(&mut link) };
        }
        link.flush();
    })
}

/// Serves standard input and output until `quit` or the end of input. `commands`, if any, are run in its place.
pub(crate) fn serve_stdio(commands: &[String]) -> io::Result<()> {
    if let Some(Err(problem)) = crate::builtin::embedded() {
        return Err(io::Error::other(format!("the network that it was built with cannot be used: {problem}")));
    }

    let session = if commands.is_empty() {
        spawn_session(io::stdin(), io::stdout(), Arc::default())
    } else {
        spawn_session(io::Cursor::new(commands.join(" ") + "\n"), io::stdout(), Arc::default())
    };
    session?.join().map_err(|_| io::Error::other("the engine failed"))
}

/// Serves an engine to each client of a TCP address. A bare port means loopback. `ready` is told the bound address.
pub(crate) fn listen(address: &str, ready: impl FnOnce(SocketAddr)) -> io::Result<()> {
    let listener = match address.trim_start_matches(':').parse::<u16>() {
        Ok(port) => TcpListener::bind(("127.0.0.1", port)),
        Err(_) => TcpListener::bind(address),
    }?;
    ready(listener.local_addr()?);
    let tickets = Arc::new(());

    for mut stream in listener.incoming().flatten() {
        if Arc::strong_count(&tickets) > MAX_CLIENTS {
            let _ = writeln!(stream, "info string error: {MAX_CLIENTS} clients are connected already");
        } else if let Ok(input) = stream.set_nodelay(true).and_then(|()| stream.try_clone()) {
            // A client that gets no thread is hung up on; the others are served on.
            let _ = spawn_session(input, Hangup(stream), tickets.clone());
        }
    }

    Ok(())
}

/// A socket that is shut down when its session ends, even while a reader still waits on it.
struct Hangup(std::net::TcpStream);

impl Write for Hangup {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Drop for Hangup {
    fn drop(&mut self) {
        let _ = self.0.shutdown(std::net::Shutdown::Both);
    }
}
