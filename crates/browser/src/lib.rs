//! The browser that harnesses drive through the bridge.
