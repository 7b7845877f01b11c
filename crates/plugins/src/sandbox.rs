//! Runs a module once, on a thread that may block. It can compute, and put questions to whoever holds the other end of
//! a channel; it has no other way out. When that end is dropped, it stops.
//!
//! Each call gets an engine and an instance of its own, so an idle plugin costs nothing and a stopped one leaves nothing.

use tokio::sync::{mpsc, oneshot};
use wasmi::errors::LimiterError;
use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, ExternType, Linker, Module, ResourceLimiter, Store,
    TrapCode, TypedResumableCall, ValType,
};

use crate::manifest::Limits;

const HOST: &str = "reins";
const ENTRY: &str = "handle";
/// Where C, Zig and TinyGo put their set-up.
const SET_UP: &str = "_initialize";
/// Each import, with how many `i32` it takes and gives.
const IMPORTS: [(&str, usize, usize); 3] = [("read", 1, 0), ("call", 2, 1), ("reply", 2, 0)];

pub const MAX_MESSAGE: usize = 2 << 20;
const MAX_REPLY: usize = 100 << 10;
const MAX_TABLE: usize = 100_000;
const MAX_DEPTH: usize = 1000;
const MAX_STACK: usize = 1 << 20;
/// How much is burnt between two looks at whether the call is still wanted.
const FUEL_SLICE: u64 = 200_000;
/// A start function cannot be paused, so it gets little.
const START_FUEL: u64 = 5_000_000;
const OUT_OF_FUEL: &str = "it ran out of fuel, as an endless loop does";
const UNWANTED: &str = "its call was cancelled";

/// A host call as the module wrote it, and where its answer goes.
pub type Question = (Vec<u8>, oneshot::Sender<Vec<u8>>);

struct State {
    /// What `read` copies next.
    waiting: Vec<u8>,
    reply: Option<Vec<u8>>,
    host: mpsc::Sender<Question>,
    bounds: Bounds,
}

/// Whether Reins could run this module. None of its code runs.
pub fn check(wasm: &[u8]) -> Result<(), String> {
    compile(&engine(), wasm).map(drop)
}

/// Gives the module's reply, if it made one, or why it was stopped.
pub fn execute(
    wasm: &[u8],
    limits: Limits,
    input: Vec<u8>,
    host: mpsc::Sender<Question>,
) -> Result<Option<Vec<u8>>, String> {
    let engine = engine();
    let module = compile(&engine, wasm)?;
    let bounds = Bounds { memory_mb: limits.memory_mb, passed: None };
    let mut store = Store::new(&engine, State { waiting: Vec::new(), reply: None, host, bounds });
    store.limiter(|state| &mut state.bounds);
    let outcome = drive(&mut store, &module, limits.fuel, input);
    let State { reply, bounds, .. } = store.into_data();
    outcome.map(|()| reply).map_err(|error| {
        bounds.passed.unwrap_or_else(|| match error.as_trap_code() {
            Some(TrapCode::OutOfFuel) => OUT_OF_FUEL.to_owned(),
            Some(TrapCode::StackOverflow) => "its calls went too deep".to_owned(),
            Some(trap) => format!("it crashed ({trap})"),
            None => error.to_string(),
        })
    })
}

fn engine() -> Engine {
    let mut config = Config::default();
    config.consume_fuel(true).ignore_custom_sections(true).compilation_mode(CompilationMode::Eager);
    config.set_max_recursion_depth(MAX_DEPTH).set_max_stack_height(MAX_STACK);
    Engine::new(&config)
}

fn compile(engine: &Engine, wasm: &[u8]) -> Result<Module, String> {
    if !wasm.starts_with(b"\0asm") {
        return Err("it is not a WebAssembly binary; assemble a text module with wat2wasm".to_owned());
    }
    let module =
        Module::new(engine, wasm).map_err(|error| format!("it is not a module that Reins can run ({error})"))?;
    let has_shape = |kind: &ExternType, takes: usize, gives: usize| {
        let are = |types: &[ValType], count| types.len() == count && types.iter().all(|one| *one == ValType::I32);
        kind.func().is_some_and(|function| are(function.params(), takes) && are(function.results(), gives))
    };
    for import in module.imports() {
        let (from, name) = (import.module(), import.name());
        if from != HOST || !IMPORTS.iter().any(|known| known.0 == name && has_shape(import.ty(), known.1, known.2)) {
            return Err(format!(
                "it imports {from:.60}.{name:.60}, and Reins has no WASI, but only reins.read(i32), \
                 reins.call(i32, i32) -> i32 and reins.reply(i32, i32)"
            ));
        }
    }
    let has_memory = module.get_export("memory").is_some_and(|kind| kind.memory().is_some());
    if !has_memory || !module.get_export(ENTRY).is_some_and(|kind| has_shape(&kind, 1, 0)) {
        return Err("it must export `memory` and a function `handle(i32)`".to_owned());
    }
    Ok(module)
}

fn drive(store: &mut Store<State>, module: &Module, mut fuel: u64, input: Vec<u8>) -> Result<(), Error> {
    let mut linker = Linker::<State>::new(store.engine());
    linker.func_wrap(HOST, "read", read)?.func_wrap(HOST, "call", call)?.func_wrap(HOST, "reply", reply)?;
    let for_start = fuel.min(START_FUEL);
    store.set_fuel(for_start)?;
    let instance = linker.instantiate_and_start(&mut *store, module)?;
    fuel -= for_start - store.get_fuel()?;
    store.set_fuel(0)?;

    if let Ok(set_up) = instance.get_typed_func::<(), ()>(&*store, SET_UP) {
        let begun = set_up.call_resumable(&mut *store, ())?;
        finish(store, begun, &mut fuel)?;
    }
    let length = input.len() as u32;
    store.data_mut().waiting = input;
    let begun = instance.get_typed_func::<u32, ()>(&*store, ENTRY)?.call_resumable(&mut *store, length)?;
    finish(store, begun, &mut fuel)
}

/// Hands out `fuel` a slice at a time.
fn finish(store: &mut Store<State>, mut running: TypedResumableCall<()>, fuel: &mut u64) -> Result<(), Error> {
    loop {
        let paused = match running {
            TypedResumableCall::Finished(()) => return Ok(()),
            TypedResumableCall::HostTrap(trap) => return Err(Error::new(trap.host_error().to_string())),
            TypedResumableCall::OutOfFuel(paused) => paused,
        };
        if store.data().host.is_closed() {
            return Err(Error::new(UNWANTED));
        }
        let more = paused.required_fuel().max(FUEL_SLICE).min(*fuel);
        if more == 0 {
            return Err(Error::new(OUT_OF_FUEL));
        }
        *fuel -= more;
        let left = store.get_fuel()?;
        store.set_fuel(left + more)?;
        running = paused.resume(&mut *store)?;
    }
}

/// The message is taken, so that a loop cannot have it copied over and over for no fuel.
fn read(mut caller: Caller<'_, State>, at: u32) -> Result<(), Error> {
    let message = std::mem::take(&mut caller.data_mut().waiting);
    stretch(&mut caller, at, message.len())?.copy_from_slice(&message);
    Ok(())
}

fn call(mut caller: Caller<'_, State>, at: u32, length: u32) -> Result<u32, Error> {
    if length as usize > MAX_MESSAGE {
        return Err(Error::new("it made a host call of over 2 MB"));
    }
    let question = stretch(&mut caller, at, length as usize)?.to_vec();
    let (state, (sender, answer)) = (caller.data_mut(), oneshot::channel());
    state.host.blocking_send((question, sender)).map_err(|_| Error::new(UNWANTED))?;
    state.waiting = answer.blocking_recv().map_err(|_| Error::new(UNWANTED))?;
    Ok(state.waiting.len() as u32)
}

fn reply(mut caller: Caller<'_, State>, at: u32, length: u32) -> Result<(), Error> {
    if length as usize > MAX_REPLY {
        return Err(Error::new("its reply is over 100 KB"));
    }
    let bytes = stretch(&mut caller, at, length as usize)?.to_vec();
    match caller.data_mut().reply.replace(bytes) {
        Some(_) => Err(Error::new("it replied twice")),
        None => Ok(()),
    }
}

fn stretch<'a>(caller: &'a mut Caller<'_, State>, at: u32, length: usize) -> Result<&'a mut [u8], Error> {
    let outside = || Error::new("it named an address outside its memory");
    let memory = caller.get_export("memory").and_then(Extern::into_memory).ok_or_else(outside)?;
    memory.data_mut(caller).get_mut(at as usize..).and_then(|rest| rest.get_mut(..length)).ok_or_else(outside)
}

/// Not wasmi's `StoreLimits`, which cannot say which limit was passed.
struct Bounds {
    memory_mb: u64,
    passed: Option<String>,
}

impl Bounds {
    fn stop(&mut self, why: String) -> Result<bool, LimiterError> {
        self.passed = Some(why);
        Err(LimiterError::ResourceLimiterDeniedAllocation)
    }
}

impl ResourceLimiter for Bounds {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool, LimiterError> {
        match desired as u64 > self.memory_mb << 20 {
            true => self.stop(format!("it wanted more than {} MB of memory", self.memory_mb)),
            false => Ok(true),
        }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool, LimiterError> {
        match desired > MAX_TABLE {
            true => self.stop(format!("it wanted a table of more than {MAX_TABLE} entries")),
            false => Ok(true),
        }
    }

    fn instances(&self) -> usize {
        1
    }

    fn tables(&self) -> usize {
        4
    }

    fn memories(&self) -> usize {
        1
    }
}
