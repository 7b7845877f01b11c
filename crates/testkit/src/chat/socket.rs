//! One connection to a fake service, and the faults that it suffers.

use std::sync::Arc;

use axum::extract::ws::{CloseFrame, Message, WebSocket};

use super::Fault;
use super::world::{Shared, World};

/// A protocol's side of a connection. Each method gives what is to be written.
pub trait Dialogue: Send {
    fn greet(&mut self, world: &mut World) -> Vec<Message>;
    fn hear(&mut self, world: &mut World, message: Message) -> Vec<Message>;
    /// Takes the events that wait. If `lost`, they will not arrive.
    fn deliver(&mut self, world: &mut World, lost: bool) -> Vec<Message>;
    /// For the faults that only one protocol has.
    fn suffer(&mut self, _fault: Fault) -> Vec<Message> {
        Vec::new()
    }
    fn end(&mut self, _world: &mut World) {}
}

pub fn close(code: u16) -> Message {
    Message::Close(Some(CloseFrame { code, reason: "".into() }))
}

/// `suffered` is how many faults came before the connection was accepted.
pub async fn serve(shared: Arc<Shared>, mut socket: WebSocket, mut dialogue: impl Dialogue, mut suffered: usize) {
    let mut changes = shared.changes.subscribe();
    let mut silent = false;
    let mut out = shared.change(|world| {
        world.note("connect");
        dialogue.greet(world)
    });
    'open: loop {
        let events = {
            let mut world = shared.world();
            for fault in &world.socket_faults[suffered..] {
                match *fault {
                    Fault::Disconnect => break 'open,
                    Fault::Silence => silent = true,
                    Fault::Close(code) => out.push(close(code)),
                    Fault::Rubbish => out.extend(rubbish()),
                    other => out.extend(dialogue.suffer(other)),
                }
            }
            suffered = world.socket_faults.len();
            let closing = out.iter().any(|message| matches!(message, Message::Close(_)));
            if closing { Vec::new() } else { dialogue.deliver(&mut world, silent) }
        };
        if !events.is_empty() {
            shared.changes.send_replace(());
        }
        out.extend(events);
        if silent {
            out.clear();
        }
        for message in std::mem::take(&mut out) {
            let last = matches!(message, Message::Close(_));
            if socket.send(message).await.is_err() {
                break 'open;
            }
            if last {
                // To leave with input unread would reset the connection, and could take the code with it.
                while let Some(Ok(_)) = socket.recv().await {}
                break 'open;
            }
        }
        tokio::select! {
            biased;
            _ = changes.changed() => {}
            message = socket.recv() => match message {
                Some(Ok(Message::Close(_)) | Err(_)) | None => break,
                Some(Ok(message)) if !silent => out = shared.change(|world| dialogue.hear(world, message)),
                Some(Ok(_)) => {}
            },
        }
    }
    shared.change(|world| dialogue.end(world));
}

fn rubbish() -> [Message; 5] {
    [
        Message::text("{\"op\":"),
        Message::text("[]"),
        Message::text(r#"{"op":0,"t":"C2C_MESSAGE_CREATE","d":7}"#),
        Message::binary(vec![0xff; 40]),
        Message::binary(Vec::<u8>::new()),
    ]
}
