"""The fault suite: clients write to a cluster while its parts fail, and what they were told is then checked."""
