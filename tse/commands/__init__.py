"""What each `tse` command does. `tse.cli` imports one when it is called."""
