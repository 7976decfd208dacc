"""What the user works on: a table, its edits and marks, and what is fitted and shown."""
