//! WebAssembly plugins and their sandbox.
