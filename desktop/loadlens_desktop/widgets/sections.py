"""Tabs within a page or a dialog."""

from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget


def section_tabs(*titles: str) -> QTabBar:
    tabs = _styled(QTabBar(expanding=False))
    for title in titles:
        tabs.addTab(title)
    return tabs


def sections(*pages: tuple[str, QWidget]) -> QTabWidget:
    """The tabs together with their pages."""
    tabs = QTabWidget(documentMode=True)
    _styled(tabs.tabBar())
    for title, page in pages:
        tabs.addTab(page, title)
    return tabs


def _styled(tabs: QTabBar) -> QTabBar:
    tabs.setObjectName("sections")
    tabs.setDrawBase(False)
    return tabs
