"""The `gpudec` command: one file a subcommand. Each imports what is slow to load only when it runs."""
