"""Benchmarks beside the peers. All traffic goes to servers that they start on loopback."""
