packages:
  - packages/*
  - examples/typescript
  - e2e

# Native dependencies ship prebuilt binaries, so no install script needs to run.
ignoreScripts: true
