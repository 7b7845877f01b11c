;; Replies with the project's NOTES.md. Assemble it with `wat2wasm plugin.wat`; docs/plugins.md has the interface.
(module
  (import "reins" "read" (func $read (param i32)))
  (import "reins" "call" (func $call (param i32 i32) (result i32)))
  (import "reins" "reply" (func $reply (param i32 i32)))
  (memory (export "memory") 1)

  ;; 38 bytes
  (data (i32.const 0) "{\"call\":\"read_file\",\"path\":\"NOTES.md\"}")
  ;; 44 bytes
  (data (i32.const 64) "{\"text\":\"This project has no NOTES.md yet.\"}")

  ;; Copies the message that waits into fresh memory, and gives its address.
  (func $receive (param $length i32) (result i32)
    (local $at i32)
    (local.set $at
      (i32.mul
        (memory.grow (i32.add (i32.div_u (local.get $length) (i32.const 65536)) (i32.const 1)))
        (i32.const 65536)))
    (call $read (local.get $at))
    (local.get $at))

  ;; The tool and the command do the same, so the input is not needed. `(call $receive (local.get $input))` would get it.
  (func (export "handle") (param $input i32)
    (local $length i32)
    (local $answer i32)
    (local.set $length (call $call (i32.const 0) (i32.const 38)))
    (local.set $answer (call $receive (local.get $length)))
    ;; The answer is {"text":…} or {"error":…}, and the first is already a reply.
    (if (i32.eq (i32.load8_u offset=2 (local.get $answer)) (i32.const 0x74 (; t ;)))
      (then (call $reply (local.get $answer) (local.get $length)))
      (else (call $reply (i32.const 64) (i32.const 44))))))
