#!/bin/sh
# Rebuilds the vyre fixtures. Needs Rust 1.85 or later and GNU tar, and no GPU.
set -eu
cd "$(dirname "$0")"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cargo run --quiet --locked --manifest-path generator/Cargo.toml -- "$folder"
tar -C "$folder" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=a=rX -cf - . |
	gzip -9n >../../internal/testrig/vyretest/fixtures.tar.gz
