"""What the benchmarks share: inputs, simulated people and servers, peers, and the measuring itself."""
