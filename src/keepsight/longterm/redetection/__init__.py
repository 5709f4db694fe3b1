"""Re-detection: where a lost target is looked for, and how a find is confirmed."""
