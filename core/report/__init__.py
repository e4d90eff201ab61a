"""What there is to say about a run: sentences, tables and selections, with no screen in mind."""
