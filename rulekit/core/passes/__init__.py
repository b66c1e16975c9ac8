"""The optimiser's passes. None changes a result, a fault, or the work that is left."""
