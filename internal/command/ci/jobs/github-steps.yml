      - uses: actions/checkout@v5
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", cache: false}
      - id: install
        run: |
          git -c advice.detachedHead=false clone --quiet --depth 1 \
            --branch "${TOOL_VERSION:?set CLAUDE_FOUNDATION_VERSION}" \
            "${TOOL_SOURCE:?set CLAUDE_FOUNDATION_SOURCE}" "$RUNNER_TEMP/tool"
          CGO_ENABLED=0 GOTOOLCHAIN=auto go build -C "$RUNNER_TEMP/tool" -trimpath -o bin/ \
            -ldflags "-X claude-foundation/internal/cli.version=$TOOL_VERSION" ./cmd/claude-foundation
          echo "$RUNNER_TEMP/tool/bin" >>"$GITHUB_PATH"
      # Set up your project's toolchain here, if the runner lacks it.
      - run: claude-foundation evidence fetch
