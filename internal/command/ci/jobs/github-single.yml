  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      # first steps
      - id: prove
        run: |
          claude-foundation prove --commit HEAD --base "$BASE"
          claude-foundation land check --commit HEAD --base "$BASE"
        env:
          CLAUDE_FOUNDATION_KEY: ${{ secrets.CLAUDE_FOUNDATION_KEY }}
      # A failure is shared too.
      - if: ${{ !cancelled() && steps.prove.outcome != 'skipped' }}
        run: |
          claude-foundation report --commit HEAD --base "$BASE" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          claude-foundation evidence push --base "$BASE"
