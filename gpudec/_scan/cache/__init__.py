"""What a command has learnt of a large source, kept so that the next need not read it all again."""
