//! The kernel's command table as Tauri commands, and the TypeScript bindings made from them.

use reins_kernel::Kernel;
use reins_protocol::*;
use tauri::ipc::Channel;
use tauri::{State, Wry};
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands};

use crate::streams::{StreamId, Streams};

macro_rules! tauri_commands {
    (
        calls { $($(#[$call_doc:meta])* $call:ident($($arg:ident: $arg_type:ty),*) -> $reply:ty;)* }
        streams { $($(#[$stream_doc:meta])* $stream:ident($($param:ident: $param_type:ty),*) -> $item:ty;)* }
    ) => {
        $(
            $(#[$call_doc])*
            #[tauri::command]
            #[specta::specta]
            async fn $call(kernel: State<'_, Result<Kernel>>, $($arg: $arg_type),*) -> Result<$reply, ReinsError> {
                kernel.inner().clone()?.$call($($arg),*).await
            }
        )*
        $(
            $(#[$stream_doc])*
            #[tauri::command]
            #[specta::specta]
            async fn $stream(
                kernel: State<'_, Result<Kernel>>,
                streams: State<'_, Streams>,
                $($param: $param_type,)*
                channel: Channel<$item>,
            ) -> Result<StreamId, ReinsError> {
                Ok(streams.forward(kernel.inner().clone()?.$stream($($param),*).await?, channel))
            }
        )*

        pub fn builder() -> Builder<Wry> {
            Builder::new()
                .commands(collect_commands![
                    $($call,)* $($stream,)*
                    crate::closing::app_quit, crate::closing::close_question_heard, crate::editor::editor_open,
                    crate::links::link_open, crate::notifications::notification_show, crate::side::ask_open,
                    crate::tray::tray_hide, stream_close
                ])
                .error_handling(ErrorHandlingMode::Throw)
                // Times and token counts stay far below 2^53.
                .dangerously_cast_bigints_to_number()
                // One type for both directions, in which every field is present.
                .disable_serde_phases()
                .typ::<ReinsError>()
                .typ::<crate::closing::CloseQuestion>()
        }
    };
}

reins_kernel::command_table!(tauri_commands);

/// Ends a stream.
#[tauri::command]
#[specta::specta]
fn stream_close(streams: State<'_, Streams>, stream: StreamId) {
    streams.close(stream);
}

#[cfg(test)]
mod tests {
    use std::fs;

    /// Tests run in the package's folder.
    const BINDINGS: &str = "../ui/src/kernel/bindings.ts";

    #[test]
    fn the_committed_bindings_match_the_command_table() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("bindings.ts");
        super::builder().export(specta_typescript::Typescript::default(), &file).unwrap();
        // The same bindings serve the browser, so they call our transport and not Tauri's.
        let fresh = fs::read_to_string(file).unwrap().replace("@tauri-apps/api/core", "./transport");

        if std::env::var_os("UPDATE_BINDINGS").is_some() {
            fs::write(BINDINGS, &fresh).unwrap();
        }
        let committed = fs::read_to_string(BINDINGS).unwrap();
        let diff = similar::TextDiff::from_lines(&committed, &fresh).unified_diff().to_string();
        assert!(diff.is_empty(), "{diff}\nRepair with: UPDATE_BINDINGS=1 cargo test -p reins-desktop");
    }
}
