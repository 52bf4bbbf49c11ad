"""The toolset of a page editor: boards, templates and slots, with writes under a lock at an exact revision."""
