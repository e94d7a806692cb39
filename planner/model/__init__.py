"""What users implement: problems and games."""
