name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
      - run: bash .ci/release-files "$GITHUB_REF_NAME" "$RUNNER_TEMP/release"
      - run: gh release create "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the same tarball to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          [ -n "$NPM_TOKEN" ] || { echo "There is no NPM_TOKEN, so nothing is published to npm."; exit 0; }
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish "$RUNNER_TEMP"/release/tablewise-*.tgz
