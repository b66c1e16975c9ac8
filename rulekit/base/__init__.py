"""What every layer needs: errors, diagnostics, spans, limits and whole-file writes."""
