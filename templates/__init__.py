"""Report templates, styles and locale files."""
