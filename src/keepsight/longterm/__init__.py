"""Finding a lost target again."""
