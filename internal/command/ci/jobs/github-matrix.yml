  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      # first steps
      - id: plan
        run: |
          matrix=$(claude-foundation prove --commit HEAD --base "$BASE" --plan --json | tr -d '\n')
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  prove:
    needs: plan
    if: fromJSON(needs.plan.outputs.matrix).include[0] != null
    name: prove ${{ matrix.provider }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: >-
      ${{ matrix.os == 'darwin' && 'macos-latest' || matrix.os == 'windows' && 'windows-latest'
      || matrix.arch == 'arm64' && 'ubuntu-24.04-arm' || 'ubuntu-latest' }}
    permissions:
      contents: write
    steps:
      # first steps
      - run: claude-foundation prove --commit HEAD --base "$BASE" --provider "$PROVIDER"
        env:
          PROVIDER: ${{ matrix.provider }}
          CLAUDE_FOUNDATION_KEY: ${{ secrets.CLAUDE_FOUNDATION_KEY }}
      # A failure is shared too.
      - if: ${{ !cancelled() }}
        run: claude-foundation evidence push --base "$BASE"

  gate:
    needs: [plan, prove]
    # GitHub takes a required check that was skipped for one that passed.
    if: always()
    runs-on: ubuntu-latest
    steps:
      # first steps
      - run: claude-foundation land check --commit HEAD --base "$BASE"
