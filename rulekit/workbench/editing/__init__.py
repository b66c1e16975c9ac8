"""What an editor asks about a rule file, for the workbench's page and for `rulekit lsp`."""

from rulekit.workbench.editing.document import Document
from rulekit.workbench.editing.positions import TextPosition

__all__ = ["Document", "TextPosition"]
