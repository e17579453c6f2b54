"""All that must be trusted for a proof to hold."""
