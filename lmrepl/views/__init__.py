"""Results as tables on a screen, or as TSV, CSV and JSON."""
