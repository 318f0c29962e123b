"""Speed, memory and accuracy. Run `python -m benchmarks`."""
