"""Other machines: fetching from them safely, and the services that tools use."""
