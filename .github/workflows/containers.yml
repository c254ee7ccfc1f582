# The tests that need a container engine: the cluster contract on kind, and NATS through testcontainers.
name: containers

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  containers:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      FLEET_CHAOS_TEST_CONTAINERS: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: helm/kind-action@v1
        with:
          version: v0.30.0
          install_only: true
      - run: npm ci
      - name: The cluster contract on kind
        run: npx vitest run --project test test/live/kubernetes/real-kind.test.ts
      - name: NATS in a container
        if: ${{ !cancelled() }}
        run: npx vitest run --project test test/live/nats/docker.test.ts
