"""Records and decisions in, links and questions out. It knows nothing of files or the store."""
