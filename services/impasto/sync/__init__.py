"""The Yjs document, its wire protocol and presence. This is the only package that knows pycrdt."""
