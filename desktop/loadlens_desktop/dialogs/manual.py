"""The manual, shown from the same pages that are under docs/."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from loadlens_desktop.theme import current_theme
from loadlens_desktop.widgets.basics import GAP, column, row
from loadlens_resources import manual_folder

_FIRST_PAGES = (
    *("operating", "reviewing", "setting-up", "exports", "sites", "demo-unit", "command-line"),
    *("diagnosis", "load-deviation-method", "soft-sensor-method", "figures"),
)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(self.tr("LoadLens manual"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._pages = {
            path: path.read_text(encoding="utf-8") for path in sorted(manual_folder().glob("*.md"), key=_place)
        }
        self.query = QLineEdit(placeholderText=self.tr("Search"), clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.setSpacing(3)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.page = QTextBrowser(openLinks=False)
        for widget in (self.query, self.contents):
            widget.setFixedWidth(260)
        layout = row(column(self.query, self.contents), self.page)
        layout.setContentsMargins(GAP, GAP, GAP, GAP)
        self.setLayout(layout)
        self.resize(parent.size() * 0.85)
        self.contents.currentRowChanged.connect(self._load)
        self.page.anchorClicked.connect(self._follow)
        self.query.textChanged.connect(self._filter)
        self.query.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.query.setFocus)

    def show_page(self, name: str) -> None:
        names = [path.stem for path in self._pages]
        if name in names:
            self.contents.setCurrentRow(names.index(name))

    def _load(self, position: int) -> None:
        self.page.setSource(
            QUrl.fromLocalFile(list(self._pages)[position]), QTextDocument.ResourceType.MarkdownResource
        )
        _space_out(self.page.document())
        self._find_next()

    def _follow(self, link: QUrl) -> None:
        """Only within the manual: a workstation has no network, and LoadLens opens none."""
        if link.isRelative():
            self.show_page(Path(link.path()).stem)

    def _filter(self, query: str) -> None:
        matches = [query.casefold() in text.casefold() for text in self._pages.values()]
        for position, is_match in enumerate(matches):
            self.contents.setRowHidden(position, not is_match)
        if any(matches) and not matches[self.contents.currentRow()]:
            self.contents.setCurrentRow(matches.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if self.query.text() and not self.page.find(self.query.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.query.text())


def _place(path: Path) -> tuple[int, str]:
    return _FIRST_PAGES.index(path.stem) if path.stem in _FIRST_PAGES else len(_FIRST_PAGES), path.stem


def _space_out(document: QTextDocument) -> None:
    """Qt's Markdown takes no style sheet, and comes out cramped."""
    document.setDocumentMargin(24)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setCellPadding(5)
            look.setCellSpacing(0)
            look.setBorderCollapse(True)
            look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            look.setBorderBrush(QColor(current_theme().line))
            look.setTopMargin(8)
            look.setBottomMargin(8)
            table.setFormat(look)
    block = document.begin().next()
    while block.isValid():
        if (spacing := block.blockFormat()).headingLevel():
            spacing.setTopMargin(20)
            spacing.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(spacing)
        block = block.next()
