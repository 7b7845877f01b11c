name: Toolchains
description: Rust at the version that Cargo.toml names, and Node
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
        echo "RUSTUP_TOOLCHAIN=$version" >> "$GITHUB_ENV"
    - uses: actions/setup-node@v5
      with:
        node-version: 20
        package-manager-cache: false
    # Node 20 comes with npm 10, which fails to install Vite 8.
    - shell: bash
      run: npm install --global npm@11
