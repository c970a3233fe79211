"""The saved-model format, and answering tweets with any model or ensemble. No torch."""
