# Save this as .github/workflows/templates.yml. It needs no AWS credentials.
name: Templates
on: pull_request
permissions:
  contents: read
  pull-requests: write # Only for the comment.
env:
  COUNT_MACRO: git+URL@COMMIT # CountMacro's repository, and the commit whose macro you have installed.
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The merge commit, and its first parent, which is the base.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$COUNT_MACRO"
      - name: Check
        run: count-macro check . --format github
      - name: Plan
        if: ${{ !cancelled() }}
        run: count-macro plan . --from 'git:HEAD^1' --format markdown > "$RUNNER_TEMP/plan.md"
      - name: Summary
        if: ${{ !cancelled() }}
        run: cp "$RUNNER_TEMP/plan.md" "$GITHUB_STEP_SUMMARY"
      - name: Comment # A pull request from a fork may not write one, and has the summary.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/plan.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
