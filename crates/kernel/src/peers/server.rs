//! This kernel's socket.

use std::future::ready;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use reins_protocol::{Change, ReinsError, Result};
use tokio_util::codec::{Framed, LinesCodec};

use super::{Card, Greeting, News};
use crate::Kernel;
use crate::home::write_atomically;
use crate::wire::{self, MAX_FRAME_BYTES};

/// Accepting fails while the process is out of file handles.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub(super) fn listen(kernel: &Kernel) -> Result<Card> {
    let peers = &kernel.shared.peers;
    let card = Card { id: peers.id.clone(), socket: socket_path(&peers.folder, &peers.id), token: wire::new_token() };
    let bind = || {
        let listener = ListenerOptions::new().name(card.name()?).create_tokio()?;
        #[cfg(unix)]
        std::fs::set_permissions(&card.socket, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        write_atomically(&card.file(&peers.folder), &serde_json::to_vec(&card)?)?;
        Ok(listener)
    };
    let listener =
        bind().map_err(|error| ReinsError::io(format_args!("listen on {}", card.socket.display()), &error))?;
    let kernel = Kernel { local_only: true, ..kernel.clone() };
    tokio::spawn(peers.leaving.clone().run_until_cancelled_owned(accept(kernel, listener, card.token.clone())));
    Ok(card)
}

fn socket_path(folder: &Path, id: &str) -> PathBuf {
    /// The limit on macOS; Linux allows four bytes more.
    const MAX_SOCKET_PATH: usize = 103;
    let in_home = folder.join(id);
    if cfg!(windows) {
        PathBuf::from(format!(r"\\.\pipe\reins-{id}"))
    } else if in_home.as_os_str().len() <= MAX_SOCKET_PATH {
        in_home
    } else {
        Path::new("/tmp").join(format!("reins-{id}"))
    }
}

async fn accept(kernel: Kernel, listener: Listener, token: String) {
    loop {
        match listener.accept().await {
            Ok(stream) => {
                let leaving = kernel.shared.peers.leaving.clone();
                tokio::spawn(leaving.run_until_cancelled_owned(converse(kernel.clone(), stream, token.clone())));
            }
            Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
        }
    }
}

async fn hear(kernel: &Kernel, news: News) {
    match news {
        News::Started => {
            kernel.follow_new_peers().await;
            // It may be gone again before it is followed.
            kernel.heard_from_peer(Change::Reload);
        }
        News::Reload => kernel.heard_from_peer(Change::Reload),
        News::Change(change) => {
            if matches!(change, Change::Replaced { .. }) {
                kernel.store().let_go().await;
            }
            kernel.heard_from_peer(change);
        }
        News::Release(sessions) => kernel.shared.live.release(sessions.as_deref()).await,
        News::Vacate { path, sessions } => kernel.leave_worktree(path, &sessions).await,
        News::CloseBrowser(session) => kernel.shared.browsers.close(session.as_ref()).await,
        News::LetGo => kernel.store().let_go().await,
    }
}

async fn converse(kernel: Kernel, stream: Stream, token: String) {
    let mut lines = Framed::new(stream, LinesCodec::new_with_max_length(MAX_FRAME_BYTES));
    let greeting = lines.next().await.and_then(|line| serde_json::from_str::<Greeting>(&line.ok()?).ok());
    let Some(greeting) = greeting.filter(|greeting| wire::is_token(&token, &greeting.token)) else { return };
    if let Some(news) = greeting.news {
        return hear(&kernel, news).await;
    }
    let (outgoing, incoming) = lines.split::<String>();
    let incoming = incoming.take_while(|line| ready(line.is_ok())).filter_map(|line| ready(line.ok()));
    wire::serve(kernel, incoming, outgoing).await;
}
