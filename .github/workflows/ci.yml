name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: "1.95"
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2

      - name: Test on Linux, with a software GPU
        if: runner.os == 'Linux'
        run: |
          cargo fmt --all --check
          ./dev test --all
          ./dev test-shaders
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: |
          brew install ffmpeg
          cargo test --release --locked
      - name: Test on Windows, with DirectX's software GPU
        if: runner.os == 'Windows'
        run: |
          choco install ffmpeg
          cargo test --release --locked --features static-dxc
      - run: cargo clippy --release --locked --workspace --all-targets -- -D warnings

      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: splatscope-${{ matrix.os }}
          path: target/release/splatscope-*.zip
          if-no-files-found: error
