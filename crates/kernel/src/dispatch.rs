//! The command table as JSON, for a browser and for other processes.

use futures::stream::{self, BoxStream, StreamExt};
use reins_protocol::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Feed, Kernel};

pub type Json = Box<RawValue>;

pub enum Outcome {
    Reply(Json),
    Stream(BoxStream<'static, Result<Json>>),
}

macro_rules! json_dispatch {
    (
        calls { $($(#[$call_doc:meta])* $call:ident($($arg:ident: $arg_type:ty),*) -> $reply:ty;)* }
        streams { $($(#[$stream_doc:meta])* $stream:ident($($param:ident: $param_type:ty),*) -> $item:ty;)* }
    ) => {
        pub async fn dispatch(kernel: &Kernel, command: &str, args: Value) -> Result<Outcome> {
            match command {
                $(stringify!($call) => {
                    // As the bindings and Tauri spell them.
                    #[derive(Deserialize)]
                    #[serde(rename_all = "camelCase")]
                    struct Args { $($arg: $arg_type),* }
                    let Args { $($arg),* } = parse(command, args)?;
                    let reply: $reply = Box::pin(kernel.$call($($arg),*)).await?;
                    Ok(Outcome::Reply(encode(&reply)?))
                })*
                $(stringify!($stream) => {
                    #[derive(Deserialize)]
                    #[serde(rename_all = "camelCase")]
                    struct Args { $($param: $param_type),* }
                    let Args { $($param),* } = parse(command, args)?;
                    Ok(encode_all::<$item>(Box::pin(kernel.$stream($($param),*)).await?))
                })*
                crate::teams::ACT_AS if kernel.local_only => {
                    Ok(Outcome::Reply(encode(&Box::pin(kernel.team_act_for_peer(args)).await?)?))
                }
                _ => Err(ReinsError::new(ErrorCode::NotFound, format!("There is no command `{command}`"))),
            }
        }
    };
}

crate::command_table!(json_dispatch);

fn parse<T: DeserializeOwned>(command: &str, args: Value) -> Result<T> {
    let args = if args.is_null() { Value::Object(Default::default()) } else { args };
    serde_json::from_value(args).map_err(|error| ReinsError::invalid(format!("Bad arguments for `{command}`: {error}")))
}

pub fn encode(value: &impl Serialize) -> Result<Json> {
    to_raw_value(value).map_err(ReinsError::internal)
}

fn encode_all<T: Serialize + Send + 'static>(mut feed: Feed<T>) -> Outcome {
    Outcome::Stream(stream::poll_fn(move |context| feed.poll_recv(context)).map(|item| encode(&item)).boxed())
}
