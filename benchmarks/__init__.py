"""Times lmrepl beside its peers. See docs/performance.md."""
