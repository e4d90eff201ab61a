"""Results and answers as words, tables and pictures, with no screen in mind."""
