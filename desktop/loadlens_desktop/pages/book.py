"""The pages and their tabs. For a quick start, each is imported and built when first wanted."""

from typing import get_args

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from loadlens_desktop.pages.base import Page
from loadlens_desktop.workspace import PageName, Workspace

PAGE_NAMES: tuple[PageName, ...] = get_args(PageName)


class PageBook(QStackedWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._pages: dict[PageName, Page] = {}
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setObjectName("pages")
        titles = self.tr("Overview"), self.tr("Events"), self.tr("Mills"), self.tr("Trends"), self.tr("Data")
        for position, title in enumerate((*titles, self.tr("Models"))):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(position, f"Ctrl+{position + 1}")
        self.tabs.currentChanged.connect(lambda position: self.show_page(PAGE_NAMES[position]))
        workspace.page_requested.connect(self.show_page)

    @property
    def current_name(self) -> PageName:
        return PAGE_NAMES[self.tabs.currentIndex()]

    def page(self, name: PageName) -> Page:
        if name not in self._pages:
            self._pages[name] = _page_class(name)(self._workspace)
            self.addWidget(self._pages[name])
        return self._pages[name]

    def show_page(self, name: PageName) -> Page:
        self.setCurrentWidget(page := self.page(name))
        self.tabs.setCurrentIndex(PAGE_NAMES.index(name))
        return page

    def paintEvent(self, _event: QPaintEvent) -> None:
        # Even the first page waits until the window is up.
        if not self._pages:
            QTimer.singleShot(0, self, lambda: self.show_page(self.current_name))


def _page_class(name: PageName) -> type[Page]:
    match name:
        case "overview":
            from loadlens_desktop.pages.overview.page import OverviewPage

            return OverviewPage
        case "events":
            from loadlens_desktop.pages.events import EventsPage

            return EventsPage
        case "mills":
            from loadlens_desktop.pages.mills.page import MillsPage

            return MillsPage
        case "trends":
            from loadlens_desktop.pages.trends.page import TrendsPage

            return TrendsPage
        case "data":
            from loadlens_desktop.pages.data.page import DataPage

            return DataPage
        case "models":
            from loadlens_desktop.pages.models import ModelsPage

            return ModelsPage
