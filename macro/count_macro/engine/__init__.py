"""The expansion engine: pure, and standard library only. `docs/architecture.md` has the map."""
