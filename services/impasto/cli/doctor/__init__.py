"""`impasto doctor`: what is wrong with an installation, and what to do. It changes nothing and prints no secret."""
