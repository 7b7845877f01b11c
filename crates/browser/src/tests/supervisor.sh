#!/bin/sh
# Stands in for `reins`, which this crate's tests cannot build. The real supervisor is tested in crates/cli.
shift 3
exec "$@"
