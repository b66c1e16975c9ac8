"""What an editor asks about a rule file, for the workbench's page and for `rulekit lsp`."""

from rulekit.editor.document import Document
from rulekit.editor.positions import TextPosition

__all__ = ["Document", "TextPosition"]
