# A tag such as v0.1.0 builds every package, with no cache, and leaves them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version in Cargo.toml
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  linux:
    needs: version
    runs-on: ubuntu-24.04
    # The packages run on this system's C library and on any newer one.
    container: rust:bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - name: Install what the AppImage's tools need
        run: apt-get update && apt-get install --yes --no-install-recommends file patchelf xdg-utils
      - run: cargo xtask dist --appimage
      - run: apt-get install --yes ./target/dist/*.deb && reins --version
      - uses: actions/upload-artifact@v6
        with:
          name: linux
          path: target/dist/*
          if-no-files-found: error

  windows:
    needs: version
    runs-on: windows-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      # Git Bash has a `link` of its own, which could be taken for MSVC's.
      - run: cargo xtask dist
        shell: pwsh
      - uses: actions/upload-artifact@v6
        with:
          name: windows
          path: target/dist/*
          if-no-files-found: error

  macos:
    needs: version
    strategy:
      matrix:
        target: [aarch64-apple-darwin, x86_64-apple-darwin]
    runs-on: macos-latest
    timeout-minutes: 90
    env:
      APPLE_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: rustup target add "$APPLE_TARGET"
      - run: cargo xtask dist --target "$APPLE_TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/dist/*
          if-no-files-found: error

  # The only job that may write. It runs none of the repository's code.
  draft:
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum reins-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes reins-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
