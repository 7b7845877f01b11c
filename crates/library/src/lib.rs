//! What every harness is given: rules, skills, MCP servers and memory.
