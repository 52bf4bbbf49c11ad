"""The kinds that posts and slides are made of. Each is drawn here alone, and the web client shows that drawing."""
