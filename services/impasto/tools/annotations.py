"""What a client is told about a tool's manner. They are hints: rights come from the token."""

from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING
from impasto.tools.registry import Tool

_TRUSTED = ("list_tools", "describe_tools", "get_design_guide", "list_block_types", "list_commands")
"""Any other answer may repeat what someone wrote."""
_FETCHING = ("edit_canvas", "call_tool", "search_internet_images", "add_block", "update_block", "save_brand_logo")


def title_of(tool: Tool) -> str:
    return tool.name.replace("_", " ").capitalize()


def annotations_of(tool: Tool) -> Record:
    """In the words of both MCP and WebMCP."""
    return {
        "readOnlyHint": not tool.writes and tool.complexity < DRAWING,
        "destructiveHint": tool.destructive,
        "consequentialHint": tool.destructive,
        "openWorldHint": tool.name in _FETCHING or "src" in tool.arguments.__struct_fields__,
        "untrustedContentHint": tool.name not in _TRUSTED,
    }
