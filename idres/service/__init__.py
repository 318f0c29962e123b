"""HTTP, for other programs. It reaches data through `Workspace` alone."""
