"""The `cspc` command. Each module adds its commands' flags, and imports heavy code only to run."""
